// Colour images and label images in memory.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/matrix.hpp>

namespace hades {

/// An sRGB colour.
using Rgb = std::array<std::uint8_t, 3>;

/// Pixels by (row, column), from the top left.
using Image = Matrix<Rgb>;

/// Each pixel's class, or `void_label`.
using LabelImage = Matrix<int>;

/// One channel of an image.
using Plane = Matrix<float>;

namespace detail {

/// The factor, at least 1, by which the sides must shrink to leave about `pixels` or fewer.
[[nodiscard]] inline double reduction_to(const Image& image, int pixels) {
  return std::max(1.0, std::sqrt(1.0 * image.rows() * image.columns() / pixels));
}

}  // namespace detail

/// Divides the sides by `factor` >= 1. Each new pixel is the mean of the area that it covers.
template <detail::CompiledOnUse = void>
[[nodiscard]] Image shrink(const Image& image, double factor) {
  const auto shrunk = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side / factor)));
  };
  // Calls visit(old index, share) for the old pixels under one new pixel, along one axis.
  const auto for_each_covered = [](int index, int new_side, int old_side, auto&& visit) {
    const double begin = 1.0 * index * old_side / new_side;
    const double end = (index + 1.0) * old_side / new_side;
    for (int old = static_cast<int>(begin); old < end; ++old) {
      const double overlap = std::min(old + 1.0, end) - std::max<double>(old, begin);
      visit(old, static_cast<float>(overlap * new_side / old_side));
    }
  };

  Image result(shrunk(image.rows()), shrunk(image.columns()));
  std::vector<float> line(std::size_t{3} * image.columns());
  for (int row = 0; row < result.rows(); ++row) {
    view(line).setZero();
    for_each_covered(row, result.rows(), image.rows(), [&](int old, float share) {
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(&image(old, 0));
      view(line) += share * ConstVectorView<std::uint8_t>(bytes, std::ssize(line)).cast<float>();
    });
    for (int column = 0; column < result.columns(); ++column) {
      Eigen::Vector3f sum = Eigen::Vector3f::Constant(0.5F);  // Makes the cast below round.
      for_each_covered(column, result.columns(), image.columns(), [&](int old, float share) {
        sum += share * view(line).segment<3>(Eigen::Index{3} * old);
      });
      Eigen::Vector3<std::uint8_t>::Map(result(row, column).data()) = sum.cast<std::uint8_t>();
    }
  }
  return result;
}

}  // namespace hades
