// Stereo matching by TRW-S. Without arguments it matches a random-dot pair that it makes itself.
//
//   example-stereo [LEFT RIGHT DISPARITIES [OUT.png]]
#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <utility>

#include <hades/core/random.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/io/file.hpp>
#include <hades/io/image.hpp>
#include <hades/io/text.hpp>

#include "stereo_energy.hpp"

namespace {

/// Noise in which a square floats before the background.
std::pair<hades::Image, hades::Image> random_dots() {
  constexpr int side = 96;
  hades::Random random(1);
  hades::Image right(side, side);
  for (hades::Rgb& pixel : right.values()) {
    pixel.fill(static_cast<std::uint8_t>(random.below(256)));
  }
  hades::Image left = right;
  for (int row = side / 4; row < 3 * side / 4; ++row) {
    for (int column = side / 4; column < 3 * side / 4; ++column) {
      left(row, column) = right(row, column - 6);
    }
  }
  return {left, right};
}

void match(const hades::Image& left, const hades::Image& right, int disparities,
           const std::string& output) {
  hades::require_writable(output);
  const hades::Topology grid = hades::grid_topology(left.rows(), left.columns());
  const hades::PairwiseModel<float> model = stereo::energy(grid, left, right, disparities, 2);
  const hades::MapResult result = hades::Trws<float>({.max_sweeps = 50}).solve(model);

  hades::Image picture(left.rows(), left.columns());
  for (int pixel = 0; pixel < grid.node_count(); ++pixel) {
    const int brightness = 255 * result.labels[pixel] / std::max(disparities - 1, 1);
    picture.values()[pixel].fill(static_cast<std::uint8_t>(brightness));
  }
  hades::write_file(output, hades::encode_png(picture));
  std::cout << "energy " << result.energy << ", lower bound " << result.lower_bound << ", wrote "
            << output << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string output = argc > 4 ? argv[4] : "disparity.png";
  if (argc == 1) {
    const auto [left, right] = random_dots();
    match(left, right, 8, output);
    return 0;
  }
  const auto disparities = hades::parse_number<int>(argc > 3 ? argv[3] : "");
  if (!disparities || argc > 5) {
    std::cerr << "usage: example-stereo [LEFT RIGHT DISPARITIES [OUT.png]]\n";
    return 2;
  }
  match(hades::read_image(argv[1]), hades::read_image(argv[2]), *disparities, output);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
