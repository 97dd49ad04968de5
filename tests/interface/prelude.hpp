// What a snippet of the manual may use without declaring it: a problem and its examples. This
// brings in nothing that a learner's own header does not.
#pragma once

#include <vector>

#include <hades/core/problem.hpp>

struct ManualProblem {
  using Input = std::vector<double>;
  using Output = int;

  [[nodiscard]] int dimension() const;
  [[nodiscard]] double loss(int truth, int y) const;
  void add_features(const Input& x, int y, hades::FeatureSink out) const;
  [[nodiscard]] int most_violated(hades::Weights w, const Input& x, int truth) const;
};

extern const ManualProblem problem;
extern std::vector<hades::ExampleOf<ManualProblem>> examples;
