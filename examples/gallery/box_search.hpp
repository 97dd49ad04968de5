// Finding an object's box in a picture of visual words (Blaschko and Lampert, 2008): a problem
// whose oracle is costly, with coarse levels and a local search.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include <hades/core/problem.hpp>
#include <hades/core/random.hpp>

namespace gallery {

inline constexpr int picture_side = 32;
inline constexpr int vocabulary = 50;
inline constexpr int quarter_count = 4;

/// The visual word of each cell, by row and column.
using WordPicture = std::array<std::array<std::uint8_t, picture_side>, picture_side>;

/// The cells in rows [top, bottom) and columns [left, right).
struct Box {
  int top = 0;
  int left = 0;
  int bottom = picture_side;
  int right = picture_side;

  [[nodiscard]] int area() const { return (bottom - top) * (right - left); }
  [[nodiscard]] bool is_valid() const {
    return 0 <= top && top < bottom && bottom <= picture_side && 0 <= left && left < right &&
           right <= picture_side;
  }

  [[nodiscard]] std::array<Box, quarter_count> quarters() const {
    const int row = (top + bottom) / 2;
    const int column = (left + right) / 2;
    return {{{top, left, row, column},
             {top, column, row, right},
             {row, left, bottom, column},
             {row, column, bottom, right}}};
  }

  bool operator==(const Box&) const = default;
};

/// The area that two boxes share, over the area that they cover.
inline double overlap(const Box& one, const Box& other) {
  const int rows = std::min(one.bottom, other.bottom) - std::max(one.top, other.top);
  const int columns = std::min(one.right, other.right) - std::max(one.left, other.left);
  const double shared = std::max(0, rows) * std::max(0, columns);
  return shared / (one.area() + other.area() - shared);
}

/// What one cell adds to the count of its word.
inline constexpr double cell_value = 0.01;

/// Tries every box whose sides lie on a grid. Each of its levels halves the grid's stride.
template <int level_count>
class GridSearch {
 public:
  int bind(hades::Weights w, const WordPicture& x, const Box& truth) {
    truth_ = truth;
    for (int quarter = 0; quarter < quarter_count; ++quarter) {
      auto& sums = sums_[quarter];
      for (int row = 0; row < picture_side; ++row) {
        double along_row = 0;
        for (int column = 0; column < picture_side; ++column) {
          along_row += cell_value * w[quarter * vocabulary + x[row][column]];
          sums[row + 1][column + 1] = sums[row][column + 1] + along_row;
        }
      }
    }
    return level_count;
  }

  double decode(int level, Box& y) const {
    const int stride = stride_of(level);
    double best = -std::numeric_limits<double>::infinity();
    for (int top = 0; top < picture_side; top += stride) {
      for (int bottom = top + stride; bottom <= picture_side; bottom += stride) {
        for (int left = 0; left < picture_side; left += stride) {
          for (int right = left + stride; right <= picture_side; right += stride) {
            const Box box{top, left, bottom, right};
            if (const double value = loss_and_score(box); value > best) {
              best = value;
              y = box;
            }
          }
        }
      }
    }
    return stride == 1 ? 0 : hades::unknown_excess;
  }

  /// The number of boxes.
  static double cost(int level) {
    const int lines = picture_side / stride_of(level) + 1;
    const double pairs_of_lines = lines * (lines - 1) / 2.0;
    return pairs_of_lines * pairs_of_lines;
  }

  [[nodiscard]] double score(const Box& box) const {
    const std::array quarters = box.quarters();
    double score = 0;
    for (int quarter = 0; quarter < quarter_count; ++quarter) {
      const auto& sums = sums_[quarter];
      const auto [top, left, bottom, right] = quarters[quarter];
      score += sums[bottom][right] - sums[bottom][left] - sums[top][right] + sums[top][left];
    }
    return score;
  }

  [[nodiscard]] double loss_and_score(const Box& box) const {
    return 1 - overlap(truth_, box) + score(box);
  }

 private:
  static int stride_of(int level) { return 1 << (level_count - 1 - level); }

  /// For each quarter, the weights of the cells above and to the left of each grid point.
  using RunningSums = std::array<std::array<double, picture_side + 1>, picture_side + 1>;
  std::array<RunningSums, quarter_count> sums_{};
  Box truth_;
};

/// Strides of 8, 4, 2 and 1, and a local search.
struct ClimbingSearch : GridSearch<4> {
  /// Moves one side at a time by one cell, for as long as that helps.
  void improve(Box& y) const {
    double best = loss_and_score(y);
    for (bool moved = true; moved;) {
      moved = false;
      for (int Box::* side : {&Box::top, &Box::left, &Box::bottom, &Box::right}) {
        for (const int step : {-1, 1}) {
          Box next = y;
          next.*side += step;
          if (next.is_valid() && loss_and_score(next) > best) {
            best = loss_and_score(next);
            y = next;
            moved = true;
          }
        }
      }
    }
  }
};

/// The features are the word counts in the box's four quarters.
template <class Oracle = ClimbingSearch>
struct BoxSearch {
  using Input = WordPicture;
  using Output = Box;

  static int dimension() { return quarter_count * vocabulary; }
  static double loss(const Box& truth, const Box& y) { return 1 - overlap(truth, y); }
  static Oracle make_oracle() { return {}; }

  static void add_features(const WordPicture& x, const Box& y, hades::FeatureSink out) {
    const std::array quarters = y.quarters();
    for (int quarter = 0; quarter < quarter_count; ++quarter) {
      const auto [top, left, bottom, right] = quarters[quarter];
      for (int row = top; row < bottom; ++row) {
        for (int column = left; column < right; ++column) {
          out.add(quarter * vocabulary + x[row][column], cell_value);
        }
      }
    }
  }

  /// A truth without area overlaps no box, so the loss is the same for all.
  static Box predict(hades::Weights w, const WordPicture& x) {
    GridSearch<1> search;
    Box y;
    search.decode(search.bind(w, x, {0, 0, 0, 0}) - 1, y);
    return y;
  }
};

using BoxExample = hades::Example<WordPicture, Box>;

/// Pictures of random words, in which each quarter of the true box draws a fifth of its words from
/// eight that are typical of that quarter.
inline std::vector<BoxExample> make_box_pictures(int count, std::uint64_t seed) {
  constexpr int typical_words = 8;
  constexpr double typical_share = 0.2;
  constexpr int shortest_side = 8;
  constexpr int longest_side = 24;
  hades::Random random(seed);
  std::vector<BoxExample> examples(count);
  for (auto& [picture, truth, weight] : examples) {
    for (auto& row : picture) {
      std::ranges::generate(row, [&] { return random.below(vocabulary); });
    }
    const int height = shortest_side + random.below(longest_side - shortest_side + 1);
    const int width = shortest_side + random.below(longest_side - shortest_side + 1);
    truth.top = random.below(picture_side - height + 1);
    truth.left = random.below(picture_side - width + 1);
    truth.bottom = truth.top + height;
    truth.right = truth.left + width;
    for (int quarter = 0; quarter < quarter_count; ++quarter) {
      const auto [top, left, bottom, right] = truth.quarters()[quarter];
      for (int row = top; row < bottom; ++row) {
        for (int column = left; column < right; ++column) {
          if (random.uniform() < typical_share) {
            picture[row][column] = quarter * typical_words + random.below(typical_words);
          }
        }
      }
    }
  }
  return examples;
}

}  // namespace gallery
