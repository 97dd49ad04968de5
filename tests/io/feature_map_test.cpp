// Feature maps in every layout that NumPy and PyTorch save.
#include <array>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/io/npy.hpp>

#include "support/scratch_folder.hpp"

namespace hades::test::feature_maps {

using doctest::Contains;
using Shape = std::array<int, 3>;

const Image landscape(96, 128);
const Image portrait(128, 96);

struct Saving {
  bool fortran_order = false;
  bool batch_axis = false;
};

/// A file whose values count up in C order: the last axis fastest.
template <class Value = float>
std::string counting_npy(const Shape& shape, Saving saving = {}) {
  const auto [slow, middle, fast] = shape;
  std::vector<Value> values(slow * middle * fast);
  for (int count = 0; count < std::ssize(values); ++count) {
    const int fortran_place =
        count / (middle * fast) + slow * (count / fast % middle + middle * (count % fast));
    values[saving.fortran_order ? fortran_place : count] = static_cast<Value>(count);
  }
  const std::string header =
      concatenate("{'descr': '<f", sizeof(Value),
                  "', 'fortran_order': ", saving.fortran_order ? "True" : "False", ", 'shape': (",
                  saving.batch_axis ? "1, " : "", slow, ", ", middle, ", ", fast, "), }\n");
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
}

FeatureMap read(const std::string& bytes, const Image& image, std::optional<int> channels = {}) {
  const ScratchFolder folder;
  return read_feature_map(folder.write("map.npy", bytes), image, channels);
}

/// The rows, columns and channels that a file of this shape is taken to have.
Shape reading(const Shape& shape, const Image& image, std::optional<int> channels = {}) {
  const FeatureMap map = read(counting_npy(shape), image, channels);
  return {map.rows, map.columns, map.channels()};
}

TEST_CASE("a map's values keep their places in every order and type") {
  Matrix<float> from_last(6 * 8, 40);
  Matrix<float> from_first(6 * 8, 40);
  for (int count = 0; count < 6 * 8 * 40; ++count) {
    from_last(count / 40, count % 40) = static_cast<float>(count);
    from_first(count % (6 * 8), count / (6 * 8)) = static_cast<float>(count);
  }
  for (const Saving saving : {Saving{}, {true, false}, {false, true}, {true, true}}) {
    CHECK(read(counting_npy({6, 8, 40}, saving), landscape).cells == from_last);
    CHECK(read(counting_npy({40, 6, 8}, saving), landscape).cells == from_first);
    CHECK(read(counting_npy<double>({6, 8, 40}, saving), landscape).cells == from_last);
    CHECK(read(counting_npy<double>({40, 6, 8}, saving), landscape).cells == from_first);
  }
}

TEST_CASE("a float64 value that no float holds is refused") {
  const double huge = 1e300;
  std::string bytes = counting_npy<double>({1, 1, 2});
  bytes.replace(bytes.size() - sizeof huge, sizeof huge, reinterpret_cast<const char*>(&huge),
                sizeof huge);
  CHECK_THROWS_WITH(read(bytes, landscape), Contains("channel 1 is infinite or too large"));
}

TEST_CASE("channels last is kept wherever its grid suits the image") {
  for (const Shape& shape : std::vector<Shape>{{24, 32, 64},
                                               {24, 32, 32},  // The other reading is square,
                                               {24, 24, 32},  // or has the image's proportions,
                                               {7, 9, 12},    // or has them more exactly.
                                               {16, 16, 384},
                                               {7, 7, 512},
                                               {16, 16, 16},
                                               {1, 1, 5},
                                               {1, 8, 64},
                                               {96, 128, 1},
                                               {32, 24, 12},
                                               {12, 40, 384}}) {
    CAPTURE(detail::shape_text(shape));
    CHECK(reading(shape, landscape) == shape);
  }
}

TEST_CASE("channels first is taken where no resizing explains the other grid") {
  CHECK(reading({64, 24, 32}, landscape) == Shape{24, 32, 64});
  CHECK(reading({384, 16, 16}, landscape) == Shape{16, 16, 384});
  CHECK(reading({512, 7, 7}, portrait) == Shape{7, 7, 512});
  CHECK(reading({384, 24, 32}, portrait) == Shape{24, 32, 384});
  CHECK(reading({3, 96, 128}, landscape) == Shape{96, 128, 3});
  CHECK(reading({1, 96, 128}, landscape) == Shape{96, 128, 1});
  CHECK(reading({512, 1, 1}, landscape) == Shape{1, 1, 512});
  CHECK_THROWS_WITH(reading({8193, 1, 1}, landscape), Contains("it has 8193 channels"));
}

TEST_CASE("a shape with two readings stops, unless the number of channels settles it") {
  for (const Shape& shape : std::vector<Shape>{{16, 24, 32}, {21, 30, 40}, {64, 56, 56}}) {
    CAPTURE(detail::shape_text(shape));
    CHECK_THROWS_WITH(reading(shape, landscape), Contains("channels first or"));
    CHECK(reading(shape, landscape, shape[2]) == shape);
    CHECK(reading(shape, landscape, shape[0]) == Shape{shape[1], shape[2], shape[0]});
  }
  CHECK_THROWS_WITH(reading({32, 24, 32}, landscape, 32), Contains("32 channels first or 32 last"));
}

TEST_CASE("another network's map does not pass because a side equals the model's channels") {
  CHECK_THROWS_WITH(reading({64, 24, 32}, landscape, 32),
                    Contains("64 x 24 x 32, which has the channels first, expected 32 channels"));
  CHECK_THROWS_WITH(reading({24, 32, 64}, landscape, 24),
                    Contains("24 x 32 x 64, expected 24 channels"));
}

TEST_CASE("a transformer's list of tokens is no map") {
  for (const Shape& shape : std::vector<Shape>{{1, 257, 384}, {1, 288, 384}, {1, 49, 2048}}) {
    CHECK_THROWS_WITH(reading(shape, landscape), Contains("may be a list of tokens"));
  }
}

}  // namespace hades::test::feature_maps
