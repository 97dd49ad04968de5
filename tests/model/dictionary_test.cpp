#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <hades/core/random.hpp>
#include <hades/model/dictionary.hpp>

TEST_CASE("a dictionary numbers names as a map would") {
  hades::Random random(1);
  const auto random_name = [&] {
    std::string name(random.below(30), 'a');
    for (int change = 0; change < 3 && !name.empty(); ++change) {
      name[random.below(static_cast<int>(name.size()))] = "\0\xff"[random.below(2)];
    }
    return name;
  };
  hades::Dictionary dictionary;
  std::map<std::string, int> expected;
  for (int draw = 0; draw < 5000; ++draw) {
    const std::string name = random_name();
    const int number = expected.try_emplace(name, expected.size()).first->second;
    REQUIRE(dictionary.add(name) == number);
    REQUIRE(dictionary.name(number) == name);
  }

  std::vector<std::string> queries(2000);
  std::ranges::generate(queries, random_name);
  const std::vector<int> numbers = dictionary.find_all(
      queries.size(), [&](std::size_t index) -> std::string_view { return queries[index]; });
  for (std::size_t index = 0; index < queries.size(); ++index) {
    const auto known = expected.find(queries[index]);
    REQUIRE(numbers[index] ==
            (known == expected.end() ? hades::Dictionary::absent : known->second));
    REQUIRE(dictionary.find(queries[index]) == numbers[index]);
  }
}
