// Random inputs for the linear models, and their outputs by brute force.
#pragma once

#include <vector>

#include <hades/core/problem.hpp>
#include <hades/core/random.hpp>
#include <hades/model/features.hpp>

namespace hades::test {

inline std::vector<double> normal_weights(int count, Random& random) {
  std::vector<double> weights(count);
  for (double& weight : weights) {
    weight = random.normal();
  }
  return weights;
}

/// Up to three entries, which may repeat an index.
inline std::vector<SparseEntry> random_entries(int features, Random& random) {
  std::vector<SparseEntry> entries(features == 0 ? 0 : random.below(4));
  for (SparseEntry& entry : entries) {
    entry = {random.below(features), static_cast<float>(random.normal())};
  }
  return entries;
}

inline Features random_features(int dense, int sparse, Random& random) {
  const std::vector<double> values = normal_weights(dense, random);
  return {{values.begin(), values.end()}, random_entries(sparse, random)};
}

/// Every way to give each of `parts` parts one of `labels` labels.
inline std::vector<std::vector<int>> every_labelling(int parts, int labels) {
  std::vector<std::vector<int>> all(1);
  for (int part = 0; part < parts; ++part) {
    std::vector<std::vector<int>> longer;
    for (const std::vector<int>& prefix : all) {
      for (int label = 0; label < labels; ++label) {
        longer.emplace_back(prefix).push_back(label);
      }
    }
    all.swap(longer);
  }
  return all;
}

/// <w, phi(x, y)>, by the definition.
template <StructuredProblem P>
double score_by_features(const P& problem, Weights w, const InputOf<P>& x, const OutputOf<P>& y) {
  std::vector<double> features(problem.dimension());
  problem.add_features(x, y, FeatureSink(features));
  return w.dot(view(features));
}

}  // namespace hades::test
