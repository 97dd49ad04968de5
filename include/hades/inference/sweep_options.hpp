// The limits and the damping of methods that sweep over a graph until they converge.
#pragma once

#include <hades/core/error.hpp>
#include <hades/inference/detail/deadline.hpp>

namespace hades {

struct SweepOptions {
  /// A sweep sends one message each way along every edge.
  int max_sweeps = 20;
  /// The share of the previous message in the next, in [0, 1). It calms belief propagation where
  /// that oscillates. TRW-S needs none and refuses it.
  double damping = 0;
  /// Stop once a sweep changes the estimate of the optimum by no more than this share of it.
  double tolerance = 1e-7;
  /// Read a labelling after every so many sweeps, and after the last.
  int label_every = 1;
  /// In seconds. The sweep in progress is finished.
  double time_limit = no_time_limit;

  bool operator==(const SweepOptions&) const = default;

  void validate() const {
    require<OptionError>(max_sweeps >= 1, "max_sweeps is ", max_sweeps, ", expected at least 1");
    require<OptionError>(damping >= 0 && damping < 1, "damping is ", damping,
                         ", expected at least 0 and below 1");
    require<OptionError>(tolerance >= 0, "tolerance is ", tolerance, ", expected at least 0");
    require<OptionError>(label_every >= 1, "label_every is ", label_every, ", expected at least 1");
  }
};

}  // namespace hades
