// Keeps a program from paying for the parts of the library that it does not use.
#pragma once

#include <type_traits>

namespace hades::detail {

/// A compiler instantiates every template that an inline function calls, Eigen's above all, even if
/// nothing calls that function. `template <CompiledOnUse = void>` puts this off until something
/// does. It goes before heavy functions and classes, and before those that lead to them.
template <class T>
concept CompiledOnUse = std::is_void_v<T>;

/// T, but unknown until `Use` is. Even in a template, a compiler works out at once the types of the
/// expressions whose operands it knows, and those of Eigen are slow to work out.
template <CompiledOnUse Use, class T>
using OnUse = std::enable_if_t<std::is_void_v<Use>, T>;

}  // namespace hades::detail
