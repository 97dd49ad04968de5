// The OCR letters (folds 1 to 9, Hamming loss, no bias) on one thread, against textbook BCFW and
// dlib, and on two threads against one.
#include <hades/workflow/chain_data.hpp>

#include "solver/dense_bcfw.hpp"
#include "solver/dlib_peer.hpp"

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
double to_a_thousandth(benchmark::UserCounters& counters, double lambda, double optimum) {
  const auto data = read_ocr();
  const Examples<ChainCrf> examples = data.examples;
  const Measure primal = primal_of(data.problem, examples, lambda);
  const double target = 1.001 * optimum;
  const double own =
      race(bcfw_runner(data.problem, examples, {.lambda = lambda}), primal, target, 5, 4);
  record(counters, "textbook",
         race(dense_bcfw_runner(data.problem, examples, lambda), primal, target, 1, 4), own);
  record(counters, "dlib", race(dlib_runner(data.problem, examples, lambda), primal, target, 1, 4),
         own);
  return own;
}

/// Each side runs to its own proof, so hades's stopping checks count.
double to_a_certificate(benchmark::UserCounters& counters) {
  constexpr double lambda = 0.001;
  constexpr double gap = 1e-4;
  const auto data = read_ocr();
  const Result result = Bcfw({.lambda = lambda, .stop = {.gap = 0, .absolute_gap = gap}})
                            .train(data.problem, data.examples);
  require(result.certified && *result.gap() <= gap, "the gap was not reached");
  const Stopwatch clock;
  dlib_runner(data.problem, Examples<ChainCrf>(data.examples), lambda, gap)(0, {});
  record(counters, "dlib", clock.seconds(), result.seconds);
  return result.seconds;
}

/// Runs give the same bits on any number of threads, so equal passes mean an equal primal.
double two_threads(benchmark::UserCounters& counters, const TrainingData<ChainCrf>& data,
                   const BcfwOptions& options) {
  const auto seconds = [&](int threads) {
    return Bcfw(options, Adaptive{}, Threads(threads)).train(data.problem, data.examples).seconds;
  };
  const double own = Spread::of({seconds(2), seconds(2), seconds(2)}).median;
  record(counters, "one_thread", Spread::of({seconds(1), seconds(1), seconds(1)}).median, own);
  return own;
}

const bool registered[] = {
    register_once("ocr/lambda:0.01",
                  [](auto& counters) { return to_a_thousandth(counters, 0.01, 3.971216); }),
    register_once("ocr/lambda:0.001",
                  [](auto& counters) { return to_a_thousandth(counters, 0.001, 2.949656); }),
    register_once("ocr/certified", to_a_certificate),
    register_once("threads/ocr",
                  [](auto& counters) {
                    return two_threads(counters, read_ocr(),
                                       {.lambda = 0.001, .stop = {.gap = 0.001}});
                  }),
    register_once("threads/conll", [](auto& counters) {
      return two_threads(counters, read_chain_data({HADES_DATA_DIR "/conll2000/train.txt"}),
                         {.lambda = 0.003, .stop = {.gap = 0.1}});
    })};

}  // namespace ocr_bench
