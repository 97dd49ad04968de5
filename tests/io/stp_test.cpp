#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <hades/io/stp.hpp>

#include "support/scratch_folder.hpp"

namespace hades::test::stp {

const std::string clean =
    "33D32945 STP File, STP Format Version 1.0\n"
    "SECTION Comment\nName \"path\"\nEND\n"
    "SECTION Graph\nNodes 3\nEdges 2\nE 1 2\nE 3 2\nEND\n"
    "SECTION Terminals\nTerminals 3\nT 1 2.5\nT 2 -1\nT 3 4\nEND\n"
    "EOF\n";

WeightedGraph read(std::string_view text) {
  const ScratchFolder folder;
  return read_stp(folder.write("graph.stp", text));
}

std::string with(std::string_view old_text, std::string_view new_text) {
  return std::string(clean).replace(clean.find(old_text), old_text.size(), new_text);
}

TEST_CASE("an STP file reads alike however it is typed") {
  const std::string typed =
      "\xEF\xBB\xBFsection comments\r\nend\r\n\r\n# a remark\r\n"
      "section graph\r\n  nodes\t3\r\ne 1 2 \r\ne 2 2\r\ne 3 2\r\nend\r\n"
      "Section Terminals\r\nt 3 +4\r\nt 1 25e-1\r\nt 2 -1.0\r\nEnd\r\n"
      "Section Coordinates\r\nDD 1 0 0\r\nEnd";
  for (const std::string& text : {clean, typed}) {
    const auto [topology, weights] = read(text);
    CHECK(weights == std::vector{2.5, -1.0, 4.0});
    CHECK(std::ranges::equal(topology.edges(), std::vector<Edge>{{0, 1}, {2, 1}}));
  }
  CHECK(read("SECTION Graph\nNodes 0\nEND\n").weights.empty());
}

TEST_CASE("a malformed STP file gets its line and the cause") {
  const std::vector<std::pair<std::string, const char*>> faults{
      {"", "no SECTION Graph"},
      {with("E 3 2", "E 4 2"), ":9: there is no node 4"},
      {with("E 3 2", "E 0 2"), ":9: there is no node 0"},
      {with("E 3 2", "E 3"), ":9: the node is missing"},
      {with("E 3 2", "E 3 2 7"), ":9: the line goes on with '7'; an edge has no cost"},
      {with("E 3 2", "A 3 2"), ":9: found 'A' in SECTION Graph"},
      {with("Edges 2", "Edges 3"), ":10: the section declares 3 edges but lists 2"},
      {with("Nodes 3", "Nodes 2000000000"), ":6: the file is too short"},
      {with("Nodes 3", "Nodes 4"), "node 4 has no weight"},
      {with("Nodes 3\n", ""), ":7: a node is named before the Nodes line"},
      {with("T 2 -1", "T 2 nan"), ":14: the weight is 'nan'"},
      {with("T 2 -1", "T 2"), ":14: the weight is missing"},
      {with("T 2 -1", "T 1 -1"), ":14: node 1 has a weight already"},
      {with("T 2 -1", "Root 2"), ":14: found 'Root'"},
      {with("END\nEOF\n", ""), ":15: the section has no END"},
      {with("EOF", "SECTION MaximumDegrees"), ":17: SECTION 'MaximumDegrees' is no part"},
  };
  for (const auto& [text, message] : faults) {
    CHECK_THROWS_WITH_AS(read(text), doctest::Contains(message), Error);
  }
}

}  // namespace hades::test::stp
