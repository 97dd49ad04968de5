// Conversion from sRGB to CIELab (D65), in which distance approximates perceived difference.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include <hades/vision/image.hpp>

namespace hades {

/// The planes L (0 to 100), a and b.
using LabImage = std::array<Plane, 3>;

namespace detail {

/// The linear intensity of each sRGB byte.
[[nodiscard]] inline const std::array<float, 256>& linear_intensities() {
  static const std::array<float, 256> table = [] {
    std::array<float, 256> values{};
    for (int byte = 0; byte < 256; ++byte) {
      const double encoded = byte / 255.0;
      values[byte] = static_cast<float>(
          encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4));
    }
    return values;
  }();
  return table;
}

/// CIELab's f(t): the cube root, continued below (6/29)^3 by its tangent. Unlike std::cbrt, it
/// vectorises: a third of the exponent is the first guess, and two Newton steps refine it.
[[nodiscard]] inline float lab_response(float value) {
  constexpr float knee = 216.0F / 24389;
  constexpr float slope = 841.0F / 108;
  constexpr std::int32_t exponent_bias = 0x2a5137a0;
  const std::int32_t bits =
      std::max(std::bit_cast<std::int32_t>(value), std::bit_cast<std::int32_t>(knee));
  const auto cube = std::bit_cast<float>(bits);
  auto root = std::bit_cast<float>(bits / 3 + exponent_bias);
  root = (2 * root + cube / (root * root)) * (1.0F / 3);
  root = (2 * root + cube / (root * root)) * (1.0F / 3);
  return root + slope * (value - cube);
}

}  // namespace detail

[[nodiscard]] inline LabImage to_lab(const Image& image) {
  const std::array<float, 256>& linear = detail::linear_intensities();
  LabImage lab;
  for (Plane& plane : lab) {
    plane.resize(image.rows(), image.columns());
  }
  for (int row = 0; row < image.rows(); ++row) {
    float* first = lab[0].row(row).data();
    float* second = lab[1].row(row).data();
    float* third = lab[2].row(row).data();
    for (int column = 0; column < image.columns(); ++column) {
      const Rgb pixel = image(row, column);
      first[column] = linear[pixel[0]];
      second[column] = linear[pixel[1]];
      third[column] = linear[pixel[2]];
    }
    for (int column = 0; column < image.columns(); ++column) {
      const float red = first[column];
      const float green = second[column];
      const float blue = third[column];
      // X, Y and Z relative to the white point.
      const float x = detail::lab_response(0.433953F * red + 0.376219F * green + 0.189828F * blue);
      const float y = detail::lab_response(0.212671F * red + 0.715160F * green + 0.072169F * blue);
      const float z = detail::lab_response(0.017758F * red + 0.109477F * green + 0.872766F * blue);
      first[column] = 116 * y - 16;
      second[column] = 500 * (x - y);
      third[column] = 200 * (y - z);
    }
  }
  return lab;
}

}  // namespace hades
