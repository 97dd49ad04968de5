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
  const auto cache = std::filesystem::temp_directory_path() / "hades-bench-features";
  return read_segmentation_data({HADES_DATA_DIR "/" + data_set + "/train.txt"}, options,
                                {.cache = cache}, Threads{});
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
double against_textbook(benchmark::UserCounters& counters, double passes, bool with_dlib) {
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
  if (with_dlib) {
    record(counters, "dlib",
           race(dlib_runner(data.problem, examples, lambda), primal, mark.primal, 1, 10), own);
    return own;
  }
  record(counters, "flat", mark.seconds, own);
  counters["flat_over_textbook_adaptive"] = mark.seconds / seconds(textbook, 1);
  counters["one_thread_over_two"] = own / seconds({.lambda = lambda}, 2);
  return own;
}

/// The default solver with Adaptive and with Flat, to Flat's primal after 30 passes of each seed.
template <StructuredProblem P>
double adaptive_against_flat(benchmark::UserCounters& counters, const P& problem,
                             Examples<P> examples) {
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
  record(counters, "flat", Spread::of(flat).median, Spread::of(adaptive).median);
  return Spread::of(adaptive).median;
}

double adaptive_on_images(benchmark::UserCounters& counters, const std::string& data_set,
                          const SegmentationOptions& options) {
  const SegmentationData data = read_images(data_set, options);
  return adaptive_against_flat<SegmentationCrf>(counters, data.problem, data.examples);
}

const bool registered[] = {
    register_once("msrc/passes:2",
                  [](auto& counters) { return against_textbook(counters, 2, false); }),
    register_once("msrc/passes:30",
                  [](auto& counters) { return against_textbook(counters, 30, false); }),
    register_once("msrc/dlib", [](auto& counters) { return against_textbook(counters, 30, true); }),
    register_once(
        "adaptive/horses",
        [](auto& counters) { return adaptive_on_images(counters, "weizmann-horses", {}); }),
    register_once("adaptive/quadtree",
                  [](auto& counters) {
                    return adaptive_on_images(counters, "msrc21",
                                              {.features = {.quantizer = "quadtree"}});
                  }),
    register_once("adaptive/unary",
                  [](auto& counters) {
                    return adaptive_on_images(counters, "msrc21", {.unary_only = true});
                  }),
    register_once("adaptive/signal", [](auto& counters) {
      return adaptive_against_flat<tutorial::SignalSegmentation>(
          counters, {}, tutorial::make_signals(100, 4000, 1));
    })};

}  // namespace segmentation_bench
