#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/io/uai.hpp>

namespace uai_test {

using namespace hades;
using doctest::Contains;

FactorModel parse(const std::string& text) {
  return read_uai(TextReader(text, "m.uai"));
}

TEST_CASE("the last variable of a scope runs fastest, however the file is saved") {
  const FactorModel model = parse(
      "\xEF\xBB\xBF"
      "BAYES\r\n2\r\n2 3 \r\n1\r\n2 1 0\r\n\r\n6\r\n1 2 +3\r\n4 0 6e0");
  CHECK(model.energy(std::vector{1, 0}) == -std::log(2));
  CHECK(model.energy(std::vector{0, 1}) == -std::log(3));
  CHECK(model.energy(std::vector{0, 2}) == forbidden<double>);
}

/// The energy that a file of this name gives to one value of a table.
double energy_of(const std::string& value, const std::string& name = "m.uai") {
  return read_uai(TextReader("MARKOV 1 1 1 1 0 1 " + value, name)).factors[0].energies[0];
}

TEST_CASE("the tables of an LG file hold natural logarithms") {
  CHECK(energy_of("3", "m.LG") == -3);
  CHECK(energy_of("-1.5", "m.lg") == 1.5);
  CHECK(energy_of("0", "m.LG") == 0);
  CHECK(energy_of("-1e-400", "m.LG") == 0);
  CHECK(energy_of("-inf", "m.LG") == forbidden<double>);
  CHECK(energy_of("-Infinity", "m.LG") == forbidden<double>);
  for (const std::string value : {"inf", "nan", "-nan", "1e400", "-1e400", "1,5"}) {
    CHECK_THROWS_WITH(energy_of(value, "m.LG"), Contains("expected a finite logarithm or -inf"));
  }
  CHECK(energy_of("3", "models.LG/m.uai") == -std::log(3));
  CHECK_THROWS_WITH(energy_of("-1.5"), Contains("name the file *.LG"));
}

TEST_CASE("a probability beyond the range of double keeps its logarithm") {
  const auto energy = [](double digits, double power_of_ten) {
    return doctest::Approx(-std::log(digits) - power_of_ten * std::numbers::ln10).epsilon(1e-14);
  };
  const std::string zeros(400, '0');
  CHECK(energy_of("1e-400") == energy(1, -400));
  CHECK(energy_of("+12.5E-99999") == energy(12.5, -99999));
  CHECK(energy_of("0.025e+400") == energy(2.5, 398));
  CHECK(energy_of("7e-324") == energy(7, -324));
  CHECK(energy_of("0." + zeros + "25") == energy(2.5, -401));
  CHECK(energy_of("25" + zeros) == energy(2.5, 401));
  CHECK(energy_of("0e-400") == forbidden<double>);
  CHECK(energy_of("-0.0") == forbidden<double>);
  for (const std::string value : {"-1e-400", "-1e400", "1e-400x", "inf", "+-0", "1e"}) {
    CHECK_THROWS_WITH(energy_of(value), Contains("value 0 of factor 0 is"));
  }
}

TEST_CASE("comments may stand anywhere in a model and in evidence") {
  const FactorModel model = parse(
      "c 2 variables\n% 1 factor\nMARKOV # 7\n2\n2 2#3\n  // 4\n1\n1 1\nC\n2\n0.25\nc 1\n4\n# end");
  CHECK(model.label_counts == std::vector{2, 2});
  CHECK(model.factors[0].energies == std::vector{-std::log(0.25), -std::log(4)});
  for (const std::string text : {"c seen\n1 0 1 # rain", "#\n1\nc one sample\n1 0 1"}) {
    CHECK(read_uai_evidence(TextReader(text, "m.evid"), model) == std::vector<Observation>{{0, 1}});
  }
  CHECK_THROWS_WITH((void)parse("c\nMARKOV 1 2 1 1 0 2 30% 70%"), Contains("m.uai:2: value 0"));
}

TEST_CASE("a bad UAI file is refused with its line and cause") {
  const auto refuses = [](const std::string& text, const char* cause) {
    CHECK_THROWS_WITH((void)parse(text), Contains(cause));
  };
  refuses("", "the file ends before its type");
  refuses("MRF 1 2 0", "m.uai:1: the type is 'MRF'");
  refuses("MARKOV\n2000000000\n2", "m.uai:2: the number of variables is 2000000000");
  refuses("MARKOV 1 2000000000 0", "the cardinality of variable 0 is '2000000000'");
  refuses("MARKOV 1 0 0", "the cardinality of variable 0 is '0'");
  refuses("MARKOV 1 2 1\n1 1\n2 1 1", "m.uai:2: a variable of factor 0 is '1'");
  refuses("MARKOV 1 2 1 1 0 3 1 1 1", "is 3, but its variables have 2 joint labels");
  refuses("MARKOV 1 2 1 1 0 2 1 nan", "value 1 of factor 0 is 'nan'");
  refuses("MARKOV 1 2 1 1 0 2 -1 1", "which is negative");
  refuses("MARKOV 1 2 1 1 0 2 0.25", "the file ends before value 1 of factor 0");
  refuses("MARKOV 1 2 1 1 0 2 1 1 1", "follows the last of the 1 tables");
}

TEST_CASE("evidence is read in its old and new forms") {
  const auto evidence = [model = parse("MARKOV 2 2 3 0")](const std::string& text) {
    return read_uai_evidence(TextReader(text, "m.evid"), model);
  };
  CHECK(evidence("1 1 2") == std::vector<Observation>{{1, 2}});
  CHECK(evidence("1\n1 1 2") == std::vector<Observation>{{1, 2}});
  CHECK(evidence("1\n0\n").empty());
  CHECK(evidence("0").empty());
  CHECK_THROWS_WITH(evidence(""), Contains("the file is empty"));
  CHECK_THROWS_WITH(evidence("1 0 2"), Contains("the value of variable 0 is '2'"));
  CHECK_THROWS_WITH(evidence("2 0 0 0 1"), Contains("observed as both 0 and 1"));
  CHECK_THROWS_WITH(evidence("2 0 0 1"), Contains("the file ends before"));
}

}  // namespace uai_test
