// The default schedule against Flat, on hierarchical problems.
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "signal.hpp"
#include "support/figure.hpp"
#include "support/flat_marks.hpp"

namespace adaptive_bench {

using namespace hades;
using namespace hades::bench;

/// The default solver with Adaptive and with Flat, to Flat's primal after 30 passes of each seed.
template <StructuredProblem P>
void adaptive_against_flat(std::string_view job, const P& problem, Examples<P> examples) {
  const Measure primal = primal_of(problem, examples, mark_lambda);
  std::vector<double> adaptive;
  std::vector<double> flat;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Mark mark = flat_mark(problem, examples, {.lambda = mark_lambda, .seed = seed}, 30);
    const Runner run =
        bcfw_runner(problem, examples, {.lambda = mark_lambda, .stop = {.max_passes = 120}},
                    parse_schedule("adaptive"));
    const auto run_this_seed = [&](std::uint64_t /*first*/, const Observer& observer) {
      run(seed, observer);
    };
    adaptive.push_back(median_seconds_to(run_this_seed, primal, mark.primal, 1, 2));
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

}  // namespace adaptive_bench
