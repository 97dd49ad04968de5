// Where checkpoints are kept. Implement it for other storage than files.
#pragma once

#include <memory>

#include <hades/core/archive.hpp>
#include <hades/core/group.hpp>

namespace hades {

/// Keeps one state per rank. All calls are collective, and may call the visitor several times.
class CheckpointStore {
 public:
  virtual ~CheckpointStore() = default;

  /// Returns false, without visiting, if nothing has been saved. The visitor may stop early.
  virtual bool load(const Group& group, const StateVisitor& visitor) = 0;
  /// Replaces the state of all ranks or of none.
  virtual void save(const Group& group, const StateVisitor& visitor) = 0;
  /// Optional: keeps other runs out for as long as the result lives, or throws if one is in. A run
  /// may ask again while it holds an earlier result.
  virtual std::shared_ptr<void> lock(const Group& /*group*/) { return nullptr; }
};

}  // namespace hades
