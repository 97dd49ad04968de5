// What a checker found.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <hades/core/error.hpp>

namespace hades {

enum class FaultKind {
  exception,           ///< The user's code threw, or refused an example.
  loss,                ///< Not zero at the truth, negative, or not finite.
  features,            ///< An index out of range, or a value that is not finite.
  feature_difference,  ///< A fast difference disagrees with `add_features`.
  value,               ///< `value` disagrees with loss + score.
  oracle,              ///< It missed a better output, or claimed more than it proved.
  nesting,             ///< A finer level did worse than a coarser one.
  stale_state,         ///< An answer depends on what was decoded before.
  prediction,          ///< `predict` missed an output of higher score.
  gradient,            ///< A likelihood's derivative disagrees with finite differences.
  improvement,         ///< `improve` made an output worse.
};

struct Fault {
  FaultKind kind;
  int example;
  std::string message;
};

struct CheckReport {
  std::vector<Fault> faults;     ///< The first of each kind.
  std::int64_t comparisons = 0;  ///< Of one output, or derivative, with another.

  [[nodiscard]] bool passed() const { return faults.empty(); }
  [[nodiscard]] bool has(FaultKind kind) const {
    return std::ranges::find(faults, kind, &Fault::kind) != faults.end();
  }

  void add(FaultKind kind, int example, const auto&... message) {
    if (!has(kind)) {
      faults.push_back({kind, example, concatenate(message...)});
    }
  }

  /// A line per fault.
  [[nodiscard]] std::string summary() const {
    std::string text = passed() ? concatenate("no faults in ", comparisons, " comparisons") : "";
    for (const Fault& fault : faults) {
      text += concatenate(text.empty() ? "" : "\n", "example ", fault.example, ": ", fault.message);
    }
    return text;
  }
};

}  // namespace hades
