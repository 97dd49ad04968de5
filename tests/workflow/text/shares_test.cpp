#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/workflow/text_training.hpp>

#include "support/scratch_folder.hpp"
#include "support/thread_ranks.hpp"

namespace text_shares_test {

using namespace hades;

/// Seven examples, each of `tokens` lines of "LABEL[,LABEL] [qid:N] INDEX:VALUE ...".
std::string random_lines(int tokens, int labels_each, char separator, int attributes) {
  Random random(attributes);
  std::string text;
  for (int line = 0; line < 7 * tokens; ++line) {
    for (int label = 0; label < labels_each; ++label) {
      text += concatenate(label > 0 ? "," : "", random.below(6));
    }
    text += separator == ' ' ? concatenate(" qid:", line / tokens) : "";
    for (int entry = 0; entry < 3; ++entry) {
      text += concatenate(separator, random.below(attributes), ':', random.normal());
    }
    text += (line + 1) % tokens == 0 ? "\n\n" : "\n";
  }
  return text;
}

/// All that a model file or a learner can see of the problem and of one example.
template <detail::TextProblem P>
Json described(const TrainingData<P>& data, int position) {
  const auto& [x, truth, weight] = data.examples.at(position);
  std::vector<double> w(data.problem.dimension());
  Random random;
  std::ranges::generate(w, [&] { return random.normal(); });
  const auto y = data.problem.predict(w, x);
  return {detail::TextTask<P>::save(data.problem),
          detail::save_names(data.vocabulary.labels),
          detail::save_names(data.vocabulary.attributes),
          data.vocabulary.dense,
          data.error_cost,
          truth,
          y,
          data.problem.loss(truth, y)};
}

void check_shares(auto&& read) {
  const auto whole = read(Group{});
  const double lambda = default_lambda(whole);
  for (const int ranks : {2, 3, 8}) {
    test::on_ranks(ranks, [&](const Group& group) {
      const auto part = read(group);
      CHECK(default_lambda(part) == lambda);
      CHECK(part.problem.dimension() == whole.problem.dimension());
      CHECK(std::ssize(part.examples) == group.share().size(7));
      for (int position = 0; position < std::ssize(part.examples); ++position) {
        CHECK((described(part, position) == described(whole, group.share().number(position))));
      }
    });
  }
}

TEST_CASE("each rank holds its share of the examples, and the problem of a single process") {
  const test::ScratchFolder folder;
  const ModelOptions balanced{.loss = "balanced"};
  for (const int attributes : {4, 40}) {
    const Paths seen_pairs{folder.write("a.crfsuite", random_lines(4, 1, '\t', attributes))};
    const Paths all_pairs{folder.write("a.dat", random_lines(4, 1, ' ', attributes))};
    const Paths items{folder.write("items", random_lines(1, 1, ' ', attributes))};
    const Paths sets{folder.write("sets", random_lines(1, 3, ' ', attributes))};
    for (const Paths& paths : {seen_pairs, all_pairs}) {
      for (const ModelOptions& options : {balanced, ModelOptions{.loss = "normalized"}}) {
        check_shares(
            [&](const Group& group) { return read_chain_data(paths, options, {}, group); });
      }
    }
    check_shares(
        [&](const Group& group) { return read_multiclass_data(items, balanced, {}, group); });
    check_shares([&](const Group& group) {
      return read_multilabel_data(sets, balanced, LabelPairs::tree, group);
    });
  }
}

}  // namespace text_shares_test
