// Eigen's core, without the warnings that it draws under AVX and AVX-512.
#pragma once

#include <hades/core/detail/windows_macros.hpp>

#ifdef __GNUC__
#pragma GCC diagnostic push
// Eigen 3.4.0 declares variables that it does not use.
#pragma GCC diagnostic ignored "-Wunused-variable"
#ifndef __clang__
// g++ 12's intrinsics start from a register that is undefined on purpose.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#endif
#include <Eigen/Core>
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
