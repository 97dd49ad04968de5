// The default schedule, which leaves the choice of level to the solver.
#pragma once

#include <string>

#include <hades/core/archive.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades {

/// Decodes the level that promises the most dual per unit of counted work, all through the run, and
/// lets the solver call the oracle's `improve`. Wall time is no input.
struct Adaptive {
  struct State {};

  struct Shared {
    static void visit_state(Archive& archive) {
      archive.skip_in_version(1, 3 * sizeof(int) + 4 * sizeof(double));
    }
  };

  static std::string name() { return "adaptive"; }
  static detail::LevelChoice level_choice() { return detail::LevelChoice::solver; }

  static int first_level(const Shared& /*shared*/, const State& /*state*/, const Visit& visit) {
    return visit.advised;
  }
  static bool accepts(const Shared& /*shared*/, const State& /*state*/, const Visit& /*visit*/,
                      const Attempt& /*attempt*/) {
    return true;
  }
  static void record(Shared& /*shared*/, State& /*state*/, const Visit& /*visit*/,
                     Attempts /*attempts*/) {}
};

}  // namespace hades
