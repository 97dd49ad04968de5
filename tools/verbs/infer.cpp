// hades infer
#include "verbs/infer.hpp"

#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <hades/workflow/infer_lp.hpp>

namespace hades::cli {
namespace {

/// An infinite number is written as null.
void print_json(const Inference& inference) {
  const auto& [map, marginals] = inference;
  nlohmann::ordered_json summary{{"status", name_of(map.feasibility())},
                                 {"optimal", inference.is_optimal()},
                                 {"energy", map.energy},
                                 {"lower_bound", map.lower_bound},
                                 {"labels", nullptr}};
  if (map.feasibility() == Feasibility::feasible) {
    summary["labels"] = map.labels;
  }
  if (marginals) {
    summary["log_z"] = marginals->log_z;
    summary["log_z_kind"] = name_of(marginals->kind);
    summary["converged"] = marginals->converged;
    summary["marginals"] = nullptr;
    if (map.feasibility() != Feasibility::infeasible) {
      summary["marginals"] = marginals->probabilities;
    }
  }
  fmt::print("{}\n", summary.dump());
}

void print_text(const Inference& inference) {
  const auto& [map, marginals] = inference;
  if (map.feasibility() == Feasibility::infeasible) {
    fmt::print("infeasible: every labelling has probability 0\n");
    return;
  }
  if (map.feasibility() == Feasibility::none_found) {
    fmt::print("none found: a labelling of positive probability may still exist\n");
  } else {
    fmt::print("energy {:.10g}, lower bound {:.10g}, {}\n", map.energy, map.lower_bound,
               inference.is_optimal() ? "proved optimal" : "not proved optimal");
    fmt::print("labels: {}\n", fmt::join(map.labels, " "));
  }
  if (marginals) {
    fmt::print("log Z {:.10g} ({}{})\n", marginals->log_z, name_of(marginals->kind),
               marginals->converged ? "" : ", not converged");
    for (int variable = 0; const std::vector<double>& row : marginals->probabilities) {
      fmt::print("variable {}: {:.6g}\n", variable++, fmt::join(row, " "));
    }
  }
}

}  // namespace

void run_infer(const InferArguments& arguments) {
  const Inference inference = infer_file(arguments.model, arguments.evidence, arguments.options,
                                         inference_methods_with_lp());
  arguments.json ? print_json(inference) : print_text(inference);
}

}  // namespace hades::cli
