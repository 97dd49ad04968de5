// The shape and the loss of a linear-chain CRF.
#pragma once

#include <optional>

#include <hades/model/hamming_loss.hpp>
#include <hades/model/pair_set.hpp>

namespace hades {

/// The most labels that a chain may have. Decoding takes labels^2 steps a token.
inline constexpr int max_chain_labels = 4096;

struct ChainOptions {
  int labels = 2;
  int dense_features = 0;
  int sparse_features = 0;
  int transition_features = 0;  ///< Each has a table of label pairs of its own.
  bool bias = true;             ///< Constant, first-position and last-position features.
  HammingLoss loss{};
  std::optional<PairSet> emission_pairs{};  ///< The (sparse feature, label) pairs with a weight.
  std::optional<PairSet> label_pairs{};     ///< The (previous label, label) pairs with a weight.
};

}  // namespace hades
