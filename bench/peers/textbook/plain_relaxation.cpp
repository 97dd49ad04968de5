// The connected relaxation on the noisy X, against the plain method.
#include "peers/textbook/plain_relaxation.hpp"

#include <cmath>

#include <hades/core/detail/stopwatch.hpp>
#include <hades/polytope/map_lp.hpp>

#include "noisy_x.hpp"
#include "support/figure.hpp"

namespace hades::bench {
namespace {

/// Prints the mean seconds of the relaxation and of the plain method, and returns them.
Eigen::Array2d time_relaxations(int side, double sigma, double k, int seeds) {
  const LpOptions options{.potentials = {{.label = 1}}, .time_limit = 10};
  Eigen::Array2d seconds = Eigen::Array2d::Zero();
  for (int seed = 0; seed < seeds; ++seed) {
    const NoisyX x(side, sigma, k, seed);
    const detail::Stopwatch clock;
    const double bound = LpRelaxation<>(options).solve(x.model()).lower_bound;
    const double own = clock.seconds();
    require(std::abs(bound - plain_relaxation(x.model())) <= 1e-4, "the two bounds differ");
    seconds += Eigen::Array2d(own, clock.seconds() - own) / seeds;
  }
  print_figure(concatenate("Relaxation, ", side, " × ", side, ", σ = ", sigma, ", k = ", k),
               seconds[0], "plain method", seconds[1]);
  return seconds;
}

void relaxation_against_plain() {
  Eigen::Array2d total = Eigen::Array2d::Zero();
  for (const double sigma : {1.0, 0.6}) {
    for (const double k : {0.5, 1.0, 2.0, 4.0}) {
      total += time_relaxations(30, sigma, k, 5);
    }
  }
  print_figure("Relaxation, those eight together", total[0], "plain method", total[1]);
  time_relaxations(100, 0.6, 1, 1);
}

[[maybe_unused]] const bool relaxation_registered =
    register_once("relaxation_against_plain", relaxation_against_plain);

}  // namespace
}  // namespace hades::bench
