// The level schedules of the HADES thesis (T. Orekondy, ETH Zürich, 2015), and the flat baseline.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string>

#include <hades/core/archive.hpp>
#include <hades/core/error.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades {

/// Always decodes the finest level: plain BCFW.
struct Flat {
  struct State {};

  static std::string name() { return "flat"; }
  static int first_level(const State& /*state*/, const Visit& visit) { return visit.finest; }
  static bool accepts(const State& /*state*/, const Visit& /*visit*/, const Attempt& /*attempt*/) {
    return true;
  }
  static void record(State& /*state*/, const Visit& /*visit*/, Attempts /*attempts*/) {}
};

/// Climbs from the coarsest level until the step is longer than `threshold`.
class Eps : public Flat {
 public:
  explicit Eps(double threshold = 0.01) : threshold_(threshold) {
    require<OptionError>(threshold >= 0 && threshold < 1, "eps must be in [0, 1), not ", threshold);
  }

  [[nodiscard]] std::string name() const { return concatenate("eps=", threshold_); }
  static int first_level(const State& /*state*/, const Visit& /*visit*/) { return 0; }
  [[nodiscard]] bool accepts(const State& /*state*/, const Visit& /*visit*/,
                             const Attempt& attempt) const {
    return attempt.step > threshold_;
  }

 private:
  double threshold_;
};

/// Climbs from the coarsest level until the step is longer than the machine's precision. A coarse
/// level can offer such steps for ever, so this schedule may stall below the optimum.
struct Bare : Eps {
  Bare() : Eps(std::numeric_limits<double>::epsilon()) {}

  static std::string name() { return "bare"; }
};

/// Moves each example one level up after every `visits_per_level` visits, whatever the steps.
class Fixs : public Flat {
 public:
  explicit Fixs(int visits_per_level = 1) : visits_per_level_(visits_per_level) {
    require<OptionError>(visits_per_level >= 1, "fixs must be at least 1, not ", visits_per_level);
  }

  [[nodiscard]] std::string name() const { return concatenate("fixs=", visits_per_level_); }
  [[nodiscard]] int first_level(const State& /*state*/, const Visit& visit) const {
    return std::min(visit.number / visits_per_level_, visit.finest);
  }

 private:
  int visits_per_level_;
};

/// Stub repetitions: as Bare, but also climbs past an output that one of the example's last ten
/// visits ended on. The finest level may repeat itself.
struct Stubr {
  static constexpr int remembered = 10;

  struct State {
    std::array<double, remembered> fingerprints{};
    int count = 0;

    void visit_state(Archive& archive) {
      archive.counter(count);
      archive.elements(std::span(fingerprints).first(std::min(count, remembered)));
    }
  };

  static std::string name() { return "stubr"; }
  static int first_level(const State& /*state*/, const Visit& /*visit*/) { return 0; }

  static bool accepts(const State& state, const Visit& visit, const Attempt& attempt) {
    // Levels sum the same features in different orders, and may do so in single precision.
    const auto is_same_output = [&](double fingerprint) {
      return std::abs(fingerprint - attempt.fingerprint) <= 1e-5 * std::abs(fingerprint);
    };
    const auto recent = std::span(state.fingerprints).first(std::min(state.count, remembered));
    return Bare{}.accepts({}, visit, attempt) && std::ranges::none_of(recent, is_same_output);
  }

  static void record(State& state, const Visit& /*visit*/, Attempts attempts) {
    state.fingerprints[state.count++ % remembered] = attempts.back().fingerprint;
  }
};

/// Resume previous level: as Bare, but starts where the example's last visit ended, so it never
/// descends. Like Bare, it may stall.
struct Rpl {
  struct State {
    int level = 0;

    void visit_state(Archive& archive) { archive.counter(level); }
  };

  static std::string name() { return "rpl"; }
  static int first_level(const State& state, const Visit& /*visit*/) { return state.level; }
  static bool accepts(const State& /*state*/, const Visit& visit, const Attempt& attempt) {
    return Bare{}.accepts({}, visit, attempt);
  }
  static void record(State& state, const Visit& /*visit*/, Attempts attempts) {
    state.level = attempts.back().level;
  }
};

}  // namespace hades
