#include <cmath>
#include <functional>
#include <iomanip>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>
#include <hades/workflow/text/warm_start.hpp>
#include <hades/workflow/text_training.hpp>

#include "support/scratch_folder.hpp"

namespace text_scaling_test {

using namespace hades;
using doctest::Approx;

/// Turns a row's value in a column into what the file holds.
using Distortion = std::function<double(int row, int column, double value)>;

double as_it_is(int /*row*/, int /*column*/, double value) {
  return value;
}

double in_other_units(int /*row*/, int column, double value) {
  const std::vector<double> units{1e-7, 1, 4000, 10};
  const std::vector<double> offsets{0, -50, 1e5, 1.7e9};
  return units[column] * value + offsets[column];
}

/// 300 libsvm items. Column k is high for class k, and column 3 says nothing. Class 1 needs all of
/// the first three.
std::string table(const Distortion& distort, int seed) {
  Random random(seed);
  std::string text;
  for (int row = 0; row < 300; ++row) {
    text += concatenate(row % 3);
    for (int column = 0; column < 4; ++column) {
      const double value = random.normal() + (column == row % 3 ? 3 : 0);
      text += concatenate(' ', column, ':', std::setprecision(17), distort(row, column, value));
    }
    text += '\n';
  }
  return text;
}

/// 400 documents over 200 words of weights near 0.1, each followed by `ending(its class)`.
std::string bag(double unit, const std::function<std::string(int)>& ending) {
  Random random(3);
  std::string text;
  for (int row = 0; row < 400; ++row) {
    text += concatenate(row % 2);
    for (int word = 0; word < 200; ++word) {
      if (random.uniform() < 0.1) {
        text += concatenate(' ', word, ':', unit * (0.1 + 0.001 * word) * random.uniform(0.5, 2));
      }
    }
    text += ending(row % 2) + '\n';
  }
  return text;
}

struct Files {
  test::ScratchFolder folder;

  [[nodiscard]] TrainingData<Multiclass> read(const std::string& text,
                                              const ModelOptions& options = {}) const {
    return read_multiclass_data({folder.write("train", text)}, options);
  }

  /// By the manual's recipe, and through the model's file.
  [[nodiscard]] double accuracy(const std::string& training, const std::string& test,
                                const ModelOptions& options = {}) const {
    const auto data = read(training, options);
    const Bcfw solver{{.lambda = default_lambda(data)}};
    MulticlassModel(data, solver.train(data.problem, data.examples).weights).save(folder / "model");
    return MulticlassModel::load(folder / "model").evaluate({folder.write("test", test)}).accuracy;
  }
};

TEST_CASE_FIXTURE(Files, "a table's columns get mean 0 and variance 1, in any unit and offset") {
  const auto plain = read(table(as_it_is, 1));
  const auto distorted = read(table(in_other_units, 1));
  for (int column = 0; column < 4; ++column) {
    double sum = 0;
    double squares = 0;
    for (std::size_t row = 0; row < plain.examples.size(); ++row) {
      const double value = plain.examples[row].input.dense[column];
      CHECK(std::abs(distorted.examples[row].input.dense[column] - value) < 1e-5);
      sum += value;
      squares += value * value;
    }
    CHECK(std::abs(sum / 300) < 1e-6);
    CHECK(squares / 300 == Approx(1));
  }
}

TEST_CASE_FIXTURE(Files, "units, offsets and outliers cost no accuracy") {
  const double plain = accuracy(table(as_it_is, 1), table(as_it_is, 2), {.scale = "none"});
  CHECK(plain > 0.94);
  const std::string test = table(in_other_units, 2);
  CHECK(accuracy(table(in_other_units, 1), test) > plain - 0.01);
  const auto with_outliers = [](int row, int column, double value) {
    return in_other_units(row, column, row % 70 == column ? 1e9 : value);
  };
  CHECK(accuracy(table(with_outliers, 1), test) > plain - 0.02);
}

TEST_CASE_FIXTURE(Files,
                  "flags and a bag of words stay as they are, and so does all without scaling") {
  const std::string words = bag(1, [](int /*label*/) { return " 900:1"; });
  CHECK(read(words).vocabulary.scaling.changes_nothing());
  CHECK(read("1 1:1 2:1\n2 1:0 2:1\n1 3:1\n").vocabulary.scaling.changes_nothing());
  CHECK(read("1 1:4000\n2 1:20\n", {.scale = "none"}).examples[0].input.dense[0] == 4000);
  CHECK_THROWS_AS(static_cast<void>(read(words, {.scale = "max"})), OptionError);
}

TEST_CASE_FIXTURE(Files,
                  "a bag keeps its ratios and stays sparse, beside a column of another unit") {
  const auto with_year = [year = Random()](int label) mutable {
    return concatenate(" 900:", 2000 + 10 * label + year.normal());
  };
  const auto plain = read(bag(1, with_year), {.scale = "none"});
  for (const double unit : {1e-6, 1.0, 1e6}) {
    const auto scaled = read(bag(unit, with_year));
    const std::vector<SparseEntry>& before = plain.examples[0].input.sparse;
    const std::vector<SparseEntry>& after = scaled.examples[0].input.sparse;
    REQUIRE(after.size() == before.size());
    CHECK(after[5].value / after[0].value ==
          Approx(before[5].value / before[0].value).epsilon(1e-4));
    CHECK((after[0].value > 0.02 && after[0].value < 2));
    CHECK(accuracy(bag(unit, with_year), bag(unit, with_year)) > 0.99);
  }
}

TEST_CASE_FIXTURE(Files, "a chain scales a numeric attribute among its indicators") {
  Random random;
  std::string text;
  for (int token = 1; token <= 200; ++token) {
    const int label = random.below(2);
    text += concatenate(label, "\tword", random.below(30), "\tprice:", std::setprecision(12),
                        40'000 + label + 0.1 * random.normal(), token % 5 == 0 ? "\n\n" : "\n");
  }
  const Paths paths{folder.write("train.crfsuite", text)};
  const auto data = read_chain_data(paths);
  const Bcfw solver{{.lambda = default_lambda(data)}};
  const ChainModel model(data, solver.train(data.problem, data.examples).weights);
  CHECK(data.examples[0].input.sparse.entries().size() == 10);
  CHECK(model.evaluate(paths).accuracy == 1);
}

TEST_CASE_FIXTURE(Files, "starting weights give the old scores under another scaling") {
  const auto shifted = [](int /*row*/, int column, double value) { return 5 * value + column; };
  const std::string text = table(shifted, 1);
  for (const char* old_scale : {"auto", "none"}) {
    const auto old_data = read(table(shifted, 2), {.scale = old_scale});
    const MulticlassModel old(old_data, Bcfw{}.train(old_data.problem, old_data.examples).weights);
    const auto items =
        read_test_data<Multiclass>({folder.write("items", text)}, old.vocabulary(), old.format());
    const auto expected = old.problem().scores(old.weights(), items.examples[0].input);
    for (const char* scale : {"auto", "none"}) {
      const auto data = read(text, {.scale = scale});
      const auto scores = data.problem.scores(starting_weights(old, data), data.examples[0].input);
      CHECK((scores.view() - expected.view()).norm() < 1e-5);
    }
  }
}

}  // namespace text_scaling_test
