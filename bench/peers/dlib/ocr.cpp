// The OCR letters (folds 1 to 9, Hamming loss, no bias) on one thread, against textbook BCFW and
// dlib, and on two threads against one.
#include <hades/workflow/text/chain_data.hpp>

#include "peers/dlib/runner.hpp"
#include "peers/textbook/dense_bcfw.hpp"
#include "support/figure.hpp"

namespace ocr_bench {

using namespace hades;
using namespace hades::bench;

TrainingData<ChainCrf> read_ocr() {
  Paths folds;
  for (int fold = 1; fold <= 9; ++fold) {
    folds.emplace_back(concatenate(HADES_DATA_DIR "/ocr/fold", fold, ".dat"));
  }
  return read_chain_data(folds, {.loss = "hamming", .bias = false});
}

/// `optimum` is a lower bound on it.
void to_a_thousandth(double lambda, double optimum) {
  const auto data = read_ocr();
  const Examples<ChainCrf> examples = data.examples;
  const Measure primal = primal_of(data.problem, examples, lambda);
  const double target = 1.001 * optimum;
  const double own = median_seconds_to(bcfw_runner(data.problem, examples, {.lambda = lambda}),
                                       primal, target, 5, 4);
  const std::string job = concatenate("OCR, λ = ", lambda, ", to 0.1% of the optimum");
  print_figure(
      job, own, "textbook BCFW",
      median_seconds_to(dense_bcfw_runner(data.problem, examples, lambda), primal, target, 1, 4));
  print_figure(
      job, own, "dlib",
      median_seconds_to(dlib_runner(data.problem, examples, lambda), primal, target, 1, 4));
}

/// Each side runs to its own proof, so hades's stopping checks count.
void to_a_certificate() {
  constexpr double lambda = 0.001;
  constexpr double gap = 1e-4;
  const auto data = read_ocr();
  const Result result = Bcfw({.lambda = lambda, .stop = {.gap = 0, .absolute_gap = gap}})
                            .train(data.problem, data.examples);
  require(result.certified && *result.gap() <= gap, "the gap was not reached");
  const detail::Stopwatch clock;
  dlib_runner(data.problem, Examples<ChainCrf>(data.examples), lambda, gap)(0, {});
  print_figure("OCR, λ = 0.001, to a certified gap of 1e-4", result.seconds, "dlib",
               clock.seconds());
}

/// Runs give the same bits on any number of threads, so equal passes mean an equal primal.
void two_threads(std::string_view job, const TrainingData<ChainCrf>& data,
                 const BcfwOptions& options) {
  const auto seconds = [&](int threads) {
    return Bcfw(options, Adaptive{}, Threads(threads)).train(data.problem, data.examples).seconds;
  };
  const double own = Spread::of({seconds(2), seconds(2), seconds(2)}).median;
  print_figure(job, own, "one thread", Spread::of({seconds(1), seconds(1), seconds(1)}).median);
}

const bool registered[] = {
    register_once("ocr/lambda:0.01", [] { to_a_thousandth(0.01, 3.971216); }),
    register_once("ocr/lambda:0.001", [] { to_a_thousandth(0.001, 2.949656); }),
    register_once("ocr/certified", to_a_certificate),
    register_once("threads/ocr",
                  [] {
                    two_threads("OCR on two threads", read_ocr(),
                                {.lambda = 0.001, .stop = {.gap = 0.001}});
                  }),
    register_once("threads/conll", [] {
      two_threads("CoNLL-2000 on two threads",
                  read_chain_data({HADES_DATA_DIR "/conll2000/train.txt"}),
                  {.lambda = 0.003, .stop = {.gap = 0.1}});
    })};

}  // namespace ocr_bench
