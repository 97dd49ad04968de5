// Supernodes of mixed levels that cover a training graph's atoms, and on each of which a labelling
// is constant. Few such cells hold a smooth labelling, and the levels' sums give its score and its
// features without a look at those of the atoms.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include <hades/graph/training_graph.hpp>

namespace hades::detail {

/// How much finer than necessary a partition is.
struct Refinement {
  int coarsest_level = 0;  ///< No cell is of a coarser one.
  int cell_budget = 0;     ///< Up to so many cells, those that touch another label are split too.
};

/// Cells are numbered level by level, from the coarsest. Those with only void atoms are left out.
class Partition {
 public:
  /// `labels` has one per atom. Those of void atoms are not read.
  void build(const TrainingGraph& x, std::span<const int> labels, Refinement refinement = {}) {
    input_ = &x;
    refinement_ = refinement;
    read_labels(labels);
    cell_labels_.clear();
    cell_nodes_.clear();
    level_starts_.assign(1, 0);
    open_.assign(x.labelled_nodes(0).begin(), x.labelled_nodes(0).end());
    for (int level = 0; level < level_count(); ++level) {
      settle_open_nodes(level);
      level_starts_.push_back(cell_count());
    }
  }

  [[nodiscard]] const TrainingGraph& input() const { return *input_; }
  [[nodiscard]] int level_count() const { return input_->hierarchy().level_count(); }
  [[nodiscard]] int cell_count() const { return static_cast<int>(cell_labels_.size()); }

  /// The label of each cell.
  [[nodiscard]] std::span<const int> labels() const { return cell_labels_; }

  /// The nodes of a level that are cells, whose numbers run on from `first_cell(level)`.
  [[nodiscard]] std::span<const int> nodes(int level) const {
    return {cell_nodes_.data() + first_cell(level), cell_nodes_.data() + first_cell(level + 1)};
  }
  [[nodiscard]] int first_cell(int level) const { return level_starts_[level]; }

  /// The cell that a node of `nodes(level)` is.
  [[nodiscard]] int cell_of(int level, int node) const {
    return cell_at_[stretch(level, node).begin];
  }

  /// Calls visit(cell, level, node) for each cell.
  void for_each_cell(std::invocable<int, int, int> auto&& visit) const {
    for (int level = 0; level < level_count(); ++level) {
      for (int cell = first_cell(level); cell < first_cell(level + 1); ++cell) {
        visit(cell, level, cell_nodes_[cell]);
      }
    }
  }

  /// Calls visit(level, edge, cell of its `from`, cell of its `to`) for edges of the levels that
  /// together hold every edge between two cells once. Each is of the finer cell's level.
  void for_each_link(std::invocable<int, int, int, int> auto&& visit) const {
    for_each_cell([&](int cell, int level, int node) {
      const Topology& topology = input_->level(level).graph.topology;
      for (const auto [neighbour, edge] : topology.incident(node)) {
        const Stretch beyond = stretch(level, neighbour);
        // The cells of a neighbour that was split come later, and will find this one.
        if (!beyond.empty() && cell_at_[beyond.begin] < cell) {
          const int other = cell_at_[beyond.begin];
          const bool leaves = topology.edge(edge).from == node;
          visit(level, edge, leaves ? cell : other, leaves ? other : cell);
        }
      }
    });
  }

  /// Changes the labelling that this was built from to a new one of the cells.
  void relabel(std::span<const int> cell_labels, std::span<int> atom_labels) const {
    const std::span<const int> atoms = input_->atom_order().atoms();
    for_each_cell([&](int cell, int level, int node) {
      if (cell_labels[cell] != cell_labels_[cell]) {
        const auto [begin, end] = stretch(level, node);
        for (int place = begin; place < end; ++place) {
          atom_labels[atoms[place]] = cell_labels[cell];
        }
      }
    });
  }

 private:
  using Stretch = AtomOrder::Stretch;

  [[nodiscard]] Stretch stretch(int level, int node) const {
    return input_->atom_order().stretch(level, node);
  }

  void read_labels(std::span<const int> labels) {
    const std::span<const int> atoms = input_->atom_order().atoms();
    label_at_.resize(atoms.size());
    changes_until_.resize(atoms.size());
    cell_at_.resize(atoms.size());
    int changes = 0;
    int previous = void_label;
    for (std::size_t place = 0; place < atoms.size(); ++place) {
      const int label = labels[atoms[place]];
      changes += label != previous ? 1 : 0;
      changes_until_[place] = changes;
      label_at_[place] = label;
      previous = label;
    }
  }

  [[nodiscard]] bool is_mixed(Stretch atoms) const {
    return changes_until_[atoms.begin] != changes_until_[atoms.end - 1];
  }

  /// Each becomes a cell, or gives way to its children.
  void settle_open_nodes(int level) {
    children_.clear();
    for (std::size_t index = 0; index < open_.size(); ++index) {
      const int node = open_[index];
      const Stretch atoms = stretch(level, node);
      const auto pending = static_cast<int>(open_.size() - index + children_.size());
      if (splits(level, node, cell_count() + pending)) {
        open_children(level + 1, atoms);
      } else {
        std::fill(cell_at_.begin() + atoms.begin, cell_at_.begin() + atoms.end, cell_count());
        cell_nodes_.push_back(node);
        cell_labels_.push_back(label_at_[atoms.begin]);
      }
    }
    std::swap(open_, children_);
  }

  /// `cells` is how many there are at least.
  [[nodiscard]] bool splits(int level, int node, int cells) const {
    if (level + 1 == level_count()) {
      return false;
    }
    return is_mixed(stretch(level, node)) || level < refinement_.coarsest_level ||
           (cells < refinement_.cell_budget && touches_other_label(level, node));
  }

  void open_children(int level, Stretch parent) {
    const std::span<const int> groups = input_->hierarchy().groups(level);
    for (int place = parent.begin; place < parent.end;) {
      const int child = groups[input_->atom_order().atoms()[place]];
      children_.push_back(child);
      place = stretch(level, child).end;
    }
  }

  [[nodiscard]] bool touches_other_label(int level, int node) const {
    const int label = label_at_[stretch(level, node).begin];
    const auto differs = [&](Incidence step) {
      const Stretch beyond = stretch(level, step.neighbour);
      return !beyond.empty() && (label_at_[beyond.begin] != label || is_mixed(beyond));
    };
    return std::ranges::any_of(input_->level(level).graph.topology.incident(node), differs);
  }

  const TrainingGraph* input_ = nullptr;
  Refinement refinement_;

  // By place in the graph's order of atoms.
  std::vector<int> label_at_;
  std::vector<int> changes_until_;
  std::vector<int> cell_at_;

  std::vector<int> cell_labels_;
  std::vector<int> cell_nodes_;
  std::vector<int> level_starts_;
  std::vector<int> open_;  ///< The nodes of one level whose parents were split.
  std::vector<int> children_;
};

}  // namespace hades::detail
