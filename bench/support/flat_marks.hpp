// Sets of images, and the primals of flat runs as targets for other solvers and schedules.
#pragma once

#include <string>

#include <hades/schedule/parse.hpp>
#include <hades/workflow/segmentation_data.hpp>

#include "support/race.hpp"

namespace hades::bench {

inline constexpr double mark_lambda = 1e-4;

inline SegmentationData read_images(const std::string& data_set,
                                    const SegmentationOptions& options = {}) {
  return read_segmentation_data({HADES_DATA_DIR "/" + data_set + "/train.txt"}, options,
                                {.cache = HADES_BENCH_DIR "/features"}, Threads{});
}

/// Where the flat schedule stands after some passes.
template <StructuredProblem P>
Mark flat_mark(const P& problem, Examples<P> examples, BcfwOptions options, double passes) {
  options.stop = {.gap = 0, .max_passes = passes};
  const Bcfw solver(options, parse_schedule("flat"), Threads(1));
  return mark_of([&](const Observer& clock) { return solver.train(problem, examples, clock); },
                 primal_of(problem, examples, options.lambda));
}

}  // namespace hades::bench
