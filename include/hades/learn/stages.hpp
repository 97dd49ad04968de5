// Several runs, one after another, under one checkpoint.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <hades/core/checkpoint.hpp>
#include <hades/core/result.hpp>

namespace hades::detail {

/// The checkpoint holds the results of the stages that are over, and the state of the next.
class Stages {
 public:
  Stages(const Checkpoint& checkpoint, const Group& group, std::size_t dimension)
      : checkpoint_(checkpoint.with([this, dimension](Archive& archive) {
          archive(finished_);
          for (const Result& result : finished_) {
            require(result.weights.size() == dimension, "the checkpoint was made on other data",
                    Checkpoint::remedy);
          }
        })) {
    resumes_ = checkpoint_.load(group, [](Archive& /*rest*/) {});
  }
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;

  /// The next stage's result: the saved one, or else train(checkpoint).
  Result next(std::invocable<const Checkpoint&> auto&& train) {
    if (stage_ < finished_.size()) {
      return finished_[stage_++];
    }
    ++stage_;
    Result result = train(std::exchange(resumes_, false) ? checkpoint_ : checkpoint_.afresh());
    if (result.termination == Termination::stop_requested ||
        result.termination == Termination::time_limit) {
      checkpoint_ = {};  // This stage is the one to resume, so no later one may save.
    }
    if (checkpoint_) {
      finished_.push_back(result);
    }
    return result;
  }

 private:
  std::vector<Result> finished_;
  Checkpoint checkpoint_;
  std::size_t stage_ = 0;
  bool resumes_ = false;
};

}  // namespace hades::detail
