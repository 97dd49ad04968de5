// Trains the gallery's problems with default options, on generated data or on yours.
//
// usage: gallery [LIST_OF_MASKED_PHOTOGRAPHS CONLL_2000_FILE]
#include <exception>
#include <iostream>
#include <string_view>
#include <vector>

#include <hades/exec/threads.hpp>
#include <hades/learn/choose_lambda.hpp>

#include "gallery/box_search.hpp"
#include "gallery/chunked_sentences.hpp"
#include "gallery/f1.hpp"
#include "gallery/horse_boxes.hpp"

namespace {

/// Trains on the first half of the examples, and tests on the second.
template <hades::Predictor Problem>
void show(std::string_view name, const Problem& problem, hades::Examples<Problem> examples,
          double lambda) {
  const auto training = examples.first(examples.size() / 2);
  const auto test = examples.subspan(training.size());
  const hades::Bcfw solver{{.lambda = lambda}, hades::Adaptive{}, hades::Threads{}};
  const hades::Result result = solver.train(problem, training);
  std::cout << name << ": " << name_of(result.termination) << " after "
            << 1.0 * result.levels.front().calls / training.size()
            << " fine decodings an example, test loss " << mean_loss(problem, test, result.weights)
            << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  using namespace gallery;
  hades::require(count == 1 || count == 3,
                 "expected a list of photographs and a CoNLL file, or neither");
  const bool has_files = count == 3;

  const auto pictures = has_files ? read_figure_boxes(arguments[1], 60) : make_box_pictures(60, 1);
  show("boxes on one level", BoxSearch<GridSearch<1>>{}, pictures, 2e-3);
  show("boxes on four levels", BoxSearch<GridSearch<4>>{}, pictures, 2e-3);
  show("boxes with a local search", BoxSearch<ClimbingSearch>{}, pictures, 2e-3);

  const std::vector items{make_marked_items(1000, 50, 1), make_marked_items(1000, 50, 2)};
  show("F1 as one example", F1Classifier{50}, items, 1e-6);

  const auto [chunker, sentences] =
      has_files ? read_chunked_sentences(arguments[2], 1000) : make_chunked_sentences(200, 6, 1);
  show("semi-Markov chunks", chunker, sentences, 0.05);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
