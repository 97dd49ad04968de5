// Nested groupings of an example's atoms into supernodes, and the quantizers that make them.
#pragma once

#include <concepts>
#include <numeric>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hades/core/error.hpp>

namespace hades {

/// Groups the atoms of an input. Level 0 is the coarsest. `assign` leaves one id per atom in
/// `groups`; atoms with equal ids form a supernode.
template <class Q, class Input>
concept Quantizer =
    requires(const Q& quantizer, const Input& x, int level, std::vector<int>& groups) {
      { quantizer.level_count(x) } -> std::integral;
      quantizer.assign(x, level, groups);
    };

/// Levels from coarse to fine, each a strict refinement of the one before. The last is always the
/// identity, since training would otherwise solve a restricted problem.
class Hierarchy {
 public:
  /// The identity level alone.
  explicit Hierarchy(int atom_count) : Hierarchy(atom_count, {}) {}
  Hierarchy() : Hierarchy(0) {}

  /// Takes each level's group ids, coarsest first, and throws unless they nest. Groups are
  /// renumbered in the order of their first atoms, and a level that repeats another is dropped.
  Hierarchy(int atom_count, const std::vector<std::vector<int>>& levels) {
    for (std::size_t level = 0; level < levels.size(); ++level) {
      require(std::ssize(levels[level]) == atom_count, "level ", level, " of the hierarchy groups ",
              levels[level].size(), " atoms, expected ", atom_count);
      append(renumbered(levels[level]), level);
    }
    Level identity{std::vector<int>(atom_count), {}, atom_count};
    std::iota(identity.groups.begin(), identity.groups.end(), 0);
    append(std::move(identity), levels.size());
  }

  [[nodiscard]] int level_count() const { return static_cast<int>(levels_.size()); }
  [[nodiscard]] int finest() const { return level_count() - 1; }
  [[nodiscard]] int atom_count() const { return levels_.back().group_count; }
  [[nodiscard]] int group_count(int level) const { return levels_[level].group_count; }

  /// The supernode of each atom.
  [[nodiscard]] std::span<const int> groups(int level) const { return levels_[level].groups; }

  /// For each supernode of `level`, the one of `level - 1` that holds it. Empty on level 0.
  [[nodiscard]] std::span<const int> parents(int level) const { return levels_[level].parents; }

 private:
  struct Level {
    std::vector<int> groups;
    std::vector<int> parents;
    int group_count = 0;
  };

  static Level renumbered(const std::vector<int>& ids) {
    Level level;
    std::unordered_map<int, int> numbers;
    for (const int id : ids) {
      level.groups.push_back(numbers.try_emplace(id, numbers.size()).first->second);
    }
    level.group_count = static_cast<int>(numbers.size());
    return level;
  }

  void append(Level level, std::size_t given_index) {
    if (!levels_.empty()) {
      const Level& coarser = levels_.back();
      level.parents.assign(level.group_count, -1);
      for (std::size_t atom = 0; atom < level.groups.size(); ++atom) {
        int& parent = level.parents[level.groups[atom]];
        require(parent < 0 || parent == coarser.groups[atom],
                "the hierarchy does not nest: on level ", given_index, " the group of atom ", atom,
                " spans two groups of level ", given_index - 1);
        parent = coarser.groups[atom];
      }
      if (level.group_count == coarser.group_count) {
        return;
      }
    }
    levels_.push_back(std::move(level));
  }

  std::vector<Level> levels_;
};

/// Runs `quantizer` once over an input that has `atom_count` atoms.
template <class Input, Quantizer<Input> Q>
[[nodiscard]] Hierarchy make_hierarchy(const Q& quantizer, const Input& x, int atom_count) {
  std::vector<std::vector<int>> levels(quantizer.level_count(x), std::vector<int>(atom_count));
  for (int level = 0; level < std::ssize(levels); ++level) {
    quantizer.assign(x, level, levels[level]);
  }
  return {atom_count, levels};
}

}  // namespace hades
