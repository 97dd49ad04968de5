#include <algorithm>
#include <set>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/detail/sampler.hpp>

namespace sampler_test {

using hades::Sampling;
using hades::detail::Sampler;

std::vector<int> next_round(Sampler& sampler, const std::vector<double>& gaps = {}) {
  std::vector<int> round;
  sampler.start_round(gaps);
  while (!sampler.round_is_over()) {
    const auto batch = sampler.next_batch(4, 1e9);
    CHECK(std::set(batch.begin(), batch.end()).size() == batch.size());
    round.insert(round.end(), batch.begin(), batch.end());
  }
  return round;
}

TEST_CASE("each kind of sampling deals its own rounds, and no batch holds an example twice") {
  Sampler fixed(5, Sampling::fixed, 0.6, 0);
  CHECK(next_round(fixed) == std::vector{0, 1, 2});
  CHECK(next_round(fixed) == std::vector{3, 4, 0});

  Sampler tiny(5, Sampling::permuted, 1e-9, 0);
  CHECK(next_round(tiny).size() == 1);

  Sampler permuted(100, Sampling::permuted, 1, 0);
  const std::vector<int> first = next_round(permuted);
  CHECK(std::set(first.begin(), first.end()).size() == 100);
  CHECK(first != next_round(permuted));

  Sampler uniform(100, Sampling::uniform, 1, 0);
  const std::vector<int> drawn = next_round(uniform);
  CHECK(std::set(drawn.begin(), drawn.end()).size() < 80);
}

TEST_CASE("sampling by gap visits all once, then favours large gaps but starves none") {
  std::vector<double> gaps(100);
  gaps[3] = 1;
  Sampler sampler(100, Sampling::by_gap, 1, 0);
  CHECK(std::ranges::count(next_round(sampler, gaps), 3) == 1);
  std::set<int> seen;
  for (int round = 0; round < 40; ++round) {
    const std::vector<int> visits = next_round(sampler, gaps);
    CHECK(std::ranges::count(visits, 3) >= 50);
    seen.insert(visits.begin(), visits.end());
  }
  CHECK(seen.size() == 100);
}

TEST_CASE("gaps whose reciprocal overflows still give one round") {
  Sampler sampler(1, hades::Sampling::by_gap, 1, 0);
  const std::vector gaps{1e-320};
  for (int round = 0; round < 2; ++round) {
    sampler.start_round(gaps);
    CHECK(sampler.next_batch(4, 9).size() == 1);
    CHECK(sampler.round_is_over());
  }
}

}  // namespace sampler_test
