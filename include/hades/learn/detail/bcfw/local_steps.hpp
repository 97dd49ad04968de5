// The steps of BCFW in one process: batch after batch, straight on the weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <hades/learn/detail/bcfw/example_set.hpp>

namespace hades::detail {

/// The members are those that BlockSteps describes.
class LocalSteps {
 public:
  /// Takes a single set. `effort` must outlive it.
  LocalSteps(ExampleSets sets, const Effort& effort)
      : examples_(std::move(sets[0])),
        turn_length_(effort.has_one_source() || effort.decodes_in_sweeps()
                         ? size()
                         : 1.0 * size() / turns_per_pass),
        effort_(&effort),
        sweep_parts_(std::clamp(size() / effort.batch_size(finest_level), 1, most_sweep_parts)) {}

  /// A decoding source makes one batch; the others, whose batches are short, finish their turn.
  std::optional<VisitTally> step(Source source, DualState& state, double max_passes) {
    // No batch reaches over the end of a pass, so a limit of whole passes changes no step.
    const double end = std::ceil(std::min(max_passes, std::floor(passes()) + 1) * size());
    const double limit = std::max(end, std::floor(visits_) + 1);  // Rounding must not hold it.
    const double share = effort_->share_of_a_visit(source);
    do {
      const double allowed = decodes(source) ? std::ceil((limit - visits_) / share) : size();
      const VisitTally batch = examples_->run_batch(source, state.point, allowed);
      turn_ += batch;
      visits_ = std::min(limit, visits_ + share * batch.visits);
      visits_in_pass_ += batch.visits;
      state.end_batch();
    } while (!decodes(source) && !turn_is_over(source));

    if (visits_in_pass_ >= size()) {
      visits_in_pass_ = std::fmod(visits_in_pass_, size());
      turn_.work += state.end_pass(examples_->block_gaps());
    }
    return turn_is_over(source) ? std::optional(std::exchange(turn_, {})) : std::nullopt;
  }

  VisitTally sweep(int part, Weights w, bool feeds, const FixedArray<Primal>& terms) {
    const int count = part_size(size(), part, sweep_parts_);
    if (feeds && effort_->decodes_in_sweeps()) {
      visits_ = (std::floor(passes()) + 1) * size();  // It is one part, and ends the pass.
    }
    return examples_->sweep(count, w, feeds, terms);
  }

  [[nodiscard]] double finest_gaps() const { return examples_->finest_gaps(); }
  [[nodiscard]] double passes() const { return visits_ / size(); }
  [[nodiscard]] std::span<const LevelUse> levels() const { return examples_->levels(); }

  void restart_count() {
    visits_ = 0;
    turn_ = {};
  }

  void move_to_truth(double kept) { examples_->move_to_truth(kept); }

  void visit_state(Archive& archive) {
    examples_->visit_state(archive);
    if (archive.version() == 1) {
      visits_ = examples_->steps();
      visits_in_pass_ = std::fmod(visits_, size());
    } else {
      archive(turn_, visits_, visits_in_pass_);
      archive.check(visits_ >= 0, "the number of passes");
    }
  }

 private:
  /// More turns let the choice of source follow the run more closely, from smaller samples.
  static constexpr int turns_per_pass = 8;
  /// A sweep can give up after each part, and threads wait for each other there.
  static constexpr int most_sweep_parts = 16;

  [[nodiscard]] int size() const { return examples_->size(); }

  [[nodiscard]] bool turn_is_over(Source source) const {
    return examples_->round_is_over(source) ||
           (source != working_set && turn_.visits >= turn_length_);
  }

  std::unique_ptr<ExampleSet> examples_;
  double turn_length_;
  const Effort* effort_;
  int sweep_parts_;
  VisitTally turn_;
  double visits_ = 0;          ///< Those that count towards the passes.
  double visits_in_pass_ = 0;  ///< Of any source, since the proximal centre last moved.
};

}  // namespace hades::detail
