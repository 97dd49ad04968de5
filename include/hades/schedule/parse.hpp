// Schedules by name, such as "eps=0.01+rpl". They run the same code as the compile-time forms.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <hades/core/detail/ascii.hpp>
#include <hades/core/detail/numbers.hpp>
#include <hades/core/error.hpp>
#include <hades/schedule/adaptive.hpp>
#include <hades/schedule/composed.hpp>
#include <hades/schedule/thesis.hpp>

namespace hades {

namespace detail {

/// A schedule that may be absent, in which case it leaves a composition to the others.
template <Schedule S>
struct Optional {
  using Shared = typename SharingForm<S>::Shared;
  using State = typename S::State;

  std::optional<SharingForm<S>> schedule;

  [[nodiscard]] std::string name() const { return schedule ? schedule_name(*schedule) : ""; }
  [[nodiscard]] LevelChoice level_choice() const {
    return schedule ? level_choice_of(*schedule) : LevelChoice::schedule;
  }

  int first_level(const Shared& shared, const State& state, const Visit& visit) const {
    return schedule ? schedule->first_level(shared, state, visit) : 0;
  }
  bool accepts(const Shared& shared, const State& state, const Visit& visit,
               const Attempt& attempt) const {
    return !schedule || schedule->accepts(shared, state, visit, attempt);
  }
  void record(Shared& shared, State& state, const Visit& visit, Attempts attempts) const {
    if (schedule) {
      schedule->record(shared, state, visit, attempts);
    }
  }
};

/// The built-in schedules that a specification names.
struct NamedSchedules {
  Optional<Flat> flat;
  Optional<Bare> bare;
  Optional<Eps> eps;
  Optional<Fixs> fixs;
  Optional<Stubr> stubr;
  Optional<Rpl> rpl;
  Optional<Adaptive> adaptive;

  [[nodiscard]] auto composed() const { return flat + bare + eps + fixs + stubr + rpl + adaptive; }

  void add(std::string_view term) {
    if (term == "flat") {
      set(flat, {}, term);
    } else if (term == "bare") {
      set(bare, {}, term);
    } else if (term.starts_with("eps=")) {
      set(eps, Eps(parameter<double>(term)), term);
    } else if (term.starts_with("fixs=")) {
      set(fixs, Fixs(parameter<int>(term)), term);
    } else if (term == "stubr") {
      set(stubr, {}, term);
    } else if (term == "rpl") {
      set(rpl, {}, term);
    } else if (term == "adaptive") {
      set(adaptive, {}, term);
    } else {
      fail<OptionError>(
          "unknown schedule '", term,
          "': expected flat, bare, eps=X, fixs=N, stubr, rpl or adaptive, joined by +");
    }
  }

 private:
  template <Schedule S>
  static void set(Optional<S>& slot, S schedule, std::string_view term) {
    require<OptionError>(!slot.schedule, "schedule '", term, "' repeats an earlier one");
    slot.schedule = SharingForm<S>{schedule};
  }

  template <class Number>
  static Number parameter(std::string_view term) {
    const std::optional<Number> number = parse_finite<Number>(term.substr(term.find('=') + 1));
    require<OptionError>(number.has_value(), "schedule '", term, "' needs ",
                         std::is_integral_v<Number> ? "a whole number" : "a number", " after =");
    return *number;
  }
};

}  // namespace detail

/// The one type of every schedule that `parse_schedule` returns.
using NamedSchedule = decltype(detail::NamedSchedules{}.composed());

/// Takes `flat`, `bare`, `eps=X`, `fixs=N`, `stubr`, `rpl` and `adaptive`, joined by `+`. Case and
/// spaces do not matter.
[[nodiscard]] inline NamedSchedule parse_schedule(std::string_view specification) {
  detail::NamedSchedules named;
  std::string term;
  for (const char letter : specification) {
    if (letter == '+') {
      named.add(std::exchange(term, {}));
    } else if (letter != ' ') {
      term += detail::lower_case(letter);
    }
  }
  named.add(term);
  return named.composed();
}

}  // namespace hades
