// Trains the hierarchical problem of signal.hpp, after checking it.
#include "signal.hpp"

#include <iostream>

#include <hades/check/problem.hpp>
#include <hades/learn/bcfw.hpp>

int main() {
  const tutorial::SignalSegmentation problem;
  const auto training = tutorial::make_signals(20, 2000, 1);
  const auto test = tutorial::make_signals(20, 2000, 2);
  std::cout << hades::check_problem(problem, training).summary() << '\n';

  const hades::Bcfw solver{{.lambda = 1e-4, .stop = {.gap = 0.05}}, hades::Adaptive{}};
  const hades::Result result = solver.train(problem, training);
  std::cout << "test accuracy " << tutorial::accuracy(result.weights, test) << ", "
            << name_of(result.termination) << "\ncalls from the finest level down:";
  for (const hades::LevelUse& level : result.levels) {
    std::cout << ' ' << level.calls;
  }
  std::cout << '\n';
}
