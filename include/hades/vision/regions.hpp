// Superpixels as a graph: their sizes, places and colours, who touches whom, and the edge types.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include <hades/graph/topology.hpp>
#include <hades/vision/lab.hpp>
#include <hades/vision/superpixels.hpp>

namespace hades {

/// A set of pixels, summed up. The centre of the top left pixel is (0, 0).
class PixelRegion {
 public:
  void add(const Stripe& stripe, const LabImage& lab) {
    const float* lightness = &lab[0](stripe.row, 0);
    const float* green_red = &lab[1](stripe.row, 0);
    const float* blue_yellow = &lab[2](stripe.row, 0);
    std::array<float, 3> sum{};
    for (int column = stripe.begin; column < stripe.end; ++column) {
      sum = {sum[0] + lightness[column], sum[1] + green_red[column], sum[2] + blue_yellow[column]};
    }
    const double length = stripe.length();
    colour_sum_ += Eigen::Vector3d(sum[0], sum[1], sum[2]);
    x_sum_ += length * (stripe.begin + stripe.end - 1) / 2;
    y_sum_ += length * stripe.row;
    area_ += length;
  }

  PixelRegion& operator+=(const PixelRegion& other) {
    colour_sum_ += other.colour_sum_;
    x_sum_ += other.x_sum_;
    y_sum_ += other.y_sum_;
    area_ += other.area_;
    return *this;
  }

  [[nodiscard]] double area() const { return area_; }
  [[nodiscard]] double x() const { return x_sum_ / area_; }
  [[nodiscard]] double y() const { return y_sum_ / area_; }
  [[nodiscard]] Eigen::Vector3d colour() const { return colour_sum_ / area_; }

 private:
  Eigen::Vector3d colour_sum_ = Eigen::Vector3d::Zero();
  double x_sum_ = 0;
  double y_sum_ = 0;
  double area_ = 0;
};

/// The CIELab distance between two regions' mean colours.
[[nodiscard]] inline double contrast(const PixelRegion& first, const PixelRegion& second) {
  return (first.colour() - second.colour()).norm();
}

namespace detail {

[[nodiscard]] inline std::vector<PixelRegion> measure_regions(const Superpixels& superpixels,
                                                              const LabImage& lab) {
  std::vector<PixelRegion> regions(superpixels.count);
  for (const Stripe& stripe : superpixels.stripes) {
    regions[stripe.id].add(stripe, lab);
  }
  return regions;
}

}  // namespace detail

/// One node per superpixel. Each edge runs from the higher centroid to the lower.
struct RegionGraph {
  int rows = 0;  ///< The image's size in pixels.
  int columns = 0;
  std::vector<PixelRegion> regions{};
  Topology topology{};
};

namespace detail {

/// Which regions touch, each pair once.
class RegionContacts {
 public:
  explicit RegionContacts(int regions) : later_neighbours_(regions) {}

  void add(int first, int second) {
    const auto [low, high] = std::minmax(first, second);
    std::vector<int>& known = later_neighbours_[low];
    if (low != high && std::ranges::find(known, high) == known.end()) {
      known.push_back(high);
    }
  }

  [[nodiscard]] RegionGraph graph(int rows, int columns, std::vector<PixelRegion> regions) const {
    const int count = static_cast<int>(regions.size());
    std::vector<Edge> edges;
    for (int node = 0; node < count; ++node) {
      for (const int other : later_neighbours_[node]) {
        const bool is_above = regions[node].y() <= regions[other].y();
        edges.push_back(is_above ? Edge{node, other} : Edge{other, node});
      }
    }
    return {rows, columns, std::move(regions), Topology(count, std::move(edges))};
  }

 private:
  std::vector<std::vector<int>> later_neighbours_;
};

}  // namespace detail

[[nodiscard]] inline RegionGraph make_region_graph(const Superpixels& superpixels,
                                                   const LabImage& lab) {
  detail::RegionContacts contacts(superpixels.count);
  detail::for_each_contact(superpixels.stripes, [&](int first, int second) {
    contacts.add(superpixels.stripes[first].id, superpixels.stripes[second].id);
  });
  return contacts.graph(superpixels.rows, superpixels.columns,
                        detail::measure_regions(superpixels, lab));
}

/// Sorts edges by contrast and orientation: type = 2 * contrast bin + (1 if lateral). The table of
/// a vertical type is indexed [upper label][lower label]; that of a lateral one is symmetric.
struct EdgeTypes {
  /// The contrasts at which one bin ends and the next begins.
  static constexpr std::array<double, 3> contrast_limits{5, 11, 22};
  static constexpr int count = 2 * (contrast_limits.size() + 1);

  [[nodiscard]] static constexpr bool is_lateral(int type) { return type % 2 == 1; }
  [[nodiscard]] static constexpr int contrast_bin(int type) { return type / 2; }

  [[nodiscard]] static int between(const PixelRegion& from, const PixelRegion& to) {
    const auto bin =
        std::ranges::upper_bound(contrast_limits, contrast(from, to)) - contrast_limits.begin();
    const bool lateral = std::abs(to.x() - from.x()) > std::abs(to.y() - from.y());
    return 2 * static_cast<int>(bin) + (lateral ? 1 : 0);
  }
};

}  // namespace hades
