// The graph CRF's loss as a term of each supernode's energy.
#pragma once

#include <concepts>
#include <optional>

#include <hades/graph/training_graph.hpp>
#include <hades/model/detail/graph/loss.hpp>

namespace hades::detail {

class LossTerms {
 public:
  explicit LossTerms(const HammingLoss& loss) : loss_(&loss) {}

  /// A program may change a truth's weights after it made the example. They are then summed here.
  void bind(const TrainingGraph& x, const GraphLabels& truth) {
    input_ = &x;
    changed_weights_.reset();
    if (!x.truth_weights().sums(truth.weights)) {
      changed_weights_.emplace(x.hierarchy(), x.truth(), truth.weights);
    }
    scale_ = loss_scale(*loss_, weights().total());
  }

  /// Up to a constant, a supernode's loss for a label is minus the cost of its atoms that have it.
  template <std::floating_point Scalar>
  void add_to(VectorView<Scalar> energies, int level, int node) const {
    for (const auto [label, weight] : weights().shares(level, node)) {
      energies[label] += static_cast<Scalar>(scale_ * weight * loss_->cost(label, 1));
    }
  }

 private:
  [[nodiscard]] const TruthWeights& weights() const {
    return changed_weights_ ? *changed_weights_ : input_->truth_weights();
  }

  const HammingLoss* loss_;
  const TrainingGraph* input_ = nullptr;
  std::optional<TruthWeights> changed_weights_;
  double scale_ = 1;
};

}  // namespace hades::detail
