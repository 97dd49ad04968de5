// Choices of the label pairs that get a weight in a multilabel model.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>
#include <hades/graph/topology.hpp>
#include <hades/model/multilabel.hpp>

namespace hades {

namespace detail {

inline void require_pairable(int labels) {
  constexpr int most = 8192;
  require<OptionError>(labels >= 1 && labels <= most, "there are ", labels,
                       " labels; label pairs can be chosen among 1 to ", most);
}

/// The mutual information of two labels times the item count, from how often each and both occur.
[[nodiscard]] inline double shared_information(double items, double first, double second,
                                               double both) {
  const auto term = [&](double joint, double row, double column) {
    return joint > 0 ? joint * std::log(joint * items / (row * column)) : 0;
  };
  return term(both, first, second) + term(first - both, first, items - second) +
         term(second - both, items - first, second) +
         term(items - first - second + both, items - first, items - second);
}

}  // namespace detail

[[nodiscard]] inline std::vector<Edge> all_label_pairs(int labels) {
  detail::require_pairable(labels);
  std::vector<Edge> pairs;
  for (int first = 0; first < labels; ++first) {
    for (int second = first + 1; second < labels; ++second) {
      pairs.push_back({first, second});
    }
  }
  return pairs;
}

/// The spanning tree of most mutual information between the true labels (Chow and Liu). Decoding
/// on it is exact for any number of labels.
[[nodiscard]] inline std::vector<Edge> label_tree(int labels, Examples<Multilabel> examples) {
  detail::require_pairable(labels);
  Matrix<int> together(labels, labels);
  for (const auto& example : examples) {
    for (const int first : example.truth) {
      detail::validate_label(first, labels);
    }
    for (const int first : example.truth) {
      for (const int second : example.truth) {
        ++together(first, second);
      }
    }
  }

  // Prim's algorithm: each label outside the tree remembers its best link into it.
  struct Link {
    Edge edge;
    double information = -1;
  };
  std::vector<Link> outside;
  for (int label = 1; label < labels; ++label) {
    outside.push_back({.edge = {0, label}});
  }
  std::vector<Edge> tree;
  while (!outside.empty()) {
    const int newest = tree.empty() ? 0 : tree.back().to;
    for (Link& link : outside) {
      const int label = link.edge.to;
      const double information =
          detail::shared_information(examples.size(), together(newest, newest),
                                     together(label, label), together(newest, label));
      if (information > link.information) {
        link = {{newest, label}, information};
      }
    }
    const auto best = std::ranges::max_element(outside, {}, &Link::information);
    tree.push_back(best->edge);
    outside.erase(best);
  }
  return tree;
}

}  // namespace hades
