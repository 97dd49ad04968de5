// Inference on a factor model with a method chosen by name, in terms of the model's own variables.
// Needs Boost.Graph.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/graph/factor_model.hpp>
#include <hades/graph/pairwise_reduction.hpp>
#include <hades/inference/alpha_expansion.hpp>
#include <hades/inference/auto_solver.hpp>
#include <hades/inference/detail/deadline.hpp>
#include <hades/inference/detail/sweep_graph.hpp>
#include <hades/inference/graph_cut.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/inference/mean_field.hpp>
#include <hades/inference/method_names.hpp>
#include <hades/inference/sum_product.hpp>
#include <hades/io/text.hpp>
#include <hades/io/uai.hpp>
#include <hades/workflow/infer_options.hpp>

namespace hades {

struct VariableMarginals {
  std::vector<std::vector<double>> probabilities{};  ///< By variable, then label.
  double log_z = 0;                                  ///< Of the labellings that fit the evidence.
  LogZKind kind = LogZKind::estimate;
  bool converged = false;
};

struct Inference {
  MapResult map{};
  std::optional<VariableMarginals> marginals{};

  /// Whether the labelling is feasible and its bound proves it optimal.
  [[nodiscard]] bool is_optimal() const {
    return map.feasibility() == Feasibility::feasible &&
           detail::closes_gap<double>(map.lower_bound, map.energy);
  }
};

/// A minimiser that `infer` knows by name.
struct InferenceMethod {
  std::string_view name;
  MapResult (*minimise)(const PairwiseModel<double>& model, double seconds);
};

namespace detail {

using DoubleModel = PairwiseModel<double>;

inline const InferenceMethod& chosen_method(const InferOptions& options,
                                            std::span<const InferenceMethod> methods) {
  validate_time_limit(options.time_limit);
  std::vector<std::string_view> names;
  for (const InferenceMethod& method : methods) {
    if (method.name == options.method) {
      return method;
    }
    names.push_back(method.name);
  }
  fail<OptionError>("the method is ", excerpt(options.method), ", expected ",
                    list_of_choices(names));
}

inline MapResult minimise_forest(const DoubleModel& model, double /*seconds*/) {
  SweepGraph<double> graph;
  graph.build(model);
  require(graph.is_forest(), "the method 'tree' needs a forest, but the model has a cycle");
  return Trws<double>{}.solve(model);
}

inline MapResult minimise_automatically(const DoubleModel& model, double seconds) {
  return AutoSolver<double>({.time_limit = seconds}).solve(model);
}

inline VariableMarginals variable_marginals(const FactorModel& source,
                                            const PairwiseReduction& reduction,
                                            const MarginalResult& result) {
  VariableMarginals marginals{{}, result.log_z, result.kind, result.converged};
  for (int variable = 0; variable < source.variable_count(); ++variable) {
    auto& row = marginals.probabilities.emplace_back(source.label_counts[variable], 0.0);
    std::ranges::copy(result.marginals[reduction.node(variable)],
                      row.begin() + reduction.first_label(variable));
  }
  return marginals;
}

/// Marginals that start from the labelling of `found`. Either learns from the other that the model
/// is infeasible, and mean field replaces the labelling by its own.
inline MarginalResult find_marginals(const DoubleModel& model, bool mean_field, double seconds,
                                     MapResult& found) {
  SweepOptions sweeps = SumProduct<double>::defaults;
  sweeps.time_limit = seconds;
  MarginalResult result = mean_field ? MeanField<double>(sweeps).solve(model, found.labels)
                                     : SumProduct<double>(sweeps).solve(model, found.labels);
  if (mean_field && found.feasibility() == Feasibility::feasible) {
    found = {.labels = result.marginals.most_probable_labels(), .iterations = result.iterations};
    found.energy = model.energy(found.labels);
  }
  if (result.kind == LogZKind::exact && result.log_z == -forbidden<double>) {
    found.raise_bound(forbidden<double>);
  } else if (found.feasibility() == Feasibility::infeasible) {
    result.log_z = -forbidden<double>;
    result.kind = LogZKind::exact;
  }
  return result;
}

}  // namespace detail

/// They run for longer than AnySolver's, which a learner calls for every example in every pass.
inline constexpr auto inference_methods = std::to_array<InferenceMethod>({
    {name_of(MethodId::automatic), detail::minimise_automatically},
    {name_of(MethodId::tree), detail::minimise_forest},
    {name_of(MethodId::bp),
     [](const detail::DoubleModel& model, double seconds) {
       return BeliefPropagation<double>({.max_sweeps = 200, .damping = 0.5, .time_limit = seconds})
           .solve(model);
     }},
    {name_of(MethodId::trws),
     [](const detail::DoubleModel& model, double seconds) {
       return Trws<double>({.max_sweeps = 1000, .tolerance = 1e-10, .time_limit = seconds})
           .solve(model);
     }},
    {name_of(MethodId::cut),
     [](const detail::DoubleModel& model, double) { return GraphCut<double>{}.solve(model); }},
    {name_of(MethodId::qpbo),
     [](const detail::DoubleModel& model, double) { return Qpbo<double>{}.solve(model); }},
    {name_of(MethodId::expansion),
     [](const detail::DoubleModel& model, double seconds) {
       return AlphaExpansion<double>({.time_limit = seconds}).solve(model);
     }},
    {name_of(MethodId::icm),
     [](const detail::DoubleModel& model, double seconds) {
       return Icm<double>({.time_limit = seconds}).solve(model);
     }},
    // For the labelling that it starts from.
    {name_of(MethodId::mean_field), detail::minimise_automatically},
});

/// The least energy of `source` given `evidence`, and its marginals if asked, by the one of
/// `methods` that the options name.
[[nodiscard]] inline Inference infer(const FactorModel& source,
                                     std::span<const Observation> evidence = {},
                                     const InferOptions& options = {},
                                     std::span<const InferenceMethod> methods = inference_methods) {
  const InferenceMethod& method = detail::chosen_method(options, methods);
  const detail::Deadline deadline(options.time_limit);
  const PairwiseReduction reduction(source, evidence);
  const PairwiseModel<double>& model = reduction.model();
  const bool mean_field = options.method == name_of(MethodId::mean_field);
  const double share = options.marginals || mean_field ? 0.5 : 1;
  MapResult found = method.minimise(model, share * deadline.seconds_left());

  Inference inference;
  if (options.marginals || mean_field) {
    const MarginalResult result =
        detail::find_marginals(model, mean_field, deadline.seconds_left(), found);
    if (options.marginals) {
      inference.marginals = detail::variable_marginals(source, reduction, result);
    }
  }

  const std::vector<int> labels = reduction.variable_labels(found.labels);
  inference.map.offer(labels, source.energy(labels));
  inference.map.raise_bound(found.gap() == 0 ? inference.map.energy : found.lower_bound);
  inference.map.iterations = found.iterations;
  return inference;
}

/// The same for a UAI file and, unless its path is empty, a file of evidence.
[[nodiscard]] inline Inference infer_file(
    const std::filesystem::path& model_path, const std::filesystem::path& evidence_path = {},
    const InferOptions& options = {},
    std::span<const InferenceMethod> methods = inference_methods) {
  detail::chosen_method(options, methods);
  const FactorModel model = read_uai(model_path);
  const std::vector<Observation> evidence =
      evidence_path.empty() ? std::vector<Observation>{} : read_uai_evidence(evidence_path, model);
  try {
    return infer(model, evidence, options, methods);
  } catch (const Error& error) {
    fail(model_path.string(), ": ", error.what());
  }
}

}  // namespace hades
