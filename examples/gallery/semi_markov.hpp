// Chunking by a semi-Markov model (Sarawagi and Cohen, 2004), which scores whole segments and so
// can see their lengths and both their ends.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include <hades/core/problem.hpp>

namespace gallery {

/// The numbers of a token's attributes, such as its word and its part of speech.
using Token = std::array<int, 2>;

/// The tokens [start, end) as one chunk.
struct Segment {
  int start = 0;
  int end = 0;
  int type = 0;

  bool operator==(const Segment&) const = default;
};

/// An output covers the sentence with segments, in order. Each type has a weight for every
/// attribute in every role, for every length, and for every type that may come before it.
struct SemiMarkov {
  using Input = std::vector<Token>;
  using Output = std::vector<Segment>;
  static constexpr bool exact_oracle = true;
  static constexpr int longest_segment = 8;
  int types = 0;
  int attributes = 0;

  [[nodiscard]] int dimension() const { return (pair_row(types) + 1) * types; }

  /// The tokens whose type is wrong, and those that wrongly start a segment or fail to.
  static double loss(const Output& truth, const Output& y) {
    const std::vector<Tag> tags = tags_of(truth);
    double loss = 0;
    for (const auto [start, end, type] : y) {
      for (int position = start; position < end; ++position) {
        loss += tags[position] == Tag{type, position == start} ? 0 : 1;
      }
    }
    return loss;
  }

  void add_features(const Input& x, const Output& y, hades::FeatureSink out) const {
    int previous = types;
    for (const Segment& segment : y) {
      for_each_row(x, segment.start, segment.end,
                   [&](int row) { out.add(row * types + segment.type, 1); });
      out.add(pair_row(previous) * types + segment.type, 1);
      previous = segment.type;
    }
  }

  [[nodiscard]] Output most_violated(hades::Weights w, const Input& x, const Output& truth) const {
    return best_segments(w, x, tags_of(truth));
  }
  [[nodiscard]] Output predict(hades::Weights w, const Input& x) const {
    return best_segments(w, x, {});
  }

 private:
  enum Role { before, first, inside, last, after, role_count };

  struct Tag {
    int type = 0;
    bool starts = false;

    bool operator==(const Tag&) const = default;
  };

  /// The best way to cover the tokens up to some position, with a last segment of some type.
  struct Prefix {
    double value = -std::numeric_limits<double>::infinity();
    int start = 0;
    int previous_type = 0;
  };

  static std::vector<Tag> tags_of(const Output& segments) {
    std::vector<Tag> tags;
    for (const auto [start, end, type] : segments) {
      tags.push_back({type, true});
      tags.resize(end, {type, false});
    }
    return tags;
  }

  // The weights are a table with a column per type. Before the first segment comes type `types`.
  [[nodiscard]] int length_row(int length) const { return role_count * attributes + length - 1; }
  [[nodiscard]] int pair_row(int previous) const {
    return length_row(longest_segment) + 1 + previous;
  }

  /// Calls visit(row) for each feature of the segment [start, end) but its neighbour's type.
  void for_each_row(const Input& x, int start, int end, auto&& visit) const {
    const auto visit_token = [&](int position, Role role) {
      if (position >= 0 && position < std::ssize(x)) {
        for (const int attribute : x[position]) {
          visit(attribute * role_count + role);
        }
      }
    };
    visit_token(start - 1, before);
    visit_token(start, first);
    for (int position = start; position < end; ++position) {
      visit_token(position, inside);
    }
    visit_token(end - 1, last);
    visit_token(end, after);
    visit(length_row(end - start));
  }

  /// The score of the segment [start, end) under each type, and its loss if there are `tags`.
  void value_segment(hades::Weights w, const Input& x, const std::vector<Tag>& tags, int start,
                     int end, Eigen::VectorXd& values) const {
    values.setConstant(types, tags.empty() ? 0 : end - start);
    for_each_row(x, start, end, [&](int row) { values += w.segment(row * types, types); });
    for (int position = start; position < end && !tags.empty(); ++position) {
      values[tags[position].type] -= tags[position].starts == (position == start) ? 1 : 0;
    }
  }

  [[nodiscard]] Output best_segments(hades::Weights w, const Input& x,
                                     const std::vector<Tag>& tags) const {
    const int length = static_cast<int>(x.size());
    hades::Matrix<Prefix> prefixes(length + 1, types + 1);
    prefixes(0, types).value = 0;
    Eigen::VectorXd values;
    for (int end = 1; end <= length; ++end) {
      for (int start = std::max(0, end - longest_segment); start < end; ++start) {
        value_segment(w, x, tags, start, end, values);
        for (int previous = 0; previous <= types; ++previous) {
          for (int type = 0; type < types; ++type) {
            const double value = prefixes(start, previous).value + values[type] +
                                 w[pair_row(previous) * types + type];
            if (value > prefixes(end, type).value) {
              prefixes(end, type) = {value, start, previous};
            }
          }
        }
      }
    }
    return trace_back(prefixes);
  }

  [[nodiscard]] Output trace_back(const hades::Matrix<Prefix>& prefixes) const {
    int end = prefixes.rows() - 1;
    const Prefix* const whole = &prefixes(end, 0);
    int type = static_cast<int>(std::ranges::max_element(whole, whole + types, {}, &Prefix::value) -
                                whole);
    Output y;
    while (end > 0) {
      const Prefix& prefix = prefixes(end, type);
      y.push_back({prefix.start, end, type});
      end = prefix.start;
      type = prefix.previous_type;
    }
    std::ranges::reverse(y);
    return y;
  }
};

}  // namespace gallery
