// The three loops over dense values that the SVM learners need. Every other form of an Eigen
// expression would add about 1% to the compile time of a program that trains.
#pragma once

#include <cstddef>
#include <vector>

#include <hades/core/matrix.hpp>

namespace hades::detail {

[[nodiscard]] inline double dot(const double* one, const double* other, std::ptrdiff_t size) {
  return ConstVectorView<double>(one, size).dot(ConstVectorView<double>(other, size));
}

/// Of a std::vector or an Eigen view.
[[nodiscard]] double squared_norm(const auto& values) {
  return dot(values.data(), values.data(), static_cast<std::ptrdiff_t>(values.size()));
}

/// target += factor * source
inline void add_scaled(double* target, double factor, const double* source, std::ptrdiff_t size) {
  VectorView<double>(target, size) += factor * ConstVectorView<double>(source, size);
}

/// target = kept * target + factor * source
inline void blend(std::vector<double>& target, double kept, double factor, const double* source) {
  const auto size = static_cast<std::ptrdiff_t>(target.size());
  view(target) = kept * ConstVectorView<double>(target.data(), size) +
                 factor * ConstVectorView<double>(source, size);
}

inline void scale(std::vector<double>& values, double factor) {
  blend(values, factor, 0, values.data());
}

}  // namespace hades::detail
