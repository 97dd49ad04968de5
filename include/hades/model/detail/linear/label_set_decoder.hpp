// The best set of labels, when each label has a gain and some pairs have one for being chosen
// together.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/matrix.hpp>
#include <hades/graph/pairwise_model.hpp>
#include <hades/graph/topology.hpp>
#include <hades/inference/max_product.hpp>

namespace hades::detail {

/// First settles each label whose gain outweighs all its pairs. If few labels stay open it tries
/// all their subsets; otherwise TRW-S decides, which is exact on a forest and else gives a bound.
template <std::floating_point Scalar = double>
class LabelSetDecoder {
 public:
  static constexpr int most_enumerated = 16;

  /// Leaves the labels in `y`, in increasing order, and returns how far the best set can exceed
  /// them. An infinite gain forces a label in or out.
  double decode(std::span<const double> gains, const Topology& pairs, const double* pair_gains,
                std::vector<int>& y) {
    y.clear();
    if (pairs.edge_count() == 0) {
      choose_gainful(gains, y);
      return 0;
    }
    settle(gains, pairs, pair_gains, y);
    double excess = 0;
    if (std::ssize(open_) > most_enumerated) {
      excess = pass_messages(pairs, pair_gains, y);
    } else if (!open_.empty()) {
      enumerate(pairs, pair_gains, y);
    }
    std::ranges::sort(y);
    return excess;
  }

 private:
  static constexpr int settled = -1;

  static void choose_gainful(std::span<const double> gains, std::vector<int>& chosen) {
    for (int label = 0; label < std::ssize(gains); ++label) {
      if (gains[label] > 0) {
        chosen.push_back(label);
      }
    }
  }

  /// Afterwards `gains_` of an open label includes its pairs with the labels in `chosen`.
  void settle(std::span<const double> gains, const Topology& pairs, const double* pair_gains,
              std::vector<int>& chosen) {
    gains_.assign(gains.begin(), gains.end());
    places_.assign(gains.size(), 0);
    open_.resize(gains.size());
    std::iota(open_.begin(), open_.end(), 0);
    const auto try_to_settle = [&](int label) {
      double lowest = gains_[label];
      double highest = gains_[label];
      for (const auto [other, pair] : pairs.incident(label)) {
        const double gain = places_[other] == settled ? 0 : pair_gains[pair];
        lowest += std::min(gain, 0.0);
        highest += std::max(gain, 0.0);
      }
      if (lowest > 0) {
        chosen.push_back(label);
        for (const auto [other, pair] : pairs.incident(label)) {
          gains_[other] += pair_gains[pair];
        }
      }
      places_[label] = lowest > 0 || highest <= 0 ? settled : 0;
    };
    do {
      std::ranges::for_each(open_, try_to_settle);
    } while (std::erase_if(open_, [&](int label) { return places_[label] == settled; }) > 0);
    for (int place = 0; place < std::ssize(open_); ++place) {
      places_[open_[place]] = place;
    }
  }

  /// Bit b of a subset stands for open_[b]. Each label doubles the table of values.
  void enumerate(const Topology& pairs, const double* pair_gains, std::vector<int>& chosen) {
    const int count = static_cast<int>(open_.size());
    values_.resize(std::size_t{1} << count);
    VectorView<double> values = view(values_);
    values[0] = 0;
    for (int bit = 0; bit < count; ++bit) {
      std::array<double, most_enumerated> gain_with{};
      for (const auto [other, pair] : pairs.incident(open_[bit])) {
        if (places_[other] != settled) {
          gain_with[places_[other]] += pair_gains[pair];
        }
      }
      auto added = values.segment(1 << bit, 1 << bit).array();
      added[0] = gains_[open_[bit]];
      for (int lower = 0; lower < bit; ++lower) {
        added.segment(1 << lower, 1 << lower) = added.head(1 << lower) + gain_with[lower];
      }
      added += values.head(1 << bit).array();
    }
    const auto best = std::ranges::find(values_, values.maxCoeff()) - values_.begin();
    for (int bit = 0; bit < count; ++bit) {
      if ((best >> bit & 1) != 0) {
        chosen.push_back(open_[bit]);
      }
    }
  }

  /// The graph has the open labels alone, and those of their pairs that count.
  double pass_messages(const Topology& pairs, const double* pair_gains, std::vector<int>& chosen) {
    const int count = static_cast<int>(open_.size());
    std::vector<Edge> edges;
    edge_gains_.clear();
    for (int place = 0; place < count; ++place) {
      for (const auto [other, pair] : pairs.incident(open_[place])) {
        if (places_[other] > place && pair_gains[pair] != 0) {
          edges.push_back({place, places_[other]});
          edge_gains_.push_back(pair_gains[pair]);
        }
      }
    }
    const Topology graph(count, std::move(edges));
    set_energy(graph);
    const MapResult& result = solver_.solve(energy_);
    for (int place = 0; place < count; ++place) {
      if (result.labels[place] == 1) {
        chosen.push_back(open_[place]);
      }
    }
    return result.gap();
  }

  void set_energy(const Topology& graph) {
    energy_.reset(graph, 2);
    energy_.tables().clear();
    const int reward = energy_.tables().add(2, 2, [](int a, int b) { return -a * b; });
    const int penalty = energy_.tables().add(2, 2, [](int a, int b) { return a * b; });
    for (int place = 0; place < graph.node_count(); ++place) {
      const double gain = gains_[open_[place]];
      energy_.unary(place)[gain > 0 ? 0 : 1] = std::abs(gain);
    }
    for (int edge = 0; edge < graph.edge_count(); ++edge) {
      energy_.term(edge) = {edge_gains_[edge] > 0 ? reward : penalty, std::abs(edge_gains_[edge])};
    }
  }

  std::vector<double> gains_;
  std::vector<int> open_;
  std::vector<int> places_;  ///< Per label: `settled`, or its place in `open_`.
  std::vector<double> values_;
  std::vector<double> edge_gains_;
  PairwiseModel<Scalar> energy_;
  Trws<Scalar> solver_;
};

}  // namespace hades::detail
