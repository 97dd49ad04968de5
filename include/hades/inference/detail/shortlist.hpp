// A model with only the most promising of many labels. Messages and merged tables cost the square
// of the label count, and a good labelling seldom uses more than a few.
#pragma once

#include <algorithm>
#include <concepts>
#include <numeric>
#include <span>
#include <vector>

#include <hades/graph/pairwise_model.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class Shortlist {
 public:
  static constexpr int size = 8;  ///< A row of so many energies is one vector register.

  /// `model` has more than `size` labels, as many on each node, and dense tables. The `favourites`
  /// are kept in any case.
  const PairwiseModel<Scalar>& narrow(const PairwiseModel<Scalar>& model,
                                      std::span<const int> favourites) {
    choose_labels(model, favourites);
    short_.reset(model.topology(), size);
    auto unaries = short_.unaries();
    for (int node = 0; node < model.node_count(); ++node) {
      for (int place = 0; place < size; ++place) {
        unaries(node, place) = model.padded_unary(node)[labels_[place]];
      }
    }
    short_.tables().clear();
    for (int index = 0; index < model.tables().size(); ++index) {
      const TableView<Scalar> table = model.tables().view(index);
      short_.tables().add(size, size,
                          [&](int from, int to) { return table(labels_[from], labels_[to]); });
    }
    for (int edge = 0; edge < model.edge_count(); ++edge) {
      short_.term(edge) = model.term(edge);
    }
    return short_;
  }

  /// From a labelling of the restricted model to one of the whole.
  void restore(std::span<int> labels) const {
    for (int& label : labels) {
      label = labels_[label];
    }
  }

 private:
  /// A label earns what it beats the second best by, on each node where it is the best.
  void choose_labels(const PairwiseModel<Scalar>& model, std::span<const int> favourites) {
    const int count = model.max_label_count();
    merits_.assign(count, 0);
    for (int node = 0; node < model.node_count(); ++node) {
      const Scalar* energies = model.padded_unary(node);
      int best = 0;
      Scalar least = forbidden<Scalar>;
      Scalar second = forbidden<Scalar>;
      for (int label = 0; label < count; ++label) {
        second = std::min(second, std::max(least, energies[label]));
        best = energies[label] < least ? label : best;
        least = std::min(least, energies[label]);
      }
      merits_[best] += second - least;
    }
    for (const int label : favourites) {
      merits_[label] = forbidden<Scalar>;
    }
    labels_.resize(count);
    std::iota(labels_.begin(), labels_.end(), 0);
    for (int place = 0; place < size; ++place) {
      const auto merit = [&](int label) { return merits_[label]; };
      const auto first = labels_.begin() + place;
      const auto best = std::ranges::max_element(first, labels_.end(), {}, merit);
      std::rotate(first, best, best + 1);
    }
  }

  std::vector<Scalar> merits_;
  std::vector<int> labels_;  ///< The chosen ones come first.
  PairwiseModel<Scalar> short_;
};

}  // namespace hades::detail
