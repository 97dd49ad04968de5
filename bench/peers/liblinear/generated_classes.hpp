// Seeded multiclass data sets whose classes overlap.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hades/core/random.hpp>
#include <hades/model/multiclass.hpp>

namespace hades::bench {

struct GeneratedClasses {
  Multiclass problem;
  std::vector<ExampleOf<Multiclass>> examples;
};

/// Gaussian clouds around random centres, scaled to a norm of about 1.
inline GeneratedClasses dense_classes(int count, int labels, int width) {
  Random random(1);
  Matrix<double> centres(labels, width);
  std::ranges::generate(centres.values(), [&] { return 2.5 * random.normal() / std::sqrt(width); });
  GeneratedClasses data{Multiclass({.labels = labels, .dense_features = width, .bias = false}), {}};
  for (int index = 0; index < count; ++index) {
    auto& [x, truth, weight] = data.examples.emplace_back();
    truth = random.below(labels);
    for (const double centre : centres.row(truth)) {
      x.dense.push_back(static_cast<float>((centre + random.normal()) / std::sqrt(width)));
    }
  }
  return data;
}

/// Bags of words of norm 1 with Zipf frequencies. A class has its own ranking for 15% of its words.
inline GeneratedClasses sparse_classes(int count, int labels, int vocabulary, int words) {
  Random random(2);
  GeneratedClasses data{
      Multiclass({.labels = labels, .sparse_features = vocabulary, .bias = false}), {}};
  for (int index = 0; index < count; ++index) {
    auto& [x, truth, weight] = data.examples.emplace_back();
    truth = random.below(labels);
    std::vector<int> bag;
    for (int word = 0; word < words; ++word) {
      const auto rank = static_cast<int>(std::pow(vocabulary, random.uniform()));
      bag.push_back((rank + (random.uniform() < 0.15 ? 7 * (truth + 1) : 0)) % vocabulary);
    }
    std::ranges::sort(bag);
    bag.erase(std::unique(bag.begin(), bag.end()), bag.end());
    for (const int word : bag) {
      x.sparse.push_back({word, static_cast<float>(1 / std::sqrt(bag.size()))});
    }
  }
  return data;
}

}  // namespace hades::bench
