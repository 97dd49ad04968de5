#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <vector>

#include <doctest/doctest.h>

#include <hades/check/problem.hpp>
#include <hades/exec/threads.hpp>
#include <hades/model/chain_crf.hpp>

#include "support/random_features.hpp"

namespace chain_crf_test {

using namespace hades;
using namespace hades::test;
using doctest::Approx;
using doctest::Contains;
using Labels = std::vector<int>;

ExampleOf<ChainCrf> random_sequence(const ChainOptions& options, int length, Random& random) {
  ExampleOf<ChainCrf> example;
  example.input.dense.assign(length, options.dense_features);
  for (int position = 0; position < length; ++position) {
    const Features token = random_features(options.dense_features, options.sparse_features, random);
    example.input.dense.row(position) = view(token.dense);
    example.input.sparse.add_row(token.sparse);
    example.input.transitions.add_row(random_entries(options.transition_features, random));
    example.truth.push_back(random.below(options.labels));
  }
  return example;
}

ChainOptions every_kind_of_feature(int labels) {
  return {.labels = labels, .dense_features = 2, .sparse_features = 5, .transition_features = 2};
}

void check_against_enumeration(const ChainOptions& options, Examples<ChainCrf> examples) {
  const auto outputs = [&](const Sequence& x, const Labels& /*truth*/) {
    return every_labelling(x.length(), options.labels);
  };
  const CheckReport report =
      check_problem(ChainCrf(options), examples, outputs, {.tolerance = 1e-12});
  CHECK_MESSAGE(report.passed(), report.summary());
}

TEST_CASE("a chain's features are those of the definition") {
  const ChainCrf crf(
      {.labels = 2, .dense_features = 1, .sparse_features = 2, .transition_features = 1});
  Sequence x{.dense = Matrix<float>(Eigen::Vector2f(3, 4))};
  x.sparse.add_row(std::vector<SparseEntry>{{1, 5}, {1, 1}});
  x.sparse.add_row(std::vector<SparseEntry>{{0, -7}});
  x.transitions.add_row(std::vector<SparseEntry>{{0, 100}});
  x.transitions.add_row(std::vector<SparseEntry>{{0, 8}});
  std::vector<double> features(crf.dimension());
  crf.add_features(x, {1, 0}, FeatureSink(features));
  CHECK(features == std::vector<double>{4,  3,        // dense
                                        -7, 0, 0, 6,  // sparse
                                        1,  1,        // constant
                                        0,  1, 1, 0,  // first, last
                                        0,  0, 1, 0,  // label pairs
                                        0,  0, 8, 0});
}

TEST_CASE("the chain's oracle and hooks match enumeration, from length 0") {
  Random random(1);
  for (const int labels : {1, 2, 3}) {
    ChainOptions options = every_kind_of_feature(labels);
    options.loss = {std::vector(labels, 0.5), labels == 2};
    options.loss.class_weights.back() = 3;
    options.bias = labels != 2;
    std::vector<ExampleOf<ChainCrf>> examples;
    for (const int length : {4, 0, 1, 5, 2}) {
      examples.push_back(random_sequence(options, length, random));
    }
    check_against_enumeration(options, examples);
    check_against_enumeration(with_seen_pairs(options, std::span(examples).first(1)), examples);
  }
}

TEST_CASE("every width of label panel decodes exactly") {
  Random random(2);
  for (const int labels : {4, 5, 8, 9, 16, 17, 24, 25, 32, 33, 38, 65}) {
    CAPTURE(labels);
    const ChainOptions options = every_kind_of_feature(labels);
    const ChainCrf crf(options);
    const auto [x, truth, weight] = random_sequence(options, 2, random);
    const std::vector<double> w = normal_weights(crf.dimension(), random);
    const auto score = [&](const Labels& y) { return score_by_features(crf, w, x, y); };
    CHECK(crf.predict(w, x) == std::ranges::max(every_labelling(2, labels), {}, score));
  }
}

/// The best score of any labelling, by trying every step.
double best_score(const ChainCrf& crf, Weights w, const Sequence& x) {
  detail::ChainScores scores(crf.layout());
  scores.bind(w, x);
  const int labels = crf.labels();
  std::vector<double> best(scores.emissions().row(0).begin(), scores.emissions().row(0).end());
  for (int position = 1; position < x.length(); ++position) {
    const double* const table = scores.transitions(position);
    std::vector<double> next(labels, detail::forbidden_score);
    for (int pair = 0; pair < labels * labels; ++pair) {
      const int label = pair % labels;
      next[label] = std::max(
          next[label], best[pair / labels] + table[pair] + scores.emissions()(position, label));
    }
    best = next;
  }
  return std::ranges::max(best);
}

TEST_CASE("pruning among many labels keeps the best labelling") {
  Random random(7);
  for (int trial = 0; trial < 40; ++trial) {
    ChainOptions options = every_kind_of_feature(33 + trial);
    options.transition_features = trial % 3 == 0 ? 1 : 0;
    const std::vector examples{random_sequence(options, 30, random)};
    const ChainCrf crf(trial % 2 == 0 ? options : with_seen_pairs(options, examples));
    std::vector<double> w = normal_weights(crf.dimension(), random);
    view(w).head(crf.layout().emissions().end()) *= trial % 5;
    const Sequence& x = examples[0].input;
    CHECK(score_by_features(crf, w, x, crf.predict(w, x)) == Approx(best_score(crf, w, x)));
  }
}

TEST_CASE("k-best decoding lists the allowed labellings in order") {
  Random random(3);
  const ChainOptions options = every_kind_of_feature(3);
  const ChainCrf crf(options);
  for (int trial = 0; trial < 30; ++trial) {
    const int length = trial % 6;
    const Sequence x = random_sequence(options, length, random).input;
    std::vector<double> w = normal_weights(crf.dimension(), random);
    view(w) *= trial % 5 == 0 ? 0 : 1;  // Everything ties.
    LabelMask allowed(length, 3, 1);
    std::vector<Labels> outputs = every_labelling(length, 3);
    for (int position = trial % 2; position < length; position += 2) {
      const int banned = random.below(3);
      allowed(position, banned) = 0;
      std::erase_if(outputs, [&](const Labels& y) { return y[position] == banned; });
    }
    std::multiset<double, std::greater<>> scores;
    for (const Labels& y : outputs) {
      scores.insert(score_by_features(crf, w, x, y));
    }

    const int count = trial % 4 == 0 ? 1000 : 7;
    const std::vector<ScoredLabels> best = crf.predict_best(w, x, count, allowed);
    REQUIRE(best.size() == std::min<std::size_t>(count, outputs.size()));
    CHECK(best[0].labels == crf.predict(w, x, allowed));
    auto expected = scores.begin();
    for (const auto& [y, score] : best) {
      CHECK(score == Approx(*expected++));
      CHECK(score == Approx(score_by_features(crf, w, x, y)));
      CHECK(std::erase(outputs, y) == 1);
    }
  }
}

TEST_CASE("a huge score fixes its token's label, and the other tokens are decoded exactly") {
  Random random(8);
  for (const int labels : {2, 5, 40}) {
    const ChainOptions options = every_kind_of_feature(labels);
    const ChainCrf crf(options);
    const std::vector<double> w = normal_weights(crf.dimension(), random);
    for (int position = 0; position < 6; ++position) {
      Sequence x = random_sequence(options, 6, random).input;
      x.dense(position, 0) = 1e7;
      const std::vector<ScoredLabels> expected = crf.predict_best(w, x, 4);
      const double log_probability = crf.posterior(w, x).log_probability(expected[1].labels);
      x.dense(position, 0) = 1e30;
      CHECK(crf.posterior(w, x).log_probability(expected[1].labels) == Approx(log_probability));
      CHECK(crf.predict(w, x) == expected[0].labels);
      CHECK(std::ranges::equal(crf.predict_best(w, x, 4), expected, {}, &ScoredLabels::labels,
                               &ScoredLabels::labels));
    }
  }
}

TEST_CASE("ties in a chain go to the lowest label") {
  Random random(4);
  const ChainOptions options = every_kind_of_feature(26);
  const ChainCrf crf(options);
  const Sequence x = random_sequence(options, 3, random).input;
  const std::vector<double> zero(crf.dimension());
  CHECK(crf.predict(zero, x) == Labels{0, 0, 0});
  const Labels truth{0, 7, 0};
  Labels y;
  auto oracle = crf.make_oracle();
  oracle.decode(oracle.bind(zero, x, truth) - 1, y);
  CHECK(y == Labels{1, 0, 1});
}

TEST_CASE("a pair is seen whatever its values sum to") {
  ExampleOf<ChainCrf> example{.input = {}, .truth = {2, 2, 0}};
  example.input.sparse.add_row(std::vector<SparseEntry>{{0, -1}, {2, 1}});
  example.input.sparse.add_row(std::vector<SparseEntry>{{2, -1}});
  example.input.sparse.add_row(std::vector<SparseEntry>{{2, 1}});
  const ChainOptions options =
      with_seen_pairs({.labels = 3, .sparse_features = 3, .bias = false}, {&example, 1});
  CHECK(options.emission_pairs->starts == Labels{0, 1, 1, 3});
  CHECK(options.emission_pairs->labels == Labels{2, 0, 2});
  CHECK(ChainCrf(options).dimension() == 5);
}

TEST_CASE("many threads predict with one chain") {
  Random random(5);
  const ChainOptions options = every_kind_of_feature(9);
  const ChainCrf crf(options);
  const std::vector<double> w = normal_weights(crf.dimension(), random);
  std::vector<Sequence> inputs;
  std::vector<Labels> expected;
  for (int index = 0; index < 400; ++index) {
    inputs.push_back(random_sequence(options, 1 + random.below(200), random).input);
    expected.push_back(crf.predict(w, inputs.back()));
  }
  std::vector<Labels> found(inputs.size());
  Threads(4).for_each(400, [&](int index, int) { found[index] = crf.predict(w, inputs[index]); });
  CHECK(found == expected);
}

TEST_CASE("a chain names what is wrong with its input") {
  Random random(6);
  const ChainOptions options = every_kind_of_feature(3);
  const ChainCrf crf(options);
  const std::vector<double> w(crf.dimension());
  Sequence x = random_sequence(options, 2, random).input;
  CHECK_THROWS_WITH(crf.validate(x, {0}), "there are 1 labels for 2 tokens");
  CHECK_THROWS_WITH(crf.validate(x, {0, 3}), "label 3 is outside 0..2");
  CHECK_THROWS_WITH((void)crf.predict(std::vector<double>(1), x), Contains("there are 1 weights"));
  CHECK_THROWS_WITH((void)crf.predict(w, x, LabelMask(2, 3, 0)),
                    "the mask allows no label for part 0");
  CHECK_THROWS_WITH((void)crf.predict(w, x, LabelMask(3, 3, 1)), Contains("expected 2 by 3"));
  x.dense(1, 0) = NAN;
  CHECK_THROWS_WITH((void)crf.predict(w, x), Contains("token 1: dense feature 0 is nan"));
  x.sparse.add_row({});
  CHECK_THROWS_WITH((void)crf.predict(w, x), "a sequence of 3 tokens has features for 2");
  CHECK_THROWS_WITH(ChainCrf({.labels = 100, .sparse_features = 1 << 30}),
                    Contains("the limit is"));
  CHECK_THROWS_WITH(ChainCrf({.labels = 2, .label_pairs = PairSet{{0, 1, 2}, {0, 2}}}),
                    Contains("has label 2"));
}

TEST_CASE("a chain's weight that is not a number gives an error and no labels") {
  const ChainCrf crf({.labels = 2, .dense_features = 1, .transition_features = 1});
  Sequence x{.dense = Matrix<float>(2, 1, 1)};
  x.transitions.add_row({});
  x.transitions.add_row(std::vector<SparseEntry>{{0, 1}});
  for (int index = 0; index < crf.dimension(); ++index) {
    std::vector<double> w(crf.dimension());
    w[index] = std::nan("");
    CHECK_THROWS_WITH(static_cast<void>(crf.predict(w, x)), Contains("not finite"));
  }
}

}  // namespace chain_crf_test
