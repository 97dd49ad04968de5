// A connectivity potential inside the MAP-MRF LP: the marginals of a region's members are held to
// the separator inequalities, outright or at a price.
//
// With one root in all its cuts, the LP would give up that node to be rid of them, and then the
// next root, and so on. So a column stands for the largest y of many roots, the anchors. A cut on
// it is the same as one for each anchor, and is valid as long as it encloses none of them.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hades/inference/connectivity.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/polytope/detail/map/local_polytope.hpp>
#include <hades/polytope/detail/separation/separation.hpp>

namespace hades::detail {

class RegionCuts {
 public:
  /// Adds the columns that the region needs to the polytope's program. `region` must outlive it.
  template <class Scalar>
  RegionCuts(const PairwiseModel<Scalar>& model, const ConnectedRegion& region,
             LocalPolytope& polytope)
      : region_(&region) {
    for (int node = 0; node < model.node_count(); ++node) {
      const Literal labelled = polytope.indicator(node, region.label());
      members_.push_back(region.is_background() ? !labelled : labelled);
      pulls_.push_back(pull(model, node));
    }
    LpProblem& program = polytope.program();
    if (region.is_background()) {
      members_.push_back(program.add_column());
      pulls_.push_back(0);
      program.rows.push_back({{{members_.back().column}}, 1, true});
      root_ = region.outside();
    }
    anchor_ = !program.add_column();
    roles_.assign(members_.size(), Role::none);
    if (!region.is_hard()) {
      violation_ = program.add_column(region.penalty());
    }
  }

  /// Appends violated inequalities, at least one if there is any.
  void separate(std::span<const double> x, const Deadline& deadline, std::vector<LpRow>& rows) {
    const std::vector<double> y = memberships(x);
    choose_root(y);
    const double allowance = violation_ ? violation_->value(x) : 0;
    const std::vector<SeparatorCut> cuts =
        find_separator_cuts(region_->topology(), y, root_, pulls_, allowance, deadline);
    if (cuts.empty()) {
      return;
    }
    const bool anchored = roles_[root_] != Role::enclosed;
    const bool needs_anchors =
        anchored && (roles_[root_] == Role::none || anchor_.value(x) < y[root_] - lp_tolerance / 4);
    if (anchored) {
      roles_[root_] = Role::anchor;
    }
    for (const SeparatorCut& cut : cuts) {
      add_rows(cut, anchored && enclose(cut) ? anchor_ : members_[root_], x, rows);
    }
    if (needs_anchors) {
      add_anchors(y, rows);
    }
  }

  /// A fractional column to split on before any other. The inequalities are weak until the penalty
  /// is paid in full or not at all, and until some node is certainly a member.
  [[nodiscard]] std::optional<int> urgent_column(std::span<const double> x) {
    if (violation_ && is_fractional(violation_->value(x))) {
      return violation_->column;
    }
    const std::vector<double> y = memberships(x);
    choose_root(y);
    return is_fractional(y[root_]) ? std::optional(members_[root_].column) : std::nullopt;
  }

 private:
  enum class Role : char { none, anchor, enclosed };

  /// Whether the cut is valid for all anchors. If so, what it encloses can never become one.
  bool enclose(const SeparatorCut& cut) {
    const auto is_anchor = [&](int node) { return roles_[node] == Role::anchor; };
    if (cut.separator.empty() || std::ranges::any_of(cut.enclosed, is_anchor)) {
      return false;
    }
    for (const int node : cut.enclosed) {
      roles_[node] = Role::enclosed;
    }
    return true;
  }

  void add_rows(const SeparatorCut& cut, Literal root, std::span<const double> x,
                std::vector<LpRow>& rows) const {
    for (const int stray : cut.strays) {
      LpRow row{.limit = 1};
      row.add(root);
      row.add(members_[stray]);
      for (const int node : cut.separator) {
        row.add(members_[node], -1);
      }
      if (violation_) {
        row.add(*violation_, -1);
      }
      if (row.slack(x) < -lp_tolerance / 2) {
        rows.push_back(std::move(row));
      }
    }
  }

  /// Holds the anchor column above the root, and above the equally large free nodes of most pull.
  void add_anchors(std::span<const double> y, std::vector<LpRow>& rows) {
    constexpr std::size_t batch = 32;
    std::vector<int> nodes;
    for (int node = 0; node < std::ssize(y); ++node) {
      if (roles_[node] == Role::none && y[node] >= y[root_]) {
        nodes.push_back(node);
      }
    }
    std::ranges::sort(nodes, {}, [&](int node) { return std::pair(-pulls_[node], node); });
    nodes.resize(std::min(nodes.size(), batch));
    nodes.push_back(root_);
    for (const int node : nodes) {
      roles_[node] = Role::anchor;
      LpRow& row = rows.emplace_back();
      row.add(members_[node]);
      row.add(anchor_, -1);
    }
  }

  /// What the node gains by being a member when its neighbours are.
  template <class Scalar>
  [[nodiscard]] double pull(const PairwiseModel<Scalar>& model, int node) const {
    double inside = forbidden<double>;
    double outside = forbidden<double>;
    for (int label = 0; label < model.label_count(node); ++label) {
      double energy = model.unary(node)[label];
      for (const Incidence step : model.topology().incident(node)) {
        energy +=
            region_->is_background() ? 0 : model.energy_along(node, step, label, region_->label());
      }
      double& least = region_->takes(label) ? inside : outside;
      least = std::min(least, energy);
    }
    return inside == outside ? 0 : outside - inside;
  }

  [[nodiscard]] std::vector<double> memberships(std::span<const double> x) const {
    std::vector<double> y;
    for (const Literal member : members_) {
      y.push_back(member.value(x));
    }
    return y;
  }

  /// Earlier cuts bind only while their root is among the largest, so it stays as long as it is.
  /// A new one is the node of most pull on the widest plateau.
  void choose_root(std::span<const double> y) {
    const double top = std::ranges::max(y) - FlowNetwork::negligible;
    if (root_ != no_node && y[root_] >= top) {
      return;
    }
    const Pieces plateaus =
        find_pieces(region_->topology(), [&](int node) { return y[node] >= top; });
    std::vector<int> sizes(plateaus.count);
    std::vector<int> candidates;
    for (int node = 0; node < std::ssize(y); ++node) {
      if (plateaus.of_node[node] != no_piece) {
        ++sizes[plateaus.of_node[node]];
        candidates.push_back(node);
      }
    }
    root_ = std::ranges::max(candidates, {}, [&](int node) {
      return std::pair(sizes[plateaus.of_node[node]], pulls_[node]);
    });
  }

  const ConnectedRegion* region_;
  std::vector<Literal> members_;
  std::vector<double> pulls_;
  std::optional<Literal> violation_;  ///< Of a soft potential: the largest of any inequality.
  Literal anchor_;                    ///< Negated, so that the first solution has it at 1.
  std::vector<Role> roles_;
  int root_ = no_node;
};

}  // namespace hades::detail
