// The sources of progress that a visit to an example can draw on, and the account of their visits.
#pragma once

#include <array>

#include <hades/core/group.hpp>

namespace hades::detail {

/// After the finest level come the coarser ones, in order. Under a schedule that picks its own
/// levels, `finest_level` stands for whatever it picks.
enum Source : int {
  working_set = 0,   ///< The outputs that the example has already.
  local_search = 1,  ///< The oracle's `improve`, started from those.
  finest_level = 2,
};

[[nodiscard]] constexpr bool decodes(Source source) {
  return source >= finest_level;
}

/// A depth counts the levels below the finest, since examples may differ in their number of levels.
[[nodiscard]] constexpr Source level_at_depth(int depth) {
  return Source(finest_level + depth);
}
[[nodiscard]] constexpr int depth_of(Source level) {
  return level - finest_level;
}

/// What some visits saw and took. Over all examples and on the finest level, `open` and `found` add
/// up to the duality gap.
struct VisitTally {
  double visits = 0;
  double open = 0;   ///< The block gaps within the working sets.
  double found = 0;  ///< How far the new outputs widened them.
  double work = 0;   ///< In multiply-adds.

  [[nodiscard]] double gap() const { return open + found; }

  VisitTally& operator+=(const VisitTally& other) {
    visits += other.visits;
    open += other.open;
    found += other.found;
    work += other.work;
    return *this;
  }

  /// Of all ranks. It is collective.
  [[nodiscard]] VisitTally total(const Group& group) const {
    std::array sums{visits, open, found, work};
    group.sum(sums);
    return {sums[0], sums[1], sums[2], sums[3]};
  }

  void visit_state(auto& archive) { archive(visits, open, found, work); }
};

}  // namespace hades::detail
