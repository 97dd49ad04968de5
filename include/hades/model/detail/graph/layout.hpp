// Where a graph CRF keeps its weights, and the features of a labelling in that layout.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/feature_sink.hpp>
#include <hades/core/weights.hpp>
#include <hades/graph/detail/surrogate.hpp>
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

  /// Adds phi(plus) - phi(minus) for two labellings of one level, skipping what they agree on. An
  /// empty `minus` counts as all void; void nodes and their edges have no features.
  void add_difference(const Surrogate& level, std::span<const float> shared,
                      std::span<const int> plus, std::span<const int> minus,
                      FeatureSink out) const {
    const Labellings both{plus, minus};
    add_node_features(level, both, out);
    add_shared_features(level.interior, shared, both, out);
    if (options_.edge_types > 0) {
      add_edge_features(level, both, out.scaled(options_.pairwise_scale));
    }
  }

 private:
  struct Labellings {
    std::span<const int> plus;
    std::span<const int> subtracted;

    [[nodiscard]] int minus(int node) const {
      return subtracted.empty() ? void_label : subtracted[node];
    }
  };

  void validate_options() const {
    const GraphCrfOptions& given = options_;
    require<OptionError>(given.labels >= 1, "a graph CRF needs at least 1 label, not ",
                         given.labels);
    require<OptionError>(std::min({given.node_features, given.shared_features, given.edge_types,
                                   given.edge_features}) >= 0,
                         "a count of features or edge types is negative");
    require<OptionError>(given.pairwise_scale > 0 && std::isfinite(given.pairwise_scale),
                         "the pairwise scale must be positive, not ", given.pairwise_scale);
    const double tables = 1.0 * given.edge_types * edge_width();
    const double weights =
        given.labels * (1.0 * given.node_features + given.shared_features + tables * given.labels);
    require<OptionError>(weights <= std::numeric_limits<int>::max(), "the model would have ",
                         weights, " weights; the limit is 2^31 - 1");
    given.loss.validate(given.labels);
  }

  void add_node_features(const Surrogate& level, Labellings both, FeatureSink out) const {
    const FeatureSink negated = out.scaled(-1);
    for (int node = 0; node < std::ssize(both.plus); ++node) {
      const int plus = both.plus[node];
      const int minus = both.minus(node);
      if (plus != minus && plus != void_label) {
        out.add(plus * row_width(), level.graph.node_features.row(node));
      }
      if (plus != minus && minus != void_label) {
        negated.add(minus * row_width(), level.graph.node_features.row(node));
      }
    }
  }

  void add_shared_features(const Interior& interior, std::span<const float> shared, Labellings both,
                           FeatureSink out) const {
    for (int label = 0; !shared.empty() && label < labels(); ++label) {
      int atoms = 0;
      for (int node = 0; node < std::ssize(both.plus); ++node) {
        atoms +=
            interior.size(node) * (int{both.plus[node] == label} - int{both.minus(node) == label});
      }
      if (atoms != 0) {
        out.scaled(atoms).add(label * row_width() + options_.node_features,
                              ConstVectorView<float>(shared.data(), std::ssize(shared)));
      }
    }
  }

  void add_edge_features(const Surrogate& level, Labellings both, FeatureSink out) const {
    const FeatureSink negated = out.scaled(-1);
    const auto add = [&](int from, int to, int type, ConstVectorView<float> features) {
      if (both.plus[from] != both.minus(from) || both.plus[to] != both.minus(to)) {
        add_pair(type, features, both.plus[from], both.plus[to], out);
        add_pair(type, features, both.minus(from), both.minus(to), negated);
      }
    };
    const auto& [graph, interior] = level;
    for (int edge = 0; edge < graph.topology.edge_count(); ++edge) {
      const auto [from, to] = graph.topology.edge(edge);
      add(from, to, graph.edge_type(edge), graph.edge_row(edge));
    }
    for (int index = 0; index < std::ssize(interior.static_transitions); ++index) {
      const auto [node, type] = interior.static_transitions[index];
      add(node, node, type, interior.static_features.row(index));
    }
  }

  void add_pair(int type, ConstVectorView<float> features, int from_label, int to_label,
                FeatureSink out) const {
    if (from_label == void_label || to_label == void_label) {
      return;
    }
    for (int feature = 0; feature < features.size(); ++feature) {
      if (features[feature] != 0) {
        out.add(pair_index(type, feature, from_label, to_label), features[feature]);
      }
    }
  }

  GraphCrfOptions options_;
  std::vector<std::uint8_t> symmetric_;
};

}  // namespace hades::detail
