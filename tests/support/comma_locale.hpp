// A host program's global locale with decimal commas and grouped digits, for one scope.
#pragma once

#include <clocale>
#include <locale>
#include <string>

namespace hades::test {

class CommaLocale {
 public:
  /// C's locale has to be installed, so it changes only where German is.
  CommaLocale() { std::setlocale(LC_ALL, "de_DE.UTF-8"); }
  CommaLocale(const CommaLocale&) = delete;
  CommaLocale& operator=(const CommaLocale&) = delete;
  ~CommaLocale() { std::locale::global(before_); }

 private:
  struct Punctuation : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };

  std::locale before_ = std::locale::global(std::locale(std::locale::classic(), new Punctuation));
};

}  // namespace hades::test
