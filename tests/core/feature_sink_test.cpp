#include <vector>

#include <doctest/doctest.h>

#include <hades/core/detail/feature_buffer.hpp>
#include <hades/core/feature_sink.hpp>
#include <hades/core/random.hpp>

TEST_CASE("a buffer's sparse sum equals the dense one, whatever overlaps") {
  constexpr int dimension = 70'000;  // So that a compact sink lists its entries.
  hades::Random random(1);
  hades::detail::FeatureBuffer buffer(dimension);
  hades::SparseVector sum;
  for (int trial = 0; trial < 100; ++trial) {
    const auto sink = [&] {
      return trial < 40 || trial % 2 == 0 ? buffer.compact_sink() : buffer.sink();
    };
    Eigen::VectorXd expected = Eigen::VectorXd::Zero(dimension);
    for (int write = 0; write < trial % 7; ++write) {
      const int start = random.below(50);
      const Eigen::VectorXf run = Eigen::VectorXf::LinSpaced(2 + random.below(8), -1, 3);
      sink().scaled(2).add(start, run);
      expected.segment(start, run.size()) += 2 * run.cast<double>();

      const std::vector<hades::SparseEntry> entries{{random.below(10), 0.5F}};
      sink().add(start, -1.0);
      sink().add(3, entries, 5);
      expected[start] -= 1;
      expected[3 + 5 * entries[0].index] += 0.5;
    }
    sink().scaled(0.25).add(sum);
    sum.add_to(expected.data(), 0.25);
    buffer.take(sum);
    Eigen::VectorXd found = Eigen::VectorXd::Zero(dimension);
    sum.add_to(found.data(), 1);
    CHECK((found - expected).norm() < 1e-12);
    CHECK(sum.squared_norm() == doctest::Approx(expected.squaredNorm()));
    CHECK(sum.dot(expected.data()) == doctest::Approx(expected.squaredNorm()));
  }
}

TEST_CASE("a feature index outside the dimension throws") {
  hades::detail::FeatureBuffer buffer(4);
  CHECK_THROWS_WITH(buffer.sink().add(4, 1.0),
                    "feature index 4 is outside the problem's dimension of 4");
  CHECK_THROWS_AS(buffer.sink().add(-1, 1.0), hades::Error);
  CHECK_THROWS_AS(buffer.sink().add(2, Eigen::Vector3d::Ones()), hades::Error);
  CHECK_THROWS_AS(hades::detail::FeatureBuffer(1 << 30).compact_sink().add(1 << 30, 1.0),
                  hades::Error);
}

TEST_CASE("a sparse vector that does not fit is refused before anything is written") {
  std::vector<double> dense(4);
  const hades::FeatureSink sink(dense);
  CHECK_THROWS_AS(sink.add({.runs = {}, .singles = {0, 4}, .values = {1, 1}}), hades::Error);
  CHECK_THROWS_AS(sink.add({.runs = {{3, 2}}, .singles = {}, .values = {1, 1}}), hades::Error);
  CHECK_THROWS_AS(sink.add({.runs = {{0, 2}}, .singles = {}, .values = {1}}), hades::Error);
  CHECK(dense == std::vector<double>(4));
}
