// The shape and the loss of a graph CRF.
#pragma once

#include <vector>

#include <hades/model/hamming_loss.hpp>

namespace hades {

struct GraphCrfOptions {
  int labels = 2;
  int node_features = 0;
  int shared_features = 0;
  int edge_types = 1;  ///< With 0 the model is unary only.
  /// Each type has a table per edge feature, or one table if there is none.
  int edge_features = 0;
  std::vector<int> symmetric_types{};  ///< Types whose edges have no direction.
  double pairwise_scale = 1;           ///< Multiplies the edges' features.
  /// Constrains every table to at least 0 on its diagonal and at most 0 off it. With two labels the
  /// model is then submodular, and a graph cut decodes it exactly.
  bool attractive = false;
  HammingLoss loss{};  ///< A node counts with its weight; `normalized` divides by their sum.
  /// At least 1. Multiplies what an edge between two labels scores beyond the mean of the table's
  /// two diagonal entries. Such edges are few on a fine graph, so `pairwise_scale` cannot
  /// strengthen them without making the diagonal, which counts area, dwarf all other features.
  double boundary_weight = 1;
};

/// What likelihood training maximises.
enum class GraphCriterion {
  likelihood,        ///< p(truth | x): exact on forests, by Bethe's approximation elsewhere.
  pseudolikelihood,  ///< The product of p(node's label | x, true labels of its neighbours).
  unary,             ///< p(truth | x) without the edges.
};

}  // namespace hades
