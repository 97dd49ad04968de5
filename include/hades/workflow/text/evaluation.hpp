// Scores of predicted labels, label sets and chunks against the truth.
#pragma once

#include <optional>
#include <string>

#include <hades/workflow/tallies.hpp>

namespace hades {

struct Evaluation {
  double accuracy = 0;     ///< Per token or item; for label sets, per item and label.
  double exact_match = 0;  ///< The share of examples without any error.
  Tallies labels{};
  std::optional<Tallies> chunks{};  ///< By type, if the labels are chunk tags.
  std::string note{};  ///< Why a score that the user may expect is missing; mostly empty.

  [[nodiscard]] double class_average_accuracy() const { return labels.mean(&Tally::recall); }
};

}  // namespace hades
