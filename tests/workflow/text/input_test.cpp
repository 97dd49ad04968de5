#include <map>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include <hades/workflow/text/probabilities.hpp>

#include "support/comma_locale.hpp"
#include "support/scratch_folder.hpp"

namespace text_input_test {

using namespace hades;
using doctest::Contains;
using test::ScratchFolder;

const std::filesystem::path fixtures = HADES_SOURCE_DIR "/tests/fixtures/models";

TEST_CASE("text models of the first release open, and predict what they did") {
  for (const auto& [name, input] :
       std::map<std::string, std::string>{{"conll", "conll"},
                                          {"template", "conll"},
                                          {"conllu", "conllu"},
                                          {"crfsuite", "crfsuite"},
                                          {"svmhmm", "dat"},
                                          {"chain-likelihood", "crfsuite"},
                                          {"multiclass", "classes"},
                                          {"multiclass-likelihood", "classes"},
                                          {"multilabel", "sets"},
                                          {"multilabel-pairs", "sets"}}) {
    const std::filesystem::path data = fixtures / ("input." + input);
    const std::string labels = read_file(fixtures / (name + ".labels"));
    with_text_model(Container(fixtures / (name + ".model")),
                    [&](const auto& model) { CHECK(model.predict_file(data) == labels); });
  }
  const auto starts_with = [](const TextPredictions& text, std::string_view digits) {
    return text.probabilities.starts_with(concatenate("{\"probability\":", digits));
  };
  CHECK(starts_with(predict_probabilities(ChainModel::load(fixtures / "chain-likelihood.model"),
                                          fixtures / "input.crfsuite"),
                    "0.704"));
  CHECK(starts_with(
      predict_probabilities(MulticlassModel::load(fixtures / "multiclass-likelihood.model"),
                            fixtures / "input.classes"),
      "0.995"));
}

TEST_CASE("a long file is answered in order on any threads, and its faults keep their lines") {
  const ScratchFolder folder;
  for (const auto& [name, extension] : {std::pair("conll", ".conll"), {"svmhmm", ".dat"}}) {
    const auto model = ChainModel::load(fixtures / concatenate(name, ".model"));
    const std::filesystem::path small = fixtures / concatenate("input", extension);
    const std::string data = read_file(small);
    const std::string labels = model.predict_file(small);
    std::string text = data;
    std::string expected = labels;
    while (text.size() < 300'000) {
      text += '\n' + data;
      expected += '\n' + labels;
    }
    for (const Threads& threads : {Threads{1}, Threads{3}}) {
      const std::filesystem::path large = folder.write("large", text);
      CHECK((model.predict_file(large, {}, threads) == expected));
      CHECK(model.evaluate({large}, {}, threads).exact_match ==
            model.evaluate({small}).exact_match);
      const std::string place = concatenate("large:", std::ranges::count(text, '\n') + 1, ':');
      CHECK_THROWS_WITH((void)model.predict_file(folder.write("large", text + "x\n"), {}, threads),
                        Contains(place.c_str()));
    }
  }
}

TEST_CASE("a host's locale changes no number that is read or written") {
  const ScratchFolder folder;
  const Paths data{folder.write("data", "1234.5 1000:0.25\n-2.5e3 7:1.5 1000:1\n")};
  const auto written = [&] {
    const auto items = read_multiclass_data(data);
    MulticlassModel(items, {0.5, -1, 2.25, 0, 1, 0.125}).save(folder / "model");
    const auto text = predict_probabilities(MulticlassModel::load(folder / "model"), data.front());
    return folder.read("model") + text.labels + text.probabilities;
  };
  const std::string expected = written();
  const test::CommaLocale german;
  CHECK((written() == expected));
  CHECK_THROWS_WITH((void)read_multiclass_data({folder.write("data", "1 1:0,5")}),
                    Contains("write a decimal point, not a comma"));
}

TEST_CASE("a file in another format than its name says is not trained on in silence") {
  const ScratchFolder folder;
  for (const auto& [input, format] : {std::pair("input.dat", "like svmhmm"),
                                      {"input.conllu", "like conllu"},
                                      {"input.crfsuite", "like crfsuite"}}) {
    const Paths renamed{folder.write("data.txt", read_file(fixtures / input))};
    CHECK_THROWS_WITH((void)read_chain_data(renamed), Contains(format));
    CHECK(read_chain_data(renamed, {}, {{.format = "conll"}}).format.name == "conll");
  }
  CHECK(detail::format_of_extension("train.CRFsuite.txt") == "crfsuite");
  CHECK_THROWS_WITH((void)read_multilabel_data({folder.write("table.csv", "1,0.5,3\n0,1.5,2\n")}),
                    Contains("no example has a feature"));
}

}  // namespace text_input_test
