// Inference on factor models, against enumeration and published answers.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/core/random.hpp>
#include <hades/workflow/infer.hpp>

#include "support/real_data.hpp"

namespace infer_test {

using namespace hades;

/// Scopes of 0 to 4 variables, unsorted and with repeats.
FactorModel random_factors(Random& random, int factors) {
  FactorModel model;
  for (int variable = 0; variable < 6; ++variable) {
    model.label_counts.push_back(1 + random.below(3));
  }
  model.factors.resize(factors);
  for (auto& [scope, energies] : model.factors) {
    scope.resize(random.below(5));
    std::ranges::generate(scope, [&] { return random.below(6); });
    energies.resize(static_cast<std::size_t>(model.table_size(scope)));
    std::ranges::generate(
        energies, [&] { return random.below(8) == 0 ? forbidden<double> : random.normal(); });
  }
  return model;
}

struct Enumeration {
  double least = forbidden<double>;
  double z = 0;
  double z_with_first_zero = 0;
};

Enumeration enumerate(const FactorModel& model, Observation observed) {
  Enumeration exact;
  std::vector<int> labels(6);
  for (int code = 0; code < model.table_size(std::vector{0, 1, 2, 3, 4, 5}); ++code) {
    for (int variable = 0, rest = code; variable < 6; rest /= model.label_counts[variable++]) {
      labels[variable] = rest % model.label_counts[variable];
    }
    if (labels[observed.variable] == observed.label) {
      exact.least = std::min(exact.least, model.energy(labels));
      exact.z += std::exp(-model.energy(labels));
      exact.z_with_first_zero += labels[0] == 0 ? std::exp(-model.energy(labels)) : 0;
    }
  }
  return exact;
}

TEST_CASE("factors of any order and evidence give the enumerated answers") {
  int forests = 0;
  for (int seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const FactorModel model = random_factors(random, 1 + seed % 8);
    const Observation observed{seed % 6, random.below(model.label_counts[seed % 6])};
    const Enumeration exact = enumerate(model, observed);
    const auto [map, marginals] = infer(model, std::vector{observed}, {.marginals = true});
    if (exact.z == 0) {
      CHECK(map.feasibility() == Feasibility::infeasible);
      continue;
    }
    CHECK(map.energy == doctest::Approx(exact.least));
    CHECK(map.labels[observed.variable] == observed.label);
    CHECK(marginals->probabilities[observed.variable][observed.label] == 1);
    if (marginals->kind == LogZKind::exact) {
      ++forests;
      CHECK(marginals->log_z == doctest::Approx(std::log(exact.z)));
      CHECK(marginals->probabilities[0][0] == doctest::Approx(exact.z_with_first_zero / exact.z));
    }
  }
  CHECK(forests > 50);
}

TEST_CASE("factors of one shape share the tables that tie them to their variables") {
  Random random;
  FactorModel model{std::vector(6, 3)};
  for (int first = 0; first < 4; ++first) {
    Factor factor{{first, first + 1, first + 2}, std::vector<double>(27)};
    std::ranges::generate(factor.energies, [&] { return random.normal(); });
    model.factors.push_back(factor);
  }
  model.factors[3].energies[5] = forbidden<double>;
  CHECK(PairwiseReduction(model).model().tables().size() == 6);
  CHECK(infer(model, std::vector<Observation>{{0, 1}}).map.energy ==
        doctest::Approx(enumerate(model, {0, 1}).least));
}

void check_published(const std::string& name, double optimum, const std::string& log_z) {
  CAPTURE(name);
  const auto path = test::data_path("uai") / name;
  const std::filesystem::path evidence_path = path.string() + ".evid";
  const FactorModel model = read_uai(path);
  const auto evidence = std::filesystem::exists(evidence_path)
                            ? read_uai_evidence(evidence_path, model)
                            : std::vector<Observation>{};
  CHECK(infer(model, evidence, {"trws"}).map.lower_bound <= optimum + 1e-6);
  const MapResult best = infer(model, evidence).map;
  CHECK(best.lower_bound <= optimum + 1e-6);
  CHECK(best.feasibility() == Feasibility::feasible);
  for (const char* family : {"Segmentation", "ObjectDetection", "pdb"}) {
    if (name.find(family) != std::string::npos) {
      CHECK(std::abs(best.energy - optimum) < 1e-6);
    }
  }
  if (const auto published = parse_number<double>(log_z)) {
    const double bound = infer(model, evidence, {"mean-field", true}).marginals->log_z;
    CHECK(std::isfinite(bound));
    CHECK(bound <= *published + 2e-3);
  }
}

REAL_DATA_TEST_CASE("the UAI competition models meet their published answers", "uai") {
  TextReader table(test::data_path("uai/optima.tsv"));
  table.next_line();
  int models = 0;
  for (; auto line = table.next_line(); ++models) {
    const std::string name(detail::take_token(*line));
    const auto optimum = table.number<double>(detail::take_token(*line), "the optimum");
    check_published(name, optimum, std::string(line->substr(line->rfind('\t') + 1)));
  }
  CHECK(models > 0);
}

}  // namespace infer_test
