// MSRC-21 against textbook BCFW and dlib, and on two threads against one.
#include <string>

#include "peers/dlib/runner.hpp"
#include "support/figure.hpp"
#include "support/flat_marks.hpp"

namespace msrc_bench {

using namespace hades;
using namespace hades::bench;

/// Seconds to the primal that textbook flat BCFW has after `passes`.
void against_textbook(double passes, bool with_dlib) {
  const SegmentationData data = read_images("msrc21");
  const Examples<SegmentationCrf> examples = data.examples;
  const BcfwOptions textbook = BcfwOptions{.lambda = mark_lambda}.textbook();
  const Mark mark = flat_mark(data.problem, examples, textbook, passes);
  const Measure primal = primal_of(data.problem, examples, mark_lambda);
  const auto seconds = [&](const BcfwOptions& options, int threads) {
    return median_seconds_to(
        bcfw_runner(data.problem, examples, options, parse_schedule("adaptive"), threads), primal,
        mark.primal, 3, passes / 4);
  };
  const double own = seconds({.lambda = mark_lambda}, 1);
  const std::string job = concatenate("MSRC-21, to the ", passes, "-pass mark");
  print_figure(job, own, "textbook, flat", mark.seconds);
  if (with_dlib) {
    print_figure(job, own, "dlib",
                 median_seconds_to(dlib_runner(data.problem, examples, mark_lambda), primal,
                                   mark.primal, 1, 10));
  }
  print_figure(job + ", by textbook steps", seconds(textbook, 1), "textbook, flat", mark.seconds);
  print_figure(job + ", on two threads", seconds({.lambda = mark_lambda}, 2), "one thread", own);
}

const bool registered[] = {register_once("msrc/passes:2", [] { against_textbook(2, false); }),
                           register_once("msrc/passes:30", [] { against_textbook(30, true); })};

}  // namespace msrc_bench
