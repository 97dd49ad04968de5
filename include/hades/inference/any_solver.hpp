// A minimiser chosen by name at run time, so that a learner is compiled once for all of them.
// Needs Boost.Graph (the target hades::boost_graph).
#pragma once

#include <concepts>
#include <string_view>
#include <variant>
#include <vector>

#include <hades/core/error.hpp>
#include <hades/inference/alpha_expansion.hpp>
#include <hades/inference/graph_cut.hpp>
#include <hades/inference/icm.hpp>
#include <hades/inference/map_solver.hpp>
#include <hades/inference/max_product.hpp>
#include <hades/inference/method_names.hpp>

namespace hades {

/// Each method has its default options.
template <std::floating_point Value = float>
class AnySolver {
 public:
  using Scalar = Value;

  AnySolver() = default;

  /// One of `any_solver_names`.
  explicit AnySolver(std::string_view name) {
    if (name == name_of(MethodId::trws)) {
      method_ = Trws<Scalar>{};
    } else if (name == name_of(MethodId::icm)) {
      method_ = Icm<Scalar>{};
    } else if (name == name_of(MethodId::expansion)) {
      method_ = AlphaExpansion<Scalar>{};
    } else if (name == name_of(MethodId::qpbo)) {
      method_ = Qpbo<Scalar>{};
    } else if (name == name_of(MethodId::cut)) {
      method_ = GraphCut<Scalar>{};
    } else {
      detail::validate_any_solver_name(name);
    }
  }

  [[nodiscard]] std::string_view name() const { return any_solver_names[method_.index()]; }

  [[nodiscard]] bool proves_bounds() const {
    return std::visit([](const auto& method) { return detail::may_prove_bounds(method); }, method_);
  }

  [[nodiscard]] bool is_default_trws() const {
    return std::holds_alternative<Trws<Scalar>>(method_);
  }

  const MapResult& solve(const PairwiseModel<Scalar>& model) {
    return std::visit([&](auto& method) -> const MapResult& { return method.solve(model); },
                      method_);
  }

  /// A method that passes no messages ignores both `messages` and `sweeps`.
  const MapResult& solve(const PairwiseModel<Scalar>& model, std::vector<Scalar>& messages,
                         int sweeps) {
    const auto run = [&]<class Method>(Method& method) -> const MapResult& {
      if constexpr (WarmMapSolver<Method>) {
        return method.solve(model, messages, sweeps);
      } else {
        return method.solve(model);
      }
    };
    return std::visit(run, method_);
  }

 private:
  /// In the order of `any_solver_names`.
  std::variant<BeliefPropagation<Scalar>, Trws<Scalar>, Icm<Scalar>, AlphaExpansion<Scalar>,
               Qpbo<Scalar>, GraphCut<Scalar>>
      method_;
};

}  // namespace hades
