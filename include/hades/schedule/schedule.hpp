// The concept of a level schedule: the policy that says on which levels a visit decodes.
//
// A visit starts on `first_level` and climbs until `accepts` holds or the finest level has been
// decoded. The step then goes towards the best output seen, and `record` is told of every attempt.
#pragma once

#include <concepts>
#include <span>
#include <string>
#include <type_traits>

namespace hades {

/// One visit to one example.
struct Visit {
  int example = 0;
  int number = 0;   ///< Earlier visits to this example.
  int finest = 0;   ///< Its finest level; 0 is the coarsest.
  double draw = 0;  ///< A seeded random number in [0, 1).
  int advised = 0;  ///< The level from which the solver expects most, if `Adaptive` takes part.
};

/// What decoding one level gave.
struct Attempt {
  int level = 0;
  double hinge = 0;        ///< The output's loss + score, less the truth's score.
  double step = 0;         ///< The line search's step towards it, in [0, 1].
  double gain = 0;         ///< How much a step towards it raises the dual.
  double cost = 0;         ///< Counted work of a visit that decodes this level alone.
  double fingerprint = 0;  ///< A random projection of its features: equal for equal outputs.
};

using Attempts = std::span<const Attempt>;

/// `State` is kept per example.
template <class S>
concept HasConstAccepts = requires(const S& schedule, const typename S::State& state,
                                   const Visit& visit, const Attempt& attempt) {
  { schedule.accepts(state, visit, attempt) } -> std::convertible_to<bool>;
};

template <class S>
concept HasConstFirstLevel =
    requires(const S& schedule, const typename S::State& state, const Visit& visit) {
      { schedule.first_level(state, visit) } -> std::integral;
    };

template <class S>
concept HasConstRecord = requires(const S& schedule, typename S::State& state, const Visit& visit,
                                  Attempts attempts) { schedule.record(state, visit, attempts); };

/// A schedule that learns across examples declares a `Shared` state, kept once per run, and takes
/// it as the first argument of all three members. `record` runs in visiting order on one thread.
template <class S>
concept SharingSchedule =
    requires(const S& schedule, typename S::Shared& shared, typename S::State& state,
             const Visit& visit, Attempts attempts) {
      { schedule.first_level(shared, state, visit) } -> std::integral;
      { schedule.accepts(shared, state, visit, attempts.front()) } -> std::convertible_to<bool>;
      schedule.record(shared, state, visit, attempts);
    };

template <class S>
concept Schedule =
    std::copyable<S> && std::semiregular<typename S::State> &&
    ((HasConstFirstLevel<S> && HasConstAccepts<S> && HasConstRecord<S>) || SharingSchedule<S>);

struct Flat;
struct Adaptive;

namespace detail {

/// A schedule's optional `name()`, with its parameters. A checkpoint resumes only under the same.
template <Schedule S>
[[nodiscard]] std::string schedule_name(const S& schedule) {
  if constexpr (requires { schedule.name(); }) {
    return schedule.name();
  } else {
    return "unnamed";
  }
}

/// Who picks a visit's levels. Of two composed schedules, the later in this list counts.
enum class LevelChoice {
  schedule,  ///< It may do anything, so the solver asks it on every visit.
  solver,    ///< The solver weighs the levels and a local search against each other.
  finest,    ///< There is nothing to pick.
};

template <Schedule S>
[[nodiscard]] LevelChoice level_choice_of(const S& schedule) {
  if constexpr (std::same_as<S, Flat>) {
    return LevelChoice::finest;
  } else if constexpr (requires { schedule.level_choice(); }) {
    return schedule.level_choice();
  } else {
    return LevelChoice::schedule;
  }
}

/// Whether an Attempt needs its step, gain and fingerprint. A type that derives from these may read
/// them.
template <Schedule S>
inline constexpr bool reads_attempts = !std::same_as<S, Flat> && !std::same_as<S, Adaptive>;

/// Calls a schedule's optional `validate()`, which throws if its parameters make no sense.
template <Schedule S>
void validate_schedule(const S& schedule) {
  if constexpr (requires { schedule.validate(); }) {
    schedule.validate();
  }
}

/// Gives any schedule the members of one that shares, so that callers need only that form.
template <Schedule S>
struct Sharing {
  struct Shared {};
  using State = typename S::State;

  S schedule;

  [[nodiscard]] std::string name() const { return schedule_name(schedule); }
  [[nodiscard]] LevelChoice level_choice() const { return level_choice_of(schedule); }
  void validate() const { validate_schedule(schedule); }

  int first_level(const Shared& /*shared*/, const State& state, const Visit& visit) const {
    return schedule.first_level(state, visit);
  }
  bool accepts(const Shared& /*shared*/, const State& state, const Visit& visit,
               const Attempt& attempt) const {
    return schedule.accepts(state, visit, attempt);
  }
  void record(Shared& /*shared*/, State& state, const Visit& visit, Attempts attempts) const {
    schedule.record(state, visit, attempts);
  }
};

template <Schedule S>
using SharingForm = std::conditional_t<SharingSchedule<S>, S, Sharing<S>>;

}  // namespace detail

}  // namespace hades
