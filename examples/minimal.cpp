// The smallest complete problem: a multiclass SVM.
#include <algorithm>
#include <iostream>
#include <ranges>
#include <vector>

#include <hades/learn/bcfw.hpp>

struct Multiclass {
  using Input = Eigen::VectorXd;
  using Output = int;
  static constexpr bool exact_oracle = true;
  int classes = 3;
  int width = 2;

  int dimension() const { return classes * width; }
  double loss(int truth, int y) const { return y != truth; }
  void add_features(const Input& x, int y, hades::FeatureSink out) const { out.add(y * width, x); }
  int most_violated(hades::Weights w, const Input& x, int truth) const {
    auto value = [&](int y) { return loss(truth, y) + w.segment(y * width, width).dot(x); };
    return std::ranges::max(std::views::iota(0, classes), {}, value);
  }
};

int main() {
  const std::vector<hades::ExampleOf<Multiclass>> examples{
      {Eigen::Vector2d(1, 0), 0}, {Eigen::Vector2d(0, 1), 1}, {Eigen::Vector2d(-1, -1), 2}};
  const hades::Result result = hades::Bcfw{{.lambda = 0.01}}.train(Multiclass{}, examples);
  std::cout << "the optimum is between " << *result.dual << " and " << result.primal
            << (result.certified ? " (certified)\n" : " (estimated)\n");
}
