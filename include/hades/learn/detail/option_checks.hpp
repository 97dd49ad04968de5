// Checks and defaults for the options that several learners have.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <hades/core/detail/checkpoint/run_description.hpp>
#include <hades/core/error.hpp>

namespace hades::detail {

inline void validate_batch_size(int size) {
  require<OptionError>(size >= 0 && size <= 65536, "the batch size must be from 0 to 65536, not ",
                       size);
}

inline constexpr int largest_usual_batch = 16;

/// What a batch size of 0 stands for. Examples that are decoded together all correct the same
/// errors, so a batch that is a large part of them wastes most of its visits.
[[nodiscard]] inline int batch_size_for(int chosen, std::int64_t examples) {
  return chosen > 0
             ? chosen
             : static_cast<int>(std::clamp<std::int64_t>(examples / 8, 1, largest_usual_batch));
}

/// Settles a batch size that is left open. The checkpoint keeps the result, so that a change of the
/// rule does not change a run that resumes.
inline void settle_batch_size(RunDescription& run, int& size, std::int64_t examples) {
  size = batch_size_for(size, examples);
  run.tuning("batch size", size, 0);
}

inline void validate_lambda(double lambda) {
  require<OptionError>(lambda > 0 && std::isfinite(lambda), "lambda must be positive, not ",
                       lambda);
}

inline void validate_start(const std::vector<double>& start, int dimension) {
  require<OptionError>(start.empty() || std::ssize(start) == dimension, "there are ", start.size(),
                       " starting weights, expected ", dimension);
  require<OptionError>(std::ranges::all_of(start, [](double w) { return std::isfinite(w); }),
                       "a starting weight is not finite");
}

}  // namespace hades::detail
