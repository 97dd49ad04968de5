// An order of the labelled atoms in which those of every supernode are consecutive. Whether a
// labelling is constant on a supernode then takes two look-ups, whatever its size.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <hades/graph/feature_graph.hpp>

namespace hades::detail {

class AtomOrder {
 public:
  /// The places of a supernode's atoms, from `begin` to before `end`.
  struct Stretch {
    int begin = 0;
    int end = 0;

    [[nodiscard]] bool empty() const { return begin == end; }
  };

  AtomOrder() = default;

  /// Atoms that are void in `truth` get no place.
  AtomOrder(const Hierarchy& hierarchy, std::span<const int> truth)
      : stretches_(hierarchy.level_count()) {
    std::vector<int> next_in_parent{0};
    for (int level = 0; level < hierarchy.level_count(); ++level) {
      std::vector<int> sizes(hierarchy.group_count(level));
      for (std::size_t atom = 0; atom < truth.size(); ++atom) {
        sizes[hierarchy.groups(level)[atom]] += truth[atom] == void_label ? 0 : 1;
      }
      std::vector<int> begins;
      for (std::size_t node = 0; node < sizes.size(); ++node) {
        int& next = next_in_parent[level == 0 ? 0 : hierarchy.parents(level)[node]];
        begins.push_back(next);
        stretches_[level].push_back({next, next + sizes[node]});
        next += sizes[node];
      }
      if (level == 0) {
        atoms_.resize(next_in_parent.front());
      }
      next_in_parent = std::move(begins);
    }
    for (int atom = 0; atom < std::ssize(truth); ++atom) {
      if (truth[atom] != void_label) {
        atoms_[stretches_.back()[atom].begin] = atom;
      }
    }
  }

  /// The atom in each place.
  [[nodiscard]] std::span<const int> atoms() const { return atoms_; }
  [[nodiscard]] Stretch stretch(int level, int node) const { return stretches_[level][node]; }

 private:
  std::vector<int> atoms_;
  std::vector<std::vector<Stretch>> stretches_;
};

}  // namespace hades::detail
