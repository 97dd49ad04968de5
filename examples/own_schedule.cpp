// A schedule of the user's own, beside the flat one, on the signals of signal.hpp.
#include <iostream>
#include <string_view>

#include <hades/learn/bcfw.hpp>

#include "signal.hpp"

/// Keeps an example on a level until a visit gains less than half of what the last one did.
struct Halving {
  struct State {
    int level = 0;
    double last_gain = 0;
  };

  int first_level(const State& state, const hades::Visit& /*visit*/) const { return state.level; }

  bool accepts(const State& state, const hades::Visit& /*visit*/,
               const hades::Attempt& attempt) const {
    return attempt.gain > state.last_gain / 2;
  }

  void record(State& state, const hades::Visit& /*visit*/, hades::Attempts attempts) const {
    state = {attempts.back().level, attempts.back().gain};
  }
};

template <hades::Schedule S>
void report(std::string_view name, const S& schedule) {
  const auto signals = tutorial::make_signals(20, 2000, 1);
  const hades::Bcfw solver{{.lambda = 1e-4, .stop = {.gap = 0.05}}, schedule};
  const hades::Result result = solver.train(tutorial::SignalSegmentation{}, signals);
  double work = 0;
  for (const hades::LevelUse& level : result.levels) {
    work += level.work;
  }
  std::cout << name << ": " << name_of(result.termination) << " after " << work
            << " multiply-adds\n";
}

int main() {
  report("flat", hades::Flat{});
  report("halving", Halving{});
}
