// Two schedules as one: `a + b` starts on the later first level and accepts when both do.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include <hades/core/archive.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades {

template <Schedule A, Schedule B>
struct Composed {
  struct Shared {
    typename detail::SharingForm<A>::Shared first;
    typename detail::SharingForm<B>::Shared second;

    void visit_state(Archive& archive) { archive(first, second); }
  };
  struct State {
    typename A::State first;
    typename B::State second;

    void visit_state(Archive& archive) { archive(first, second); }
  };

  detail::SharingForm<A> first;
  detail::SharingForm<B> second;

  [[nodiscard]] std::string name() const {
    const std::string left = detail::schedule_name(first);
    const std::string right = detail::schedule_name(second);
    return left + (left.empty() || right.empty() ? "" : "+") + right;
  }

  [[nodiscard]] detail::LevelChoice level_choice() const {
    return std::max(detail::level_choice_of(first), detail::level_choice_of(second));
  }

  void validate() const {
    detail::validate_schedule(first);
    detail::validate_schedule(second);
  }

  int first_level(const Shared& shared, const State& state, const Visit& visit) const {
    return std::max<int>(first.first_level(shared.first, state.first, visit),
                         second.first_level(shared.second, state.second, visit));
  }

  bool accepts(const Shared& shared, const State& state, const Visit& visit,
               const Attempt& attempt) const {
    return first.accepts(shared.first, state.first, visit, attempt) &&
           second.accepts(shared.second, state.second, visit, attempt);
  }

  void record(Shared& shared, State& state, const Visit& visit, Attempts attempts) const {
    first.record(shared.first, state.first, visit, attempts);
    second.record(shared.second, state.second, visit, attempts);
  }
};

template <Schedule A, Schedule B>
[[nodiscard]] Composed<A, B> operator+(A first, B second) {
  return {detail::SharingForm<A>{std::move(first)}, detail::SharingForm<B>{std::move(second)}};
}

}  // namespace hades
