// Probabilities for users: the JSON that describes one labelled input.
#pragma once

#include <cmath>
#include <concepts>
#include <span>
#include <string>

#include <hades/io/json.hpp>
#include <hades/model/posterior.hpp>

namespace hades::detail {

/// The labels by name, their joint probability, and each part's marginal for every class.
[[nodiscard]] nlohmann::ordered_json describe_posterior(const Posterior& posterior,
                                                        std::span<const int> labels,
                                                        std::invocable<int> auto&& name_of_label) {
  const double log_probability = posterior.log_probability(labels);
  const Matrix<double>& marginals = posterior.marginals();
  nlohmann::ordered_json line{{"probability", std::exp(log_probability)},
                              {"log_probability", log_probability},
                              {"exact", posterior.exact()},
                              {"converged", posterior.converged()}};
  for (const int label : labels) {
    line["labels"].push_back(name_of_label(label));
  }
  for (int label = 0; label < marginals.columns(); ++label) {
    line["classes"].push_back(name_of_label(label));
  }
  for (int part = 0; part < marginals.rows(); ++part) {
    line["marginals"].push_back(marginals.values().subspan(
        static_cast<std::size_t>(part) * marginals.columns(), marginals.columns()));
  }
  return line;
}

}  // namespace hades::detail
