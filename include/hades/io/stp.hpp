// Reads a node-weighted graph from SteinLib's STP format, as the DIMACS challenge on
// maximum-weight connected subgraphs uses it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/core/detail/ascii.hpp>
#include <hades/graph/topology.hpp>
#include <hades/io/text.hpp>

namespace hades {

/// Node v of the file is node v - 1 here.
struct WeightedGraph {
  Topology topology;
  std::vector<double> weights;
};

namespace detail {

class StpReader {
 public:
  explicit StpReader(TextReader text) : text_(std::move(text)) {}

  WeightedGraph read() && {
    while (next_statement() && !is("eof")) {
      if (is("section")) {
        read_section();
      } else if (!is("33d32945")) {
        text_.fail("found ", excerpt(keyword_), ", expected SECTION or EOF");
      }
    }
    if (!node_count_) {
      text_.fail("the file has no SECTION Graph");
    }
    const auto unweighted = std::ranges::find(has_weight_, false);
    if (unweighted != has_weight_.end()) {
      text_.fail("node ", unweighted - has_weight_.begin() + 1,
                 " has no weight; expected 'T node weight' for every node in SECTION Terminals");
    }
    return {Topology(*node_count_, std::move(edges_)), std::move(weights_)};
  }

 private:
  /// Moves to the next line that is neither blank nor a remark, and takes its first word.
  bool next_statement() {
    while (const std::optional<std::string_view> line = text_.next_line()) {
      rest_ = line->substr(0, line->find('#'));
      keyword_ = take_token(rest_);
      if (!keyword_.empty()) {
        return true;
      }
    }
    return false;
  }

  /// Moves to the next line of a section. False at its END.
  bool next_in_section() {
    if (!next_statement() || is("section") || is("eof")) {
      text_.fail("the section has no END");
    }
    return !is("end");
  }

  [[nodiscard]] bool is(std::string_view word) const { return lower_case(keyword_) == word; }

  void read_section() {
    keyword_ = trimmed(rest_);
    if (is("graph")) {
      read_graph();
    } else if (is("terminals")) {
      read_terminals();
    } else if (is("comment") || is("comments") || is("coordinates") || is("drawing") ||
               is("tree decomposition")) {
      while (next_in_section()) {
      }
    } else {
      text_.fail("SECTION ", excerpt(keyword_), " is no part of a connected subgraph problem");
    }
  }

  void read_graph() {
    std::optional<int> declared;
    int listed = 0;
    while (next_in_section()) {
      if (is("nodes")) {
        read_node_count();
      } else if (is("edges")) {
        declared = count("the number of edges");
      } else if (is("e")) {
        read_edge();
        ++listed;
      } else {
        text_.fail("found ", excerpt(keyword_), " in SECTION Graph, expected Nodes, Edges or E");
      }
    }
    if (!node_count_) {
      text_.fail("SECTION Graph has no Nodes line");
    }
    require_count("edges", declared, listed);
  }

  void read_node_count() {
    if (node_count_) {
      text_.fail("the number of nodes is given twice");
    }
    node_count_ = count("the number of nodes");
    if (std::cmp_greater(*node_count_, text_.bytes_left())) {
      text_.fail("the file is too short to hold the weights of ", *node_count_, " nodes");
    }
    weights_.resize(*node_count_);
    has_weight_.resize(*node_count_);
  }

  void read_edge() {
    const Edge edge{node(), node()};
    require_end_of_line("an edge has no cost in a connected subgraph problem");
    if (edge.from != edge.to) {
      edges_.push_back(edge);
    }
  }

  void read_terminals() {
    std::optional<int> declared;
    int listed = 0;
    while (next_in_section()) {
      if (is("terminals")) {
        declared = count("the number of terminals");
      } else if (is("t")) {
        read_weight();
        ++listed;
      } else {
        text_.fail("found ", excerpt(keyword_), " in SECTION Terminals, expected Terminals or T");
      }
    }
    require_count("terminals", declared, listed);
  }

  void read_weight() {
    const int index = node();
    if (has_weight_[index]) {
      text_.fail("node ", index + 1, " has a weight already");
    }
    has_weight_[index] = true;
    weights_[index] = text_.number<double>(take_token(rest_), "the weight");
    require_end_of_line("expected 'T node weight'");
  }

  int node() {
    if (!node_count_) {
      text_.fail("a node is named before the Nodes line");
    }
    const int number = text_.number<int>(take_token(rest_), "the node");
    if (number < 1 || number > *node_count_) {
      text_.fail("there is no node ", number, "; nodes count from 1 to ", *node_count_);
    }
    return number - 1;
  }

  int count(std::string_view what) {
    const int value = text_.number<int>(take_token(rest_), what);
    if (value < 0) {
      text_.fail(what, " is ", value, ", expected 0 or more");
    }
    require_end_of_line("expected one number");
    return value;
  }

  void require_end_of_line(std::string_view reason) const {
    if (!trimmed(rest_).empty()) {
      text_.fail("the line goes on with ", excerpt(trimmed(rest_)), "; ", reason);
    }
  }

  void require_count(std::string_view what, std::optional<int> declared, int listed) const {
    if (declared && *declared != listed) {
      text_.fail("the section declares ", *declared, ' ', what, " but lists ", listed);
    }
  }

  TextReader text_;
  std::string_view keyword_;
  std::string_view rest_;
  std::optional<int> node_count_;
  std::vector<Edge> edges_;
  std::vector<double> weights_;
  std::vector<bool> has_weight_;
};

}  // namespace detail

/// Self-loops are dropped. Anything that would make it another problem, such as an edge cost, a
/// root or a degree limit, is an error that names the line.
[[nodiscard]] inline WeightedGraph read_stp(const std::filesystem::path& path) {
  return detail::StpReader(TextReader(path)).read();
}

}  // namespace hades
