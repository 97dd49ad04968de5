// Level schedules and solvers on hierarchical problems. The marks are primals of flat runs.
#include <hades/schedule/parse.hpp>
#include <hades/workflow/segmentation_data.hpp>

#include "signal.hpp"
#include "solver/dlib_peer.hpp"

namespace segmentation_bench {

using namespace hades;
using namespace hades::bench;

constexpr double lambda = 1e-4;

SegmentationData read_images(const std::string& data_set, const SegmentationOptions& options = {}) {
  return read_segmentation_data({HADES_DATA_DIR "/" + data_set + "/train.txt"}, options,
                                {.cache = HADES_BENCH_DIR "/features"}, Threads{});
}

/// The primal of the flat schedule after some passes, and the seconds that those took.
template <StructuredProblem P>
TraceRow flat_mark(const P& problem, Examples<P> examples, BcfwOptions options, double passes) {
  options.stop = {.gap = 0, .max_passes = passes};
  TraceRow mark;
  const auto clock = [&](const Progress& progress) { mark.seconds = progress.seconds; };
  const Result result =
      Bcfw(options, parse_schedule("flat"), Threads(1)).train(problem, examples, clock);
  mark.primal = primal_of(problem, examples, options.lambda)(result.weights);
  return mark;
}

/// Seconds to the primal that textbook flat BCFW has after `passes`.
void against_textbook(double passes, bool with_dlib) {
  const SegmentationData data = read_images("msrc21");
  const Examples<SegmentationCrf> examples = data.examples;
  const BcfwOptions textbook = BcfwOptions{.lambda = lambda}.textbook();
  const TraceRow mark = flat_mark(data.problem, examples, textbook, passes);
  const Measure primal = primal_of(data.problem, examples, lambda);
  const auto seconds = [&](const BcfwOptions& options, int threads) {
    return race(bcfw_runner(data.problem, examples, options, parse_schedule("adaptive"), threads),
                primal, mark.primal, 3, passes / 4);
  };
  const double own = seconds({.lambda = lambda}, 1);
  const std::string job = concatenate("MSRC-21, to the ", passes, "-pass mark");
  print_figure(job, own, "textbook, flat", mark.seconds);
  if (with_dlib) {
    print_figure(job, own, "dlib",
                 race(dlib_runner(data.problem, examples, lambda), primal, mark.primal, 1, 10));
  }
  print_figure(job + ", by textbook steps", seconds(textbook, 1), "textbook, flat", mark.seconds);
  print_figure(job + ", on two threads", seconds({.lambda = lambda}, 2), "one thread", own);
}

/// The default solver with Adaptive and with Flat, to Flat's primal after 30 passes of each seed.
template <StructuredProblem P>
void adaptive_against_flat(std::string_view job, const P& problem, Examples<P> examples) {
  const Measure primal = primal_of(problem, examples, lambda);
  std::vector<double> adaptive;
  std::vector<double> flat;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const TraceRow mark = flat_mark(problem, examples, {.lambda = lambda, .seed = seed}, 30);
    const Runner run =
        bcfw_runner(problem, examples, {.lambda = lambda, .stop = {.max_passes = 120}},
                    parse_schedule("adaptive"));
    const auto run_this_seed = [&](std::uint64_t /*first*/, const Observer& observer) {
      run(seed, observer);
    };
    adaptive.push_back(race(run_this_seed, primal, mark.primal, 1, 10));
    flat.push_back(mark.seconds);
  }
  print_figure(job, Spread::of(adaptive).median, "`Flat`", Spread::of(flat).median);
}

void adaptive_on_images(std::string_view job, const std::string& data_set,
                        const SegmentationOptions& options) {
  const SegmentationData data = read_images(data_set, options);
  adaptive_against_flat<SegmentationCrf>(job, data.problem, data.examples);
}

const bool registered[] = {
    register_once("msrc/passes:2", [] { against_textbook(2, false); }),
    register_once("msrc/passes:30", [] { against_textbook(30, true); }),
    register_once("adaptive/horses",
                  [] { adaptive_on_images("Weizmann horses", "weizmann-horses", {}); }),
    register_once("adaptive/quadtree",
                  [] {
                    adaptive_on_images("MSRC-21, quadtree", "msrc21",
                                       {.features = {.quantizer = "quadtree"}});
                  }),
    register_once(
        "adaptive/unary",
        [] { adaptive_on_images("MSRC-21, unary only", "msrc21", {.unary_only = true}); }),
    register_once("adaptive/signal", [] {
      adaptive_against_flat<tutorial::SignalSegmentation>("The tutorial's signal", {},
                                                          tutorial::make_signals(100, 4000, 1));
    })};

}  // namespace segmentation_bench
