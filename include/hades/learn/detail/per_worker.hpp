// One workspace for each worker of an executor.
#pragma once

#include <concepts>
#include <memory>
#include <vector>

namespace hades::detail {

/// The workspaces never move, so they need be neither copyable nor movable.
template <class Workspace>
class PerWorker {
 public:
  PerWorker(int workers, const std::invocable auto& make) : workspaces_(workers) {
    for (std::unique_ptr<Workspace>& workspace : workspaces_) {
      workspace.reset(new Workspace(make()));  // make_unique would move the result.
    }
  }

  Workspace& operator[](int worker) const { return *workspaces_[worker]; }

 private:
  std::vector<std::unique_ptr<Workspace>> workspaces_;
};

}  // namespace hades::detail
