// Learning to match two sets of items one to one: a problem that is no CRF.
#include <algorithm>
#include <bit>
#include <iostream>
#include <limits>
#include <vector>

#include <hades/check/problem.hpp>
#include <hades/learn/bcfw.hpp>

/// Left item i goes with right item y[i].
using Permutation = std::vector<int>;

/// The permutation of largest total gain, by dynamic programming over the sets of right items
/// that are taken. Past 20 items or so, use the Hungarian method.
Permutation best_assignment(const Eigen::MatrixXd& gain) {
  const int size = static_cast<int>(gain.rows());
  std::vector<double> best(1U << size, -std::numeric_limits<double>::infinity());
  std::vector<int> last_taken(best.size());
  best[0] = 0;
  for (unsigned taken = 0; taken + 1 < best.size(); ++taken) {
    for (int right = 0; right < size; ++right) {
      const unsigned more = taken | (1U << right);
      const double total = best[taken] + gain(std::popcount(taken), right);
      if (more != taken && total > best[more]) {
        best[more] = total;
        last_taken[more] = right;
      }
    }
  }
  Permutation y(size);
  for (unsigned taken = best.size() - 1; taken != 0; taken ^= 1U << last_taken[taken]) {
    y[std::popcount(taken) - 1] = last_taken[taken];
  }
  return y;
}

/// The weights say how much a squared difference in each attribute counts for or against a pair.
struct Matching {
  using Item = Eigen::Vector4d;
  struct Input {
    std::vector<Item> left;
    std::vector<Item> right;
  };
  using Output = Permutation;
  static constexpr bool exact_oracle = true;

  static Item pair_features(const Input& x, int left, int right) {
    return (x.left[left] - x.right[right]).cwiseAbs2();
  }

  static Eigen::MatrixXd pair_scores(hades::Weights w, const Input& x) {
    return Eigen::MatrixXd::NullaryExpr(x.left.size(), x.right.size(), [&](int left, int right) {
      return w.dot(pair_features(x, left, right));
    });
  }

  int dimension() const { return Item::SizeAtCompileTime; }

  double loss(const Output& truth, const Output& y) const {
    int wrong = 0;
    for (int left = 0; left < std::ssize(y); ++left) {
      wrong += y[left] != truth[left];
    }
    return wrong;
  }

  void add_features(const Input& x, const Output& y, hades::FeatureSink out) const {
    for (int left = 0; left < std::ssize(y); ++left) {
      out.add(0, pair_features(x, left, y[left]));
    }
  }

  /// The loss is a sum over pairs, so it folds into their scores: each true pair gains 1 less.
  Output most_violated(hades::Weights w, const Input& x, const Output& truth) const {
    Eigen::MatrixXd gain = pair_scores(w, x);
    for (int left = 0; left < std::ssize(truth); ++left) {
      gain(left, truth[left]) -= 1;
    }
    return best_assignment(gain);
  }

  Output predict(hades::Weights w, const Input& x) const {
    return best_assignment(pair_scores(w, x));
  }
};

/// Six items and their shuffled copies, in which two attributes are nearly kept and two are noise.
std::vector<hades::ExampleOf<Matching>> make_matchings(int count, hades::Random& random) {
  const auto noise = [&] { return Matching::Item::NullaryExpr([&] { return random.normal(); }); };
  const Matching::Item deviation(0.05, 0.2, 5, 5);
  std::vector<hades::ExampleOf<Matching>> examples(count);
  for (auto& [x, truth, weight] : examples) {
    truth = {0, 1, 2, 3, 4, 5};
    random.shuffle(truth);
    x.right.resize(truth.size());
    for (const int right : truth) {
      x.left.emplace_back(noise());
      x.right[right] = x.left.back() + deviation.cwiseProduct(noise());
    }
  }
  return examples;
}

std::vector<Permutation> all_permutations(const Matching::Input& /*x*/, Permutation y) {
  std::ranges::sort(y);
  std::vector<Permutation> all{y};
  while (std::ranges::next_permutation(y).found) {
    all.push_back(y);
  }
  return all;
}

int main() {
  hades::Random random(1);
  const auto training = make_matchings(200, random);
  const auto test = make_matchings(200, random);
  const Matching problem;
  std::cout << hades::check_problem(problem, training, all_permutations).summary() << '\n';

  const hades::Result result = hades::Bcfw{{.lambda = 0.01}}.train(problem, training);
  double wrong = 0;
  for (const auto& [x, truth, weight] : test) {
    wrong += problem.loss(truth, problem.predict(result.weights, x)) / truth.size();
  }
  std::cout << "test accuracy " << 1 - wrong / test.size() << '\n';
}
