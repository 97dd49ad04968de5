// Several runs, one after another, under one checkpoint.
#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/checkpoint.hpp>
#include <hades/core/result.hpp>

namespace hades::detail {

/// The checkpoint holds the results of the stages that are over, and the state of the next.
template <CompiledOnUse = void>
class Stages {
 public:
  /// `name` tells these stages from others under the same checkpoint.
  Stages(std::string_view name, const Checkpoint& checkpoint, const Group& group,
         std::size_t dimension)
      : checkpoint_(checkpoint.locked(group).with_part(
            name, [this, dimension](Archive& archive) { visit(archive, dimension); })),
        resumes_(checkpoint_.load_parts(group)) {}
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;

  /// The next stage's result: the saved one, or else train(checkpoint).
  Result next(std::invocable<const Checkpoint&> auto&& train) {
    if (stage_ < finished_.size()) {
      return finished_[stage_++];
    }
    ++stage_;
    Result result = train(std::exchange(resumes_, false) ? checkpoint_ : checkpoint_.afresh());
    if (is_cut_short(result.termination)) {
      checkpoint_ = {};  // This stage is the one to resume, so no later one may save.
    }
    if (checkpoint_) {
      finished_.push_back(result);
    }
    return result;
  }

 private:
  void visit(Archive& archive, std::size_t dimension) {
    archive(finished_);
    for (const Result& result : finished_) {
      require(result.weights.size() == dimension, "the checkpoint was made on other data",
              other_data_advice(archive.version()), start_afresh);
    }
  }

  std::vector<Result> finished_;
  Checkpoint checkpoint_;
  bool resumes_;
  std::size_t stage_ = 0;
};

}  // namespace hades::detail
