// The names by which inference methods are chosen at run time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <hades/core/error.hpp>

namespace hades {

enum class MethodId { automatic, tree, bp, trws, icm, expansion, qpbo, cut, mean_field, lp, exact };

/// By MethodId. `infer` takes them all, though the last two only from `inference_methods_with_lp`.
inline constexpr auto method_names = std::to_array<std::string_view>(
    {"auto", "tree", "bp", "trws", "icm", "expansion", "qpbo", "cut", "mean-field", "lp", "exact"});

/// Those that AnySolver takes, which are the decoders of learning.
inline constexpr std::span<const std::string_view> any_solver_names(
    method_names.begin() + static_cast<int>(MethodId::bp),
    method_names.begin() + static_cast<int>(MethodId::cut) + 1);

[[nodiscard]] constexpr std::string_view name_of(MethodId method) {
  return method_names[static_cast<std::size_t>(method)];
}

/// "bp, trws or cut", for help texts and messages.
[[nodiscard]] inline std::string list_of_choices(std::span<const std::string_view> names) {
  std::string list;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (index > 0) {
      list += index + 1 == names.size() ? " or " : ", ";
    }
    list += names[index];
  }
  return list;
}

namespace detail {

inline void validate_any_solver_name(std::string_view name) {
  require<OptionError>(std::ranges::count(any_solver_names, name) == 1, "the inference method is '",
                       name, "', expected ", list_of_choices(any_solver_names));
}

}  // namespace detail

}  // namespace hades
