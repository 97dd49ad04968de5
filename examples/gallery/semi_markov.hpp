// Chunking by a semi-Markov model (Sarawagi and Cohen, 2004), which scores whole segments and so
// can see their lengths and both their ends.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include <hades/core/problem.hpp>

namespace gallery {

/// The numbers of a token's attributes, such as its word and its part of speech.
using Token = std::vector<int>;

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
      for_each_role(x, segment.start, segment.end, [&](int position, Role role) {
        for (const int attribute : x[position]) {
          out.add((attribute * role_count + role) * types + segment.type, 1);
        }
      });
      out.add(length_row(segment.end - segment.start) * types + segment.type, 1);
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

  /// Calls visit(position, role) for the tokens in and around the segment [start, end).
  static void for_each_role(const Input& x, int start, int end, auto&& visit) {
    if (start > 0) {
      visit(start - 1, before);
    }
    visit(start, first);
    for (int position = start; position < end; ++position) {
      visit(position, inside);
    }
    visit(end - 1, last);
    if (end < std::ssize(x)) {
      visit(end, after);
    }
  }

  /// A column for each token and role, and a row for each type. With `tags`, it includes the loss.
  [[nodiscard]] Eigen::MatrixXd token_values(hades::Weights w, const Input& x,
                                             const std::vector<Tag>& tags) const {
    Eigen::MatrixXd values = Eigen::MatrixXd::Zero(types, role_count * std::ssize(x));
    const int width = role_count * types;
    for (int position = 0; position < std::ssize(x); ++position) {
      for (const int attribute : x[position]) {
        values.reshaped().segment(position * width, width) += w.segment(attribute * width, width);
      }
    }
    // Up to a constant, the loss is -1 for each token whose tag is right.
    for (int position = 0; position < std::ssize(tags); ++position) {
      const auto [type, starts] = tags[position];
      values(type, position * role_count + first) += starts ? -1 : 1;
      values(type, position * role_count + inside) += starts ? 0 : -1;
    }
    return values;
  }

  /// The best prefix that ends at `start` for a next segment of `type`, with their pair's score.
  [[nodiscard]] Prefix best_entry(hades::Weights w, const hades::Matrix<Prefix>& prefixes,
                                  int start, int type) const {
    Prefix best;
    for (int previous = 0; previous <= types; ++previous) {
      const double value = prefixes(start, previous).value + w[pair_row(previous) * types + type];
      best = value > best.value ? Prefix{value, start, previous} : best;
    }
    return best;
  }

  [[nodiscard]] Output best_segments(hades::Weights w, const Input& x,
                                     const std::vector<Tag>& tags) const {
    const int length = static_cast<int>(x.size());
    const Eigen::MatrixXd tokens = token_values(w, x, tags);
    hades::Matrix<Prefix> prefixes(length + 1, types + 1);
    prefixes(0, types).value = 0;
    for (int start = 0; start < length; ++start) {
      for (int type = 0; type < types; ++type) {
        const Prefix entry = best_entry(w, prefixes, start, type);
        for (int end = start + 1; end <= std::min(length, start + longest_segment); ++end) {
          Prefix longer = entry;
          longer.value += w[length_row(end - start) * types + type];
          for_each_role(x, start, end, [&](int position, Role role) {
            longer.value += tokens(type, position * role_count + role);
          });
          if (longer.value > prefixes(end, type).value) {
            prefixes(end, type) = longer;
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
