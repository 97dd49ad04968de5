// Access to the real data sets, which are no part of the project.
#pragma once

#include <filesystem>

#include <doctest/doctest.h>

namespace hades::test {

inline std::filesystem::path data_path(const std::filesystem::path& relative) {
  return std::filesystem::path(HADES_DATA_DIR) / relative;
}

}  // namespace hades::test

/// A test case that is skipped where `data_set` is absent.
#define REAL_DATA_TEST_CASE(name, data_set)          \
  TEST_CASE(name* doctest::test_suite("real data") * \
            doctest::skip(!std::filesystem::exists(hades::test::data_path(data_set))))
