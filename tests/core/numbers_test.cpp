#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include <doctest/doctest.h>

#include <hades/core/detail/numbers.hpp>
#include <hades/core/random.hpp>

#include "support/comma_locale.hpp"

TEST_CASE("without from_chars, numbers are rounded correctly in any locale") {
  using hades::detail::parse_with_strtod;
  const hades::test::CommaLocale locale;
  CHECK(parse_with_strtod<double>("0.1")->value == 0.1);
  CHECK(parse_with_strtod<double>("-.5E+1")->value == -5);
  CHECK(parse_with_strtod<double>("5.")->value == 5);
  CHECK(parse_with_strtod<double>("0." + std::string(400, '0') + "25e401")->value == 2.5);
  CHECK(parse_with_strtod<double>("-Infinity")->value == -std::numeric_limits<double>::infinity());
  CHECK(std::isnan(parse_with_strtod<double>("nan")->value));
  // A tie goes to the even neighbour, and the last of many digits breaks it.
  CHECK(parse_with_strtod<double>("9007199254740993")->value == 0x1p53);
  CHECK(parse_with_strtod<double>("9007199254740993.0000000000000000001")->value == 0x1p53 + 2);
  CHECK(parse_with_strtod<float>("16777217.0000000000000000001")->value == 0x1p24F + 2);
  for (const char* token : {"", "-", ".", "1,5", " 1", "0x1p3", "1e", "1e+", "e1", "1e1.5", "1.2.3",
                            "--1", "+1", ".inf", "infinite"}) {
    INFO(std::string(token));
    CHECK_FALSE(parse_with_strtod<double>(token));
  }
}

TEST_CASE("without from_chars, every double is read back from its shortest text") {
  hades::Random random(1);
  for (int power = -1074; power <= 1023; ++power) {
    const double number = std::ldexp(random.uniform(-2, 2), power);
    std::array<char, 32> text{};
    std::to_chars(text.data(), text.data() + text.size(), number);
    const auto read = hades::detail::parse_with_strtod<double>(text.data());
    REQUIRE(read);
    CHECK(read->value == number);
    CHECK(read->is_in_range);
  }
}

TEST_CASE("a number beyond its type's range is told from one within it") {
  using hades::detail::parse_wide_number;
  for (const char* token : {"1e-400", "-1e-99999999999999999999999"}) {
    CHECK(parse_wide_number<double>(token)->value == 0);
    CHECK_FALSE(parse_wide_number<double>(token)->is_in_range);
  }
  for (const char* token : {"1e400", "+1e99999999999999999999999"}) {
    CHECK(std::isinf(parse_wide_number<double>(token)->value));
    CHECK_FALSE(parse_wide_number<double>(token)->is_in_range);
  }
  CHECK(hades::detail::parse_with_strtod<double>("0.0e-400")->is_in_range);
  CHECK_FALSE(hades::detail::parse_finite<int>("99999999999"));
}
