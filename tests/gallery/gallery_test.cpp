// The gallery's problems against brute force, and the decodings that the default solver needs.
#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <hades/check/problem.hpp>
#include <hades/learn/bcfw.hpp>
#include <hades/learn/choose_lambda.hpp>
#include <hades/learn/cutting_plane.hpp>

#include "gallery/box_search.hpp"
#include "gallery/chunked_sentences.hpp"
#include "gallery/f1.hpp"
#include "gallery/horse_boxes.hpp"
#include "support/real_data.hpp"

namespace gallery_test {

using namespace gallery;
using namespace hades;

std::vector<Box> random_boxes(const WordPicture& /*x*/, const Box& /*truth*/) {
  Random random;
  std::vector<Box> boxes;
  while (boxes.size() < 200) {
    const auto line = [&] { return random.below(picture_side + 1); };
    if (const Box box{line(), line(), line(), line()}; box.is_valid()) {
      boxes.push_back(box);
    }
  }
  return boxes;
}

std::vector<Marks> all_marks(const Eigen::MatrixXd& x, const Marks& /*truth*/) {
  std::vector<Marks> all(std::size_t{1} << x.cols());
  for (std::size_t bits = 0; bits < all.size(); ++bits) {
    for (int item = 0; item < x.cols(); ++item) {
      all[bits].push_back(bits >> item & 1);
    }
  }
  return all;
}

/// Of the first `length` tokens.
std::vector<SemiMarkov::Output> all_segmentations(int length, int types) {
  std::vector<SemiMarkov::Output> all(length == 0 ? 1 : 0);
  for (int start = 0; start < length; ++start) {
    for (const SemiMarkov::Output& prefix : all_segmentations(start, types)) {
      for (int type = 0; type < types; ++type) {
        all.emplace_back(prefix).push_back({start, length, type});
      }
    }
  }
  return all;
}

TEST_CASE("the gallery's oracles agree with brute force") {
  const auto pictures = make_box_pictures(1, 1);
  CHECK(check_problem(BoxSearch{}, pictures, random_boxes).summary().starts_with("no faults"));

  const std::vector items{make_marked_items(9, 3, 1), make_marked_items(9, 3, 2)};
  CHECK(check_problem(F1Classifier{3}, items, all_marks).summary().starts_with("no faults"));

  const ChunkedSentences text = make_chunked_sentences(3, 2, 1);
  const auto outputs = [&](const SemiMarkov::Input& x, const SemiMarkov::Output& /*truth*/) {
    return all_segmentations(static_cast<int>(x.size()), text.problem.types);
  };
  CHECK(check_problem(text.problem, text.examples, outputs).summary().starts_with("no faults"));
}

/// The bounds of two runs on one objective must overlap.
void check_agree(const Result& one, const Result& other) {
  CHECK(one.termination == Termination::gap_reached);
  CHECK(one.certified);
  CHECK(*one.dual <= other.primal);
  CHECK(*other.dual <= one.primal);
}

double sweeps_of(const Result& result, std::size_t examples) {
  return static_cast<double>(result.levels.front().calls) / examples;
}

TEST_CASE("levels and a local search each save decodings of the box search") {
  const auto pictures = make_box_pictures(20, 3);
  const Bcfw solver({.lambda = 2e-3});
  const Result plain = solver.train(BoxSearch<GridSearch<1>>{}, pictures);
  const Result with_levels = solver.train(BoxSearch<GridSearch<4>>{}, pictures);
  const Result with_search = solver.train(BoxSearch{}, pictures);
  check_agree(with_levels, plain);
  check_agree(with_search, plain);
  CHECK(sweeps_of(plain, 20) < 13);
  CHECK(sweeps_of(with_levels, 20) < sweeps_of(plain, 20));
  CHECK(sweeps_of(with_search, 20) < sweeps_of(plain, 20) / 2);
  CHECK(with_search.work < plain.work);
}

TEST_CASE("F1 as one example converges at a tiny lambda, and soon again at the next") {
  const std::vector items{make_marked_items(300, 20, 1)};
  const F1Classifier problem{20};
  WorkingSets<F1Classifier> kept;
  const Result result = Bcfw({.lambda = 1e-7}).train(problem, items, kept);
  const Result planes = CuttingPlane({.lambda = 1e-7}).train(problem, items);
  check_agree(result, planes);
  CHECK(result.passes < planes.passes);
  CHECK(result.primal ==
        doctest::Approx(evaluate_primal(problem, items, result.weights, 1e-7).bound));

  const Result afresh = Bcfw({.lambda = 1e-8}).train(problem, items);
  const Result continued = Bcfw({.lambda = 1e-8}).train(problem, items, kept);
  check_agree(continued, afresh);
  CHECK(continued.passes < afresh.passes / 3);
}

TEST_CASE("working sets grow beyond six outputs only within the memory budget") {
  const std::vector items{make_marked_items(300, 20, 1)};
  const auto kept_outputs = [&](double budget) {
    WorkingSets<F1Classifier> kept;
    (void)Bcfw({.lambda = 1e-6, .stop = {.max_passes = 40}, .memory_budget = budget})
        .train(F1Classifier{20}, items, kept);
    return kept.sets.front().entries.size();
  };
  CHECK(kept_outputs(1e9) > 35);
  CHECK(kept_outputs(10'000) > 7);
  CHECK(kept_outputs(10'000) <= 1 + 10'000 / (300 + 20 * sizeof(double)));
  CHECK(kept_outputs(0) <= 7);
}

TEST_CASE("the chunker learns generated sentences") {
  const auto [problem, training] = make_chunked_sentences(100, 6, 1);
  const Result result = Bcfw({.lambda = 0.01}).train(problem, training);
  check_agree(result, CuttingPlane({.lambda = 0.01}).train(problem, training));
  constexpr double tokens_per_sentence = 12;
  const auto test = make_chunked_sentences(100, 6, 2).examples;
  CHECK(mean_loss(problem, test, result.weights) < 0.15 * tokens_per_sentence);
}

REAL_DATA_TEST_CASE("the box search finds horses", "weizmann-horses") {
  const auto training = read_figure_boxes(test::data_path("weizmann-horses/train.txt"), 60);
  const auto validation = read_figure_boxes(test::data_path("weizmann-horses/val.txt"), 32);
  const Result result = Bcfw({.lambda = 1e-3}).train(BoxSearch{}, training);
  CHECK(result.termination == Termination::gap_reached);
  CHECK(mean_loss(BoxSearch{}, validation, result.weights) < 0.4);
}

REAL_DATA_TEST_CASE("the chunker learns CoNLL-2000", "conll2000") {
  const auto [problem, sentences] =
      read_chunked_sentences(test::data_path("conll2000/train.txt"), 600);
  const Result result = Bcfw({.lambda = 0.1}).train(problem, std::span(sentences).first(500));
  CHECK(result.termination == Termination::gap_reached);
  constexpr double tokens_per_sentence = 24;
  CHECK(mean_loss(problem, std::span(sentences).last(100), result.weights) <
        0.1 * tokens_per_sentence);
}

}  // namespace gallery_test
