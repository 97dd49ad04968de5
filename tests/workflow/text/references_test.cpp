// Known results on Taskar's OCR letters and on CoNLL-2000 chunking.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <string>
#include <string_view>
#include <vector>

#include <hades/learn/bcfw.hpp>
#include <hades/learn/lbfgs.hpp>
#include <hades/workflow/text_training.hpp>

#include "support/real_data.hpp"
#include "support/scratch_folder.hpp"

namespace text_references_test {

using namespace hades;
using test::data_path;

Paths ocr_folds(int first) {
  Paths paths;
  for (int fold = first; fold < 10; ++fold) {
    paths.push_back(data_path(concatenate("ocr/fold", fold, ".dat")));
  }
  return paths;
}

/// The optimum lies in [low, high] by other solvers' certificates, and in [dual, primal] by ours.
void check_optimum(const ModelOptions& options, double lambda, double low, double high,
                   double letter_error) {
  const auto data = read_chain_data(ocr_folds(1), options);
  CHECK(data.problem.dimension() == (options.bias ? 4082 : 4004));
  const Stopping stop{.gap = 0, .absolute_gap = (high - low) / 2, .max_passes = 1e4};
  const Result result = Bcfw{{.lambda = lambda, .stop = stop}}.train(data.problem, data.examples);
  const double error = 1 - ChainModel(data, result.weights).evaluate({ocr_folds(0)[0]}).accuracy;
  MESSAGE(concatenate(std::setprecision(8), "dual ", *result.dual, ", primal ", result.primal,
                      ", passes ", result.passes, ", letter error ", error));
  CHECK(result.certified);
  CHECK(result.termination == Termination::gap_reached);
  CHECK(std::max(low, *result.dual) <= std::min(high, result.primal));
  CHECK(std::abs(error - letter_error) < 0.002);
}

REAL_DATA_TEST_CASE("the three OCR optima", "ocr") {
  check_optimum({.bias = false}, 0.01, 3.971216, 3.971252, 0.166);
  check_optimum({.bias = false}, 0.001, 2.949656, 2.949751, 0.1365);
  check_optimum({.loss = "normalized"}, 0.01, 0.381068, 0.381126, 0.124);
}

REAL_DATA_TEST_CASE("the OCR likelihood optimum", "ocr") {
  const auto data = read_chain_data(ocr_folds(1), {.bias = false});
  const Lbfgs solver({.lambda = 2.0 / 6251, .stop = {.gap = 1e-8}}, Threads());
  const Result result = solver.train(data.problem, data.examples);
  const double error = 1 - ChainModel(data, result.weights).evaluate({ocr_folds(0)[0]}).accuracy;
  CHECK(result.certified);
  CHECK(result.termination == Termination::gap_reached);
  CHECK(std::abs(6251 * result.primal - 19946.8041) < 1e-3);
  CHECK(std::abs(error - 0.1382) < 3e-4);
}

REAL_DATA_TEST_CASE("dissolve-struct's regression tables", "ocr") {
  const auto data = read_chain_data(ocr_folds(0), {.loss = "normalized"});
  std::vector<ExampleOf<ChainCrf>> words;
  std::ifstream qids(data_path("ocr/dissolve312_qids.txt"));
  for (int qid = 0; qids >> qid;) {
    words.push_back(data.examples.at(qid - 1));
  }
  REQUIRE(words.size() == 312);

  for (const bool averaged : {false, true}) {
    TextReader table(
        data_path(concatenate("ocr/dissolve-bcfw-base", averaged ? "-wavg" : "", ".csv")));
    table.next_line();
    for (const double passes : {1, 2, 3}) {
      std::vector<double> row;  // round, time, iter, primal, dual, ...
      detail::for_each_field(table.next_line().value(), ',', [&](std::string_view field) {
        row.push_back(table.number<double>(field, "a field"));
      });
      const BcfwOptions options{.lambda = 0.01,
                                .stop = {.gap = 0, .max_passes = passes},
                                .sampling = Sampling::fixed,
                                .averaging = averaged ? Averaging::weighted : Averaging::none};
      const Result result = Bcfw{options.textbook()}.train(data.problem, words);
      CHECK(std::abs(result.primal - row[3]) <= 5e-7);
      if (!averaged) {
        CHECK(std::abs(*result.dual - row[4]) <= 5e-7);
      }
    }
  }
}

REAL_DATA_TEST_CASE("CoNLL-2000 chunking with the defaults", "conll2000") {
  const auto data = read_chain_data({data_path("conll2000/train.txt")});
  const Bcfw solver{{.lambda = default_lambda(data), .stop = {.gap = detail::default_text_gap}}};
  const ChainModel model(data, solver.train(data.problem, data.examples).weights);
  const Tally chunks = model.evaluate({data_path("conll2000/test.txt")}).chunks->total();
  MESSAGE("chunk F1 ", chunks.f1());
  CHECK(chunks.true_count == 23852);
  CHECK(chunks.f1() >= 0.936);
}

/// The attributes of CRFsuite's chunking example, in its file format.
std::string crfsuite_token(const Sentence& sentence, int position) {
  std::string line(sentence.cell(position, 2));
  const auto add_window = [&](int column, int first, int count) {
    if (position + first >= 0 && position + first + count <= sentence.length()) {
      line += '\t' + std::to_string(column) + ',' + std::to_string(first);
      for (int offset = first; offset < first + count; ++offset) {
        line += ' ';
        for (const char byte : sentence.cell(position + offset, column)) {
          line.append(byte == ':' || byte == '\\' ? 1 : 0, '\\').push_back(byte);
        }
      }
    }
  };
  for (int first = -2; first <= 2; ++first) {
    add_window(0, first, 1);
    for (int count = 1; count <= std::min(3, 3 - first); ++count) {
      add_window(1, first, count);
    }
  }
  add_window(0, -1, 2);
  add_window(0, 0, 2);
  return line + (position == 0 ? "\tfirst" : "") +
         (position + 1 == sentence.length() ? "\tlast\n\n" : "\n");
}

REAL_DATA_TEST_CASE("CRFsuite's attributes give CRFsuite's number of weights", "conll2000") {
  std::string text;
  read_conll(TextReader(data_path("conll2000/train.txt")), [&](const Sentence& sentence) {
    for (int position = 0; position < sentence.length(); ++position) {
      text += crfsuite_token(sentence, position);
    }
  });
  const test::ScratchFolder folder;
  const auto data = read_chain_data({folder.write("train.crfsuite", text)}, {.bias = false});
  CHECK(data.problem.dimension() == 452'755);
}

}  // namespace text_references_test
