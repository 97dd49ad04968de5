// The executor of one rank among several: its threads, and the group through which it meets the
// others. Each rank passes a learner only the examples that it holds.
#pragma once

#include <utility>

#include <hades/core/group.hpp>
#include <hades/exec/threads.hpp>

namespace hades {

class Distributed : public Threads {
 public:
  explicit Distributed(Group group = {}, Threads threads = Threads(1))
      : Threads(std::move(threads)), group_(std::move(group)) {
    group_.validate_threads(workers());
  }

  [[nodiscard]] const Group& group() const { return group_; }

 private:
  Group group_;
};

}  // namespace hades
