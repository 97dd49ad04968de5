// Where a graph CRF keeps its weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <hades/core/weights.hpp>
#include <hades/graph/feature_graph.hpp>
#include <hades/model/graph_options.hpp>
#include <hades/model/hamming_loss.hpp>

namespace hades::detail {

/// The weights are a row per label, of node features and then shared features, followed by a
/// labels x labels table per (edge type, edge feature). A symmetric table uses its upper triangle.
class GraphLayout {
 public:
  explicit GraphLayout(GraphCrfOptions options) : options_(std::move(options)) {
    validate_options();
    symmetric_.resize(options_.edge_types);
    for (const int type : options_.symmetric_types) {
      require<OptionError>(type >= 0 && type < options_.edge_types, "symmetric type ", type,
                           " is not among the ", options_.edge_types, " edge types");
      symmetric_[type] = 1;
    }
  }

  [[nodiscard]] const GraphCrfOptions& options() const { return options_; }
  [[nodiscard]] int labels() const { return options_.labels; }
  [[nodiscard]] int row_width() const { return options_.node_features + options_.shared_features; }
  [[nodiscard]] int edge_width() const { return std::max(1, options_.edge_features); }
  [[nodiscard]] int table_count() const { return options_.edge_types * edge_width(); }
  [[nodiscard]] int dimension() const {
    return labels() * (row_width() + table_count() * labels());
  }

  [[nodiscard]] bool is_symmetric(int type) const { return symmetric_[type] != 0; }

  [[nodiscard]] int pair_index(int type, int feature, int from_label, int to_label) const {
    if (is_symmetric(type) && from_label > to_label) {
      std::swap(from_label, to_label);
    }
    const int table = type * edge_width() + feature;
    return labels() * (row_width() + table * labels() + from_label) + to_label;
  }

  /// An edge between two labels scores a weighted sum of table entries. Calls
  /// visit(from label, to label, factor) for each.
  void for_each_entry(int from_label, int to_label,
                      std::invocable<int, int, double> auto&& visit) const {
    const double weight = from_label == to_label ? 1 : options_.boundary_weight;
    visit(from_label, to_label, weight);
    if (weight != 1) {
      visit(from_label, from_label, (1 - weight) / 2);
      visit(to_label, to_label, (1 - weight) / 2);
    }
  }

  [[nodiscard]] std::vector<Sign> signs() const {
    if (!options_.attractive) {
      return {};
    }
    std::vector<Sign> signs(labels() * row_width(), Sign::any);
    for (int row = 0; row < table_count() * labels(); ++row) {
      for (int column = 0; column < labels(); ++column) {
        signs.push_back(column == row % labels() ? Sign::nonnegative : Sign::nonpositive);
      }
    }
    return signs;
  }

  /// Throws unless a graph that is valid in itself has the shape that this model expects.
  void validate(const FeatureGraph& graph) const {
    require(
        graph.node_features.columns() == options_.node_features || graph.topology.node_count() == 0,
        "the nodes have ", graph.node_features.columns(), " features, expected ",
        options_.node_features);
    require(std::ssize(graph.shared_features) == options_.shared_features, "there are ",
            graph.shared_features.size(), " shared features, expected ", options_.shared_features);
    for (int edge = 0; options_.edge_types > 0 && edge < graph.topology.edge_count(); ++edge) {
      require(graph.edge_features.columns() == options_.edge_features, "the edges have ",
              graph.edge_features.columns(), " features, expected ", options_.edge_features);
      const int type = graph.edge_type(edge);
      require(type >= 0 && type < options_.edge_types, "edge ", edge, " has type ", type,
              ", expected 0 to ", options_.edge_types - 1);
      require(!options_.attractive || graph.edge_row(edge).minCoeff() >= 0, "edge ", edge,
              " has a negative feature, which an attractive model cannot take");
    }
  }

 private:
  void validate_options() const {
    const GraphCrfOptions& given = options_;
    require<OptionError>(given.labels >= 1, "a graph CRF needs at least 1 label, not ",
                         given.labels);
    require<OptionError>(std::min({given.node_features, given.shared_features, given.edge_types,
                                   given.edge_features}) >= 0,
                         "a count of features or edge types is negative");
    require<OptionError>(given.pairwise_scale > 0 && std::isfinite(given.pairwise_scale),
                         "the pairwise scale must be positive, not ", given.pairwise_scale);
    require<OptionError>(given.boundary_weight >= 1 && std::isfinite(given.boundary_weight),
                         "the boundary weight must be at least 1, not ", given.boundary_weight);
    const double tables = 1.0 * given.edge_types * edge_width();
    const double weights =
        given.labels * (1.0 * given.node_features + given.shared_features + tables * given.labels);
    require<OptionError>(weights <= std::numeric_limits<int>::max(), "the model would have ",
                         weights, " weights; the limit is 2^31 - 1");
    given.loss.validate(given.labels);
  }

  GraphCrfOptions options_;
  std::vector<std::uint8_t> symmetric_;
};

}  // namespace hades::detail
