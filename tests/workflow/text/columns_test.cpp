// What only a whole file of sequences tells, and the lines of its predictions.
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>
#include <hades/workflow/text/probabilities.hpp>

#include "support/scratch_folder.hpp"

namespace text_columns_test {

using namespace hades;
using doctest::Contains;
using test::ScratchFolder;

constexpr std::string_view plain = "to O\nRome B-X\n\nOslo B-X\nand O\nto O\n";
constexpr std::string_view numbered = "1 to O\n2 Rome B-X\n\n1 Oslo B-X\n2 and O\n3 to O\n";

/// As it comes back from its file.
ChainModel trained(std::string_view text, const FormatOptions& input = {"conll"}) {
  const ScratchFolder folder;
  const auto data = read_chain_data({folder.write("data", text)}, {}, {input});
  ChainModel(data, Bcfw{{.lambda = 0.01}}.train(data.problem, data.examples).weights)
      .save(folder / "model");
  return ChainModel::load(folder / "model");
}

/// Checks that each way to predict gives the same lines.
std::string predictions(const ChainModel& model, std::string_view text) {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.write("test", text);
  const std::string labels = model.predict_file(path, {}, Threads{1});
  CHECK((model.predict_file(path, {}, Threads{3}) == labels));
  CHECK((predict_probabilities(model, path, {.max_marginal = true}).labels == labels));
  return labels;
}

/// The label and the attributes of each token, as the model reads them.
std::vector<std::string> tokens(const ChainModel& model, std::string_view text) {
  std::vector<std::string> found;
  model.format().read({std::string(text), "test"}, [&](const AttributeSequence& sequence) {
    for (int position = 0; position < sequence.length(); ++position) {
      found.emplace_back(sequence.label(position));
      for (const auto& attribute : sequence.attributes(position)) {
        found.back().append(" ").append(sequence.name(attribute));
      }
    }
  });
  return found;
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int copy = 0; copy < count; ++copy) {
    all += text;
  }
  return all;
}

TEST_CASE("a running number changes nothing, in training files or in test files") {
  const ChainModel clean = trained(plain);
  for (const std::string_view training :
       {plain,
        numbered,
        {"0 -DOCSTART- O\n\n0 to O\n1 Rome B-X\n\n0 Oslo B-X\n1 and O\n2 to O\n"},
        {"# Part One\n7 to O\n8 Rome B-X\n\n9 Oslo B-X\n10 and O\n11 to O\n"}}) {
    CAPTURE(training);
    const ChainModel model = trained(training);
    CHECK(std::ranges::equal(model.weights(), clean.weights()));
    CHECK(tokens(model, plain) == tokens(clean, plain));
    CHECK(tokens(model, numbered) == tokens(clean, plain));
    CHECK(tokens(model, "1 to\n2 Rome\n3 and\n") == tokens(clean, "to\nRome\nand\n"));
    CHECK(tokens(model, "to\n1990\n") == tokens(clean, "to\n1990\n"));
  }
}

TEST_CASE("numbers that are words or labels are no running number") {
  CHECK(trained("1 A\n2 B\n3 A\n").format().features.reads(0));
  CHECK(trained("17 x A\n4 y B\n5 x A\n1 y B\n").format().features.reads(0));
  CHECK(trained("# # A\n1 CD B\n").format().features.reads(0));
  CHECK(trained("1 a x\n2 b y\n", {"conll", 0}).format().features.reads(1));
  CHECK(tokens(trained(plain), "1 O\n").front().starts_with("O U0:1 "));
}

TEST_CASE("a test file whose missing column is in doubt, or is needed, is refused") {
  const ChainModel model = trained(numbered);
  CHECK_THROWS_WITH(tokens(model, "1990 O\n"), Contains("test: a column is missing"));
  CHECK_THROWS_WITH(tokens(model, "to P O\n"), Contains("3 with no running number, expected 2"));
  const ScratchFolder folder;
  const ChainModel counting = trained(numbered, {"conll", {}, folder.write("rules", "U%x[0,0]")});
  CHECK(tokens(counting, "1 to\n2 me\n") == std::vector<std::string>{" U1", " U2"});
  CHECK_THROWS_WITH(tokens(counting, plain), Contains("the model's template reads one"));
}

TEST_CASE("a model of tab-separated columns takes tokens with spaces, with or without labels") {
  const ChainModel model = trained("to\tO\nRome\tB-X\n");
  CHECK(tokens(model, "San Remo\tB-X\n").front().starts_with("B-X U0:San Remo U1:"));
  CHECK(tokens(model, "# id 1\nSan Remo\nto\n").front().starts_with(" U0:San Remo U1:"));
  CHECK(tokens(model, "to O\nRome B-X\n") == tokens(model, "to\t\tO\nRome\t\tB-X\n"));
  CHECK_THROWS_WITH(tokens(model, "to O\nRome\nto O\n"), Contains("test:2: the number of columns"));
  CHECK_THROWS_WITH(tokens(trained(plain), "to O\nRome\n"), Contains("test:2: the number of"));
}

TEST_CASE("line n of the predictions belongs to line n of the input") {
  CHECK(
      predictions(trained(plain), "\n-DOCSTART- O\n\n\n# id = 1\nto O\n-DOCSTART-\nRome O\n\n\n") ==
      "\nO\n\n\n\nO\nO\nB-X\n\n\n");
  CHECK(predictions(trained(plain), "to\r\nRome") == "O\nB-X\n");
  CHECK(predictions(trained("A\tx\nB\ty\n", {"crfsuite"}), "\n@weight:2\nA\tx\nB\ty\n\n") ==
        "\n\nA\nB\n\n");
  CHECK(predictions(trained("1 qid:1 1:1\n2 qid:2 2:1\n", {"svmhmm"}),
                    "# a\n0 qid:1 1:1\n0 qid:2 2:1\n\n0 qid:3 1:1\n# b\n") == "\n1\n2\n\n1\n\n");
  const std::string rest = "\t_\tX\t_\t_\t_\t_\t_\t_\n";
  CHECK(predictions(trained("1\tde" + rest, {"conllu"}), "# a\n1-2\tdu" + rest + "1\tde" + rest +
                                                             "1.1\te" + rest + "2\tle" + rest +
                                                             "\n") == "\n\nX\n\nX\n\n");
}

TEST_CASE("what one line shows about a long file holds in all its pieces") {
  const ChainModel model = trained("to O\nRome B-X\n\nRome B-X\n");
  constexpr int copies = 3000;
  // Each sentence alone would have three columns, or a comment that is a token.
  const std::string spaced = repeated("-DOCSTART-\n\n# id 1\tpart=a\nRome Rome\tB-X\n\n", copies);
  CHECK((predictions(model, spaced + "to\tO\nRome\tO\n") ==
         repeated("O\n\n\nB-X\n\n", copies) + "O\nB-X\n"));
  const ScratchFolder folder;
  const Paths marked{folder.write("test", repeated("# sym\nRome B-X\n\n", copies) + "to sym\n")};
  CHECK(model.evaluate(marked).labels.total().true_count == 2 * copies + 1);
}

TEST_CASE("the count line of a long libsvm file is no item") {
  const ScratchFolder folder;
  const Paths paths{folder.write("data", "8000 2 2\n" + repeated("0 0:1\n1 1:1\n", 4000))};
  const auto data = read_multiclass_data(paths, {.bias = false});
  CHECK((MulticlassModel(data, {1, 0, 0, 1}).predict_file(paths[0]) == repeated("0\n1\n", 4000)));
}

}  // namespace text_columns_test
