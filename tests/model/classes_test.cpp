#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <vector>

#include <doctest/doctest.h>

#include <hades/check/problem.hpp>
#include <hades/model/label_pairs.hpp>
#include <hades/model/multiclass.hpp>
#include <hades/model/multilabel.hpp>

#include "support/random_features.hpp"

namespace classes_test {

using namespace hades;
using namespace hades::test;
using doctest::Contains;
using Labels = std::vector<int>;

Labels set_of(unsigned bits) {
  Labels set;
  for (int label = 0; label < 32; ++label) {
    if ((bits >> label & 1) != 0) {
      set.push_back(label);
    }
  }
  return set;
}

TEST_CASE("multiclass matches enumeration, with costs and class weights") {
  Random random(1);
  for (const int labels : {1, 2, 7, 40}) {
    MulticlassOptions options{
        .labels = labels, .dense_features = labels == 7 ? 1500 : 3, .sparse_features = 6};
    options.loss.class_weights.assign(labels, 2);
    if (labels < 40) {
      options.costs = Matrix<double>(Eigen::MatrixXd::NullaryExpr(
          labels, labels, [&](int truth, int y) { return truth == y ? 0 : random.uniform(); }));
    }
    std::vector<ExampleOf<Multiclass>> examples(4);
    for (auto& example : examples) {
      example = {random_features(options.dense_features, 6, random), random.below(labels)};
    }
    const auto classes = [&](const Features&, int) { return std::views::iota(0, labels); };
    const CheckReport report =
        check_problem(Multiclass(options), examples, classes, {.tolerance = 1e-12});
    CHECK_MESSAGE(report.passed(), report.summary());
  }
}

TEST_CASE("a cost is indexed by truth, then answer") {
  MulticlassOptions options{.loss = {{10, 1}}, .costs = Matrix<double>(2, 2)};
  options.costs(0, 1) = 2;
  options.costs(1, 0) = 3;
  CHECK(Multiclass(options).loss(0, 1) == 20);
  CHECK(Multiclass(options).loss(1, 0) == 3);
  options.costs(1, 1) = 1;
  CHECK_THROWS_WITH(Multiclass{options}, "cost (1, 1) is 1, expected 0");
}

TEST_CASE("multiclass predicts the lowest of the best allowed classes") {
  const Multiclass model({.labels = 4});
  const std::vector<double> w{1, 5, 2, 2};
  LabelMask allowed(1, 4, 1);
  CHECK(model.predict(w, {}, allowed) == 1);
  allowed(0, 1) = 0;
  CHECK(model.predict(w, {}, allowed) == 2);
  CHECK_THROWS_WITH((void)model.predict(w, {}, LabelMask(1, 4, 0)), Contains("allows no label"));
  CHECK_THROWS_WITH((void)model.predict(w, {.sparse = {{0, 1}}}), Contains("sparse feature 0"));
}

TEST_CASE("inverse frequency weights survive a class that never occurs") {
  CHECK(inverse_frequency_weights(std::vector<std::int64_t>{6, 0, 2}) ==
        std::vector<double>{8.0 / 12, 1, 2});
}

TEST_CASE("multilabel matches enumeration, with and without pairs") {
  Random random(2);
  constexpr int labels = 7;
  std::vector<ExampleOf<Multilabel>> examples(6);
  for (auto& example : examples) {
    example = {random_features(2, 4, random), set_of(random.below(1 << labels))};
  }
  examples[0].truth.clear();
  const auto sets = [](const Features&, const Labels&) {
    return std::views::iota(0, 1 << labels) | std::views::transform(set_of);
  };
  for (const auto& pairs : {std::vector<Edge>{}, std::vector<Edge>{{3, 1}, {1, 3}, {0, 6}},
                            label_tree(labels, examples), all_label_pairs(labels)}) {
    const Multilabel model({.labels = labels,
                            .dense_features = 2,
                            .sparse_features = 4,
                            .missed = {{1, 2, 3, 4, 5, 6, 0}, true},
                            .pairs = pairs});
    const CheckReport report = check_problem(model, examples, sets, {.tolerance = 1e-12});
    CHECK_MESSAGE(report.passed(), report.summary());
  }
}

/// The best value of any set, by flipping one label at a time in Gray code order.
double best_set_value(const std::vector<double>& gains, const Topology& pairs,
                      const std::vector<double>& pair_gains) {
  double best = 0;
  double value = 0;
  unsigned chosen = 0;
  for (unsigned step = 1; step < 1U << gains.size(); ++step) {
    const int label = std::countr_zero(step);
    double gain = gains[label];
    for (const auto [other, pair] : pairs.incident(label)) {
      gain += (chosen >> other & 1) * pair_gains[pair];
    }
    chosen ^= 1U << label;
    value += (chosen >> label & 1) != 0 ? gain : -gain;
    best = std::max(best, value);
  }
  return best;
}

TEST_CASE("past enumeration, a tree of labels is exact and all pairs give a valid bound") {
  Random random(3);
  constexpr int labels = detail::LabelSetDecoder<>::most_enumerated + 2;
  std::vector<Edge> path;
  for (int label = 1; label < labels; ++label) {
    path.push_back({label, label - 1});
  }
  for (const bool is_tree : {true, false}) {
    const Multilabel model({.labels = labels, .pairs = is_tree ? path : all_label_pairs(labels)});
    std::vector<double> gains(labels);
    std::vector<double> pair_gains(model.pairs().edge_count());
    // Each label gains alone and loses beside another, so that none is settled.
    std::ranges::generate(gains, [&] { return random.uniform(0.1, 1); });
    std::ranges::generate(pair_gains, [&] { return random.uniform(-2, -1); });
    std::vector<double> w = gains;
    w.insert(w.end(), pair_gains.begin(), pair_gains.end());

    Labels y;
    const double excess =
        detail::LabelSetDecoder<>().decode(gains, model.pairs(), pair_gains.data(), y);
    const double found = score_by_features(model, w, {}, y);
    const double best = best_set_value(gains, model.pairs(), pair_gains);
    CHECK(found + excess >= best - 1e-9);
    CHECK((excess == 0) == is_tree);

    LabelMask allowed(labels, 2, 1);
    allowed(4, 0) = allowed(5, 0) = 0;
    y = model.predict(w, {}, allowed);
    CHECK(std::ranges::includes(y, Labels{4, 5}));
  }
}

TEST_CASE("settled labels pass their pairs on to the open ones") {
  Random random(5);
  constexpr int labels = detail::LabelSetDecoder<>::most_enumerated + 4;
  std::vector<Edge> path;
  for (int label = 1; label < labels; ++label) {
    path.push_back({label, label - 1});
  }
  const Multilabel model({.labels = labels, .pairs = path});
  std::vector<double> gains(labels);
  std::vector<double> pair_gains(labels - 1);
  std::ranges::generate(gains, [&] { return random.uniform(0.6, 1); });
  std::ranges::generate(pair_gains, [&] { return random.uniform(-2, -1); });
  gains[0] = 5;
  pair_gains[0] = -0.5;
  gains[9] = -5;
  std::vector<double> w = gains;
  w.insert(w.end(), pair_gains.begin(), pair_gains.end());
  CHECK(score_by_features(model, w, {}, model.predict(w, {})) ==
        doctest::Approx(best_set_value(gains, model.pairs(), pair_gains)));
}

TEST_CASE("a multilabel mask forces labels in and out") {
  const Multilabel model({.labels = 3, .pairs = {{0, 2}}});
  const std::vector<double> w{-5, 1, -1, 2};
  CHECK(model.predict(w, {}) == Labels{1});
  LabelMask allowed(3, 2, 1);
  allowed(0, 0) = allowed(1, 1) = 0;
  CHECK(model.predict(w, {}, allowed) == Labels{0, 2});
  CHECK_THROWS_WITH(model.validate({}, {1, 1}), Contains("increasing order"));
  CHECK_THROWS_WITH(Multilabel({.labels = 3, .pairs = {{0, 3}}}), Contains("joins nodes 0 and 3"));
}

TEST_CASE("a weight that is not a number gives an error and no label") {
  const Multiclass classes({.labels = 2, .dense_features = 1});
  const Multilabel sets({.labels = 2, .dense_features = 1, .pairs = {{0, 1}}});
  const auto check = [](const auto& model) {
    for (int index = 0; index < model.dimension(); ++index) {
      std::vector<double> w(model.dimension());
      w[index] = std::nan("");
      CHECK_THROWS_WITH(static_cast<void>(model.predict(w, {.dense = {1}})),
                        Contains("not finite"));
    }
  };
  check(classes);
  check(sets);
}

TEST_CASE("the label tree links the labels that depend on each other") {
  Random random(4);
  std::vector<ExampleOf<Multilabel>> examples(200);
  for (auto& example : examples) {
    example.truth = set_of((random.below(2) == 0 ? 0b1001 : 0) | 0b10 << random.below(2));
  }
  const std::vector<Edge> tree = label_tree(4, examples);
  CHECK(tree.size() == 3);
  CHECK(std::ranges::count(tree, Edge{0, 3}) == 1);
  CHECK(std::ranges::count(tree, Edge{1, 2}) + std::ranges::count(tree, Edge{2, 1}) == 1);
}

}  // namespace classes_test
