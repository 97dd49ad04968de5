// Keeps a program from paying for the parts of the library that it does not use.
#pragma once

#include <type_traits>

namespace hades::detail {

/// A compiler instantiates every template that an inline function calls, Eigen's above all, even if
/// nothing calls that function. `template <CompiledOnUse = void>` puts this off until something
/// does. It goes before heavy functions and classes, and before those that lead to them.
template <class T>
concept CompiledOnUse = std::is_void_v<T>;

}  // namespace hades::detail
