#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>
#include <hades/workflow/text_training.hpp>

#include "support/scratch_folder.hpp"

namespace text_model_test {

using namespace hades;
using doctest::Approx;
using doctest::Contains;
using test::ScratchFolder;

constexpr const char* chunked =
    "The D B-NP\ncat N I-NP\nsat V B-VP\n. . O\n\nDogs N B-NP\nbark V B-VP\n\nStop V B-VP\n";

ChainModel trained(const TrainingData<ChainCrf>& data) {
  return {data, Bcfw{{.lambda = 0.01}}.train(data.problem, data.examples).weights};
}

template <detail::TextProblem P>
TextModel<P> saved_and_loaded(const TextModel<P>& model, const ScratchFolder& folder) {
  model.save(folder / "model");
  return TextModel<P>::load(folder / "model");
}

std::vector<detail::Chunk> chunks_of(std::string_view tags) {
  Dictionary labels;
  std::vector<int> numbers;
  while (!tags.empty()) {
    numbers.push_back(labels.add(detail::take_token(tags)));
  }
  return detail::ChunkScheme(labels).chunks(numbers);
}

TEST_CASE("chunks follow conlleval's rules") {
  using Chunks = std::vector<detail::Chunk>;
  CHECK(chunks_of("B-A I-A B-A O I-A I-B") == Chunks{{0, 1, 0}, {2, 2, 0}, {4, 4, 0}, {5, 5, 1}});
  CHECK(chunks_of("S-A I-A E-A E-A B-A S-A") ==
        Chunks{{0, 0, 0}, {1, 2, 0}, {3, 3, 0}, {4, 4, 0}, {5, 5, 0}});
  CHECK(chunks_of("B I O B-A-1 L-A-1 I-A-2") == Chunks{{0, 1, 0}, {3, 4, 1}, {5, 5, 2}});
  CHECK(detail::ChunkScheme::fits({"O", "I-PER"}));
  CHECK(!detail::ChunkScheme::fits({"B", "I", "O", "NOUN"}));
  CHECK(!detail::ChunkScheme::fits({"S", "L"}));
}

TEST_CASE("each spelling of chunk tags gives the same chunks") {
  for (const char* tags : {"B-A M-A E-A S-A O S-Z", "B_A I_A L_A U_A O U_Z",
                           "b-A m-A e-A w-A o w-Z", "A-B A-I A-I A-B O Z_B"}) {
    CAPTURE(tags);
    CHECK(chunks_of(tags) == std::vector<detail::Chunk>{{0, 2, 0}, {3, 3, 0}, {5, 5, 1}});
  }
  CHECK(detail::ChunkScheme::fits({"B", "M", "E", "S"}));
  CHECK(detail::ChunkScheme::fits({"O", "S-PER"}));
  CHECK(!detail::ChunkScheme::fits({"S", "M", "L"}));
  CHECK(!detail::ChunkScheme::misfit({"A", "B", "C", "D", "I"}));
}

TEST_CASE("an evaluation names the label that stands in the way of chunk scores") {
  const ScratchFolder folder;
  const auto scores_of = [&](std::string_view text) {
    const Paths paths{folder.write("a.txt", text)};
    return trained(read_chain_data(paths)).evaluate(paths);
  };
  const Evaluation fitting = scores_of("a B_X\nb M_X\nc E_X\nd O\n");
  CHECK(fitting.chunks.value().total().f1() == 1);
  CHECK(fitting.note.empty());
  const Evaluation mixed = scores_of("a B-X\nb I-X\nc OUT\n");
  CHECK(!mixed.chunks);
  CHECK(mixed.note.starts_with("there is no chunk F1, because the label 'OUT'"));
  CHECK(scores_of("a NOUN\nb VERB\n").note.empty());
}

TEST_CASE("a huge value at one token leaves the others their labels") {
  const ScratchFolder folder;
  const ChainModel model = trained(read_chain_data({folder.write("a.crfsuite", "A\tx\nB\ty\n")}));
  CHECK(model.predict_file(folder.write("b.crfsuite", "\tx:3e30\n\ty\n")) == "A\nB\n");
}

TEST_CASE("a column model survives its file and tags text with or without labels") {
  const ScratchFolder folder;
  const ChainModel model =
      saved_and_loaded(trained(read_chain_data({folder.write("a.txt", chunked)})), folder);
  CHECK(model.predict_file(folder / "a.txt") == "B-NP\nI-NP\nB-VP\nO\n\nB-NP\nB-VP\n\nB-VP\n");
  CHECK(model.predict_file(folder.write("b.txt", "Cats N\nsleep V\n")) == "B-NP\nB-VP\n");
  CHECK_THROWS_WITH((void)model.evaluate({folder / "b.txt"}),
                    Contains("b.txt:1: the label is missing"));
  CHECK_THROWS_WITH((void)model.predict_file(folder.write("c.txt", "\nCats\n")),
                    Contains("c.txt:2: the number of columns is 1, expected 3, or 2"));
  CHECK_THROWS_WITH((void)model.predict_file(folder.write("d.txt", "\n")), Contains("no examples"));
  CHECK_THROWS_WITH((void)model.predict_file(folder.write("e.crfsuite", "A\tb\tc\n")),
                    Contains("the extension says crfsuite, but the model reads conll"));

  const Evaluation scores = model.evaluate(
      {folder.write("f.txt", "The D B-NP\ncat N I-NP\nsat V B-VP\n. . I-LST\n\nStop V I-VP\n")});
  CHECK(scores.accuracy == Approx(0.6));
  CHECK(scores.class_average_accuracy() == Approx(0.6));
  CHECK(scores.chunks->total().precision() == 1);
  CHECK(scores.chunks->total().recall() == 0.75);
}

TEST_CASE("the label column and the template can be chosen") {
  const ScratchFolder folder;
  const FormatOptions input{"conll", 1, folder.write("template", "U:%x[0,2]\n")};
  const auto data = read_chain_data({folder.write("a.tsv", chunked)}, {}, {input, true});
  CHECK(data.vocabulary.attributes.size() == 4);
  CHECK(data.problem.dimension() == 4 * (4 + 3 + 4));
  const ChainModel model = saved_and_loaded(trained(data), folder);
  CHECK(model.predict_file(folder.write("b", "x B-VP\n")) == "V\n");
  CHECK_THROWS_AS((void)read_chain_data({folder / "a.tsv"}), OptionError);
  CHECK_THROWS_AS((void)read_chain_data({folder / "a.tsv"}, {}, {{"conll", 3}}), OptionError);
  CHECK_THROWS_WITH((void)read_chain_data({folder.write("c.txt", "word\n")}),
                    Contains("c.txt:1: there is one column"));
}

TEST_CASE("CoNLL-U's other annotations never reach the model") {
  const ScratchFolder folder;
  const auto data =
      read_chain_data({folder.write("a.conllu", "1\tgo\tleak\tVERB\tleak\tleak\t0\tleak\t_\t_\n")});
  CHECK(data.vocabulary.labels.name(0) == "VERB");
  for (int number = 0; number < data.vocabulary.attributes.size(); ++number) {
    CHECK(data.vocabulary.attributes.name(number).find("leak") == std::string_view::npos);
  }
  CHECK_THROWS_WITH(
      (void)read_chain_data({folder.write("b.conllu", "1\tgo\t_\t_\t_\t_\t_\t_\t_\t_\n")}),
      Contains("b.conllu:1: the label is missing"));
}

TEST_CASE("repeated attributes add, and negating a feature negates only its weights") {
  const ScratchFolder folder;
  const auto weights_for = [&](std::string_view text) -> Eigen::VectorXd {
    return trained(read_chain_data({folder.write("a.crfsuite", text)}, {.bias = false})).weights();
  };
  const Eigen::VectorXd plain = weights_for("A\tx:2\n\nB\ty\tx\n");
  REQUIRE(plain.size() == 3);
  CHECK(plain.norm() > 0.1);
  CHECK(weights_for("A\tx\tx\n\nB\ty\tx\n").isApprox(plain));
  CHECK(weights_for("A\tx:-2\n\nB\ty\tx:-1\n")
            .isApprox(plain.cwiseProduct(Eigen::Vector3d(-1, -1, 1))));
}

TEST_CASE("tagging from names agrees with predicting from numbered features") {
  const ScratchFolder folder;
  Random random(1);
  const auto random_text = [&](int labels, int attributes) {
    std::string text;
    for (int token = 0; token < 400; ++token) {
      text += concatenate(random.below(labels), "\ta", random.below(attributes), ':',
                          random.normal(), "\tb", random.below(5), token % 7 == 0 ? "\n\n" : "\n");
    }
    return text;
  };
  for (const int labels : {3, 40, 70}) {
    const auto data = read_chain_data({folder.write("a.crfsuite", random_text(labels, 150))});
    std::vector<double> w(data.problem.dimension());
    std::ranges::generate(w, [&] { return random.normal(); });
    const ChainModel model(data, w);
    read_crfsuite(TextReader(random_text(labels, 200), "test"), [&](const auto& sentence) {
      LabelMask allowed(sentence.length(), data.problem.labels(), 1);
      allowed.view().col(1).setZero();
      CHECK(model.predict(sentence, allowed) ==
            data.problem.predict(w, model.encode(sentence), allowed));
    });
    CHECK(model.predict({}).empty());
  }
}

TEST_CASE("an SVMhmm file starts a sequence, and placeholders are no truth") {
  const ScratchFolder folder;
  const auto data = read_chain_data(
      {folder.write("a.dat", "10 qid:1 0:1\n"), folder.write("b.dat", "9 qid:1 5:1\n")});
  CHECK(data.examples.size() == 2);
  CHECK(data.vocabulary.labels.name(0) == "9");
  const ChainModel model = trained(data);
  const auto test = folder.write("c.dat", "0 qid:1 5:1 77:1\n0 qid:2 0:1\n");
  CHECK(model.predict_file(test) == "9\n10\n");
  CHECK_THROWS_WITH((void)model.evaluate({test}),
                    Contains("c.dat:1: the label is the placeholder"));
  CHECK_THROWS_WITH((void)read_chain_data({folder / "a.dat", folder.write("d.dat", "# x\n")}),
                    Contains("d.dat: there are no examples"));
}

TEST_CASE("multiclass data: odd labels, huge indices, weights and costs") {
  const ScratchFolder folder;
  const Paths paths{folder.write("a", "7 4000000000:1\n-1 cost:3 0:1\n+7 1:1\n7.0 2:1\n")};
  const auto data = read_multiclass_data(paths, {.loss = "balanced", .class_weights = {{"+7", 3}}},
                                         folder.write("costs", "7 -1\n-1 5 0\n7 0 1\n"));
  CHECK(data.problem.dimension() == 2 * 5);
  CHECK(data.examples[1].weight == 3);
  CHECK(data.problem.loss(0, 1) == Approx(2 * 5));
  CHECK(data.problem.loss(1, 0) == Approx(4.0 / 6 * 3));

  const MulticlassModel model =
      saved_and_loaded(MulticlassModel(data, {0, 1, 1, 0, 0, 0, 0, 0, 0, 0}), folder);
  const auto test = folder.write("b", "7 4000000000:1 8:1\n3 0:1\n");
  CHECK(model.predict_file(test) == "7\n-1\n");
  CHECK(model.evaluate({test}).accuracy == 0.5);

  for (const char* bad :
       {"7 -1\n7 0 1\n", "7 8\n", "7 -1\n7 1 1\n", "7 -1\n7 0\n", "7 7\n", "7 -1\n7 0 1 1\n"}) {
    CHECK_THROWS_WITH((void)read_multiclass_data(paths, {}, folder.write("costs", bad)),
                      Contains("costs:"));
  }
  CHECK_THROWS_AS((void)read_multiclass_data(paths, {.class_weights = {{"8", 1}}}), OptionError);
  CHECK_THROWS_WITH((void)read_multiclass_data({folder.write("c", "1 1:1\n1,2 1:1")}),
                    Contains("c:2: the label is '1,2', expected one class"));
  CHECK_THROWS_WITH((void)read_multiclass_data({folder.write("c", "1:1")}),
                    Contains("c:1: the label is missing"));
}

TEST_CASE("multilabel data: empty sets, pairs and scores") {
  const ScratchFolder folder;
  const Paths paths{folder.write("a", "5,2,5 1:1\n 1:-1\n2 1:2\n 1:-2\n")};
  const auto data = read_multilabel_data(paths, {.loss = "balanced"}, LabelPairs::all);
  CHECK(data.vocabulary.dense);
  CHECK(data.examples[0].truth == std::vector{0, 1});
  CHECK(data.problem.loss({1}, {}) == Approx(2));
  CHECK(data.problem.loss({}, {1}) == Approx(4.0 / 6));

  const MultilabelModel model = saved_and_loaded(MultilabelModel(data, {1, 0, 0, -1, 1.5}), folder);
  CHECK(model.predict_file(paths[0]) == "2,5\n\n2,5\n\n");
  const Evaluation scores = model.evaluate(paths);
  CHECK(scores.accuracy == 7.0 / 8);
  CHECK(scores.exact_match == 0.75);
  CHECK(scores.labels.total().f1() == Approx(6.0 / 7));
  CHECK_THROWS_WITH((void)read_multilabel_data({folder.write("b", " 1:1\n")}),
                    Contains("no example has a label"));
}

TEST_CASE("the default lambda follows the size and the scale of the data") {
  const ScratchFolder folder;
  const auto lambda_of = [&](std::string_view text, const char* loss) {
    return default_lambda(
        read_chain_data({folder.write("a.dat", text)}, {.loss = loss, .scale = "none"}));
  };
  const double base = lambda_of("1 qid:1 1:1\n2 qid:1 2:-1\n", "hamming");
  CHECK(base == Approx(1.0 / 3));
  CHECK(lambda_of("1 qid:1 1:10\n2 qid:1 2:10\n", "hamming") == Approx(100 * base));
  CHECK(lambda_of("1 qid:1 1:1\n2 qid:2 2:1\n", "hamming") == Approx(base / 2));
  CHECK(lambda_of("1 qid:1 1:1\n2 qid:1 2:1\n", "normalized") == Approx(2 * base));
  CHECK(lambda_of("1 qid:1\n", "hamming") > 0);
}

TEST_CASE("a model file whose parts do not fit together is refused") {
  const ScratchFolder folder;
  trained(read_chain_data({folder.write("a.txt", chunked)})).save(folder / "model");
  const Json good =
      Container(folder / "model").read("chain", [](const Json& body) { return body; });
  const std::vector<std::pair<const char*, Json>> damage{
      {"/weights", pack(std::vector<double>(3))},
      {"/labels", pack(std::string("A\0A\0", 4))},
      {"/labels", pack(std::string("A\0", 2))},
      {"/attributes", pack(std::string("cut"))},
      {"/dense", true},
      {"/format/name", "libsvm"},
      {"/format/columns", 1},
      {"/format/first_column", "other"},
      {"/format/columns", 1e300},
      {"/format/columns", (1L << 32) + 3},
      {"/format/template", pack(std::string("U%x[0,7]"))},
      {"/problem/transition_features", -1},
      {"/problem/label_pairs/starts", pack(std::vector{0, 9, 0, 0, 0})},
      {"/problem/emission_pairs", "text"}};
  for (const auto& [place, value] : damage) {
    Json body = good;
    body[Json::json_pointer(place)] = value;
    write_container(folder / "model", body);
    CHECK_THROWS_WITH(ChainModel::load(folder / "model"), Contains("model: damaged: "));
  }
  CHECK_THROWS_WITH(MulticlassModel::load(folder / "model"), Contains("its kind is 'chain'"));
}

}  // namespace text_model_test
