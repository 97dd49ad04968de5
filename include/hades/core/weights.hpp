// The weight vector as problems see it.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/core/matrix.hpp>

namespace hades {

/// A read-only Eigen view of the weights. Pass it by value; a std::vector converts to it.
class Weights : public ConstVectorView<double> {
 public:
  Weights() : Weights(nullptr, 0) {}
  Weights(const double* values, Eigen::Index size) : ConstVectorView<double>(values, size) {}
  Weights(const std::vector<double>& values) : Weights(values.data(), std::ssize(values)) {}
  Weights(const Eigen::VectorXd& values) : Weights(values.data(), values.size()) {}
  Weights(const Weights&) = default;

  /// Looks at other weights, as assigning a std::span does. No value is copied.
  Weights& operator=(const Weights& other) {
    return *std::construct_at(this, other.data(), other.size());
  }
};

namespace detail {

inline void validate_weights(Weights w, Eigen::Index dimension) {
  require(w.size() == dimension, "there are ", w.size(), " weights, expected ", dimension);
}

}  // namespace detail

/// A constraint on one weight.
enum class Sign : std::uint8_t { any, nonnegative, nonpositive };

}  // namespace hades
