// An example's dual state as the outputs themselves. It needs an oracle with `value`.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/prefetch.hpp>
#include <hades/learn/detail/bcfw/block.hpp>
#include <hades/learn/detail/bcfw/prices.hpp>
#include <hades/learn/detail/decoder.hpp>
#include <hades/learn/detail/line_search.hpp>

namespace hades::detail {

template <std::equality_comparable Output>
struct OutputCorner : Mass {
  Output output{};
};

/// A step is pairwise: it moves mass from the least violated corner that has some to the most
/// violated one. Its direction is the feature difference of two outputs, which is short where they
/// mostly agree, and no feature vector is stored.
template <std::equality_comparable Output>
class OutputBlock : public CornerList<OutputCorner<Output>> {
 public:
  using Corner = OutputCorner<Output>;
  using Candidate = Corner;
  using CornerList<Corner>::corners;

  void start_at(const Output& truth) { admit({{.alpha = 1}, truth}); }

  void prefetch_corners() const {
    for (const Corner& corner : corners()) {
      prefetch(corner.output);
    }
  }

  /// Drops the corners without mass, which the oracle finds again if they matter.
  void prune(const auto& /*decoder*/, const Capacity& /*capacity*/) {
    for (int index = size_ - 1; index >= 0; --index) {
      if (corners_[index].alpha == 0) {
        std::swap(corners_[index], corners_[--size_]);
      }
    }
  }

  void compute_hinges(auto& decoder) {
    truth_value_ = decoder.value(decoder.example->truth);
    for (Corner& corner : corners()) {
      corner.hinge = decoder.value(corner.output) - truth_value_;
    }
  }

  /// Takes in the output that was just decoded.
  void assess(auto& decoder, Candidate& candidate) const {
    candidate.loss = decoder.loss();
    candidate.hinge = decoder.value(decoder.output) - truth_value_;
    std::swap(candidate.output, decoder.output);
  }

  static void assess_truth(const auto& decoder, Candidate& candidate) {
    candidate = {{}, decoder.example->truth};
  }

  /// The pairwise step towards `candidate`.
  [[nodiscard]] Trial try_step(auto& decoder, const Candidate& candidate) const {
    const Corner& away = corners_[least_violated()];
    take_difference(decoder, away.output, candidate.output, decoder.scratch);
    return {candidate.hinge - away.hinge, decoder.scratch.squared_norm(), away.alpha};
  }

  [[nodiscard]] static const SparseVector& psi_of(auto& decoder, const Candidate& candidate) {
    take_difference(decoder, decoder.example->truth, candidate.output, decoder.scratch);
    return decoder.scratch;
  }

  /// Returns the corner that holds the candidate's output.
  Corner& admit(const Candidate& candidate) {
    for (Corner& corner : corners()) {
      if (corner.loss == candidate.loss && corner.output == candidate.output) {
        return corner;
      }
    }
    return this->append() = candidate;
  }

  void plan(auto& decoder, double /*scale*/, Direction& direction) {
    Corner& toward = corners_[this->most_violated()];
    Corner& away = corners_[least_violated()];
    direction.limit = 0;
    direction.work = 0;
    if (toward.hinge > away.hinge) {
      toward.change = 1;
      away.change = -1;
      take_difference(decoder, away.output, toward.output, direction.features);
      direction.loss = toward.loss - away.loss;
      direction.limit = away.alpha;
      direction.squared_norm = direction.features.squared_norm();
      direction.work = readings_per_step * reading_price(direction.features);
    }
  }

  /// The oracle rates the corners, from what it has computed anyway.
  [[nodiscard]] static double work_of_reading() { return 0; }

  void visit_state(Archive& archive, const auto& decoder) {
    this->resize(static_cast<int>(archive.length(size_, sizeof(double))));
    for (Corner& corner : corners()) {
      corner.visit_mass(archive);
      archive(corner.output);
      if constexpr (requires {
                      decoder.problem->validate(decoder.example->input, corner.output);
                    }) {
        if (archive.loading()) {
          decoder.problem->validate(decoder.example->input, corner.output);
        }
      }
    }
    this->check_distribution(archive);
  }

 private:
  using CornerList<Corner>::corners_;
  using CornerList<Corner>::size_;

  static void take_difference(auto& decoder, const Output& plus, const Output& minus,
                              SparseVector& difference) {
    add_feature_difference(*decoder.problem, decoder.example->input, plus, minus,
                           decoder.buffer.compact_sink());
    decoder.buffer.take(difference);
  }

  /// Among the corners with mass.
  [[nodiscard]] int least_violated() const {
    int least = -1;
    for (int index = 0; index < size_; ++index) {
      if (corners_[index].alpha > 0 &&
          (least < 0 || corners_[index].hinge < corners_[least].hinge)) {
        least = index;
      }
    }
    return least;
  }

  double truth_value_ = 0;
};

}  // namespace hades::detail
