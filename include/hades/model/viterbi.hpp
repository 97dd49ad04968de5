// The best labelling of a chain, and the next best ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/core/detail/label_panel.hpp>
#include <hades/model/detail/chain/scores.hpp>
#include <hades/model/label_mask.hpp>

namespace hades {

struct ScoredLabels {
  std::vector<int> labels;
  double score = 0;
};

/// The forward pass takes maxima only, a vector of labels at a time; the backward pass finds the
/// one argmax per token that it needs. Ties go to the lowest label, from the last token backwards.
class Viterbi {
 public:
  template <detail::CompiledOnUse = void>
  void decode(detail::ChainScores& scores, std::vector<int>& y) {
    const int length = scores.length();
    y.resize(length);
    if (length > 0) {
      solve(scores, Sums::plain, y);
      if (loses_digits(scores, y)) {
        solve(scores, Sums::relative, y);
      }
    }
  }

  /// The `count` best labellings, best first; fewer if fewer are allowed.
  ///
  /// Each later labelling follows an earlier one from the end, leaves it at one token, and goes on
  /// optimally from there. Every labelling arises in this way exactly once.
  template <detail::CompiledOnUse = void>
  [[nodiscard]] std::vector<ScoredLabels> decode_best(detail::ChainScores& scores, int count) {
    std::vector<ScoredLabels> found(1);
    decode(scores, found[0].labels);
    // Until the end, scores count from the best, which may be too large to tell the others apart.
    Detours detours;
    int free_tokens = scores.length();
    while (std::ssize(found) < count) {
      add_detours(scores, found, free_tokens, count - found.size(), detours);
      if (detours.empty()) {
        break;
      }
      const auto [score, detour] = *detours.begin();
      detours.erase(detours.begin());
      std::vector<int> y = found[detour.parent].labels;
      y[detour.position] = detour.label;
      complete(scores, detour.position, y);
      found.push_back({std::move(y), score});
      free_tokens = detour.position;
    }
    const double best_score = scores.total(found[0].labels);
    for (ScoredLabels& labelling : found) {
      labelling.score += best_score;
    }
    return found;
  }

 private:
  struct Detour {
    std::size_t parent;
    int position;
    int label;
  };
  using Detours = std::multimap<double, Detour, std::greater<>>;

  /// With fewer labels, looking for the rivals takes longer than it saves.
  static constexpr int most_unpruned_labels = 32;

  /// A huge score at one token, once in the running sums, rounds away those of all later tokens.
  /// Relative sums are measured from each token's best label, which prevents that but takes longer.
  enum class Sums { plain, relative };

  template <detail::CompiledOnUse = void>
  void solve(detail::ChainScores& scores, Sums sums, std::vector<int>& y) {
    forward(scores, sums);
    y.back() = detail::best_label(best_.values().last(scores.labels()));
    complete(scores, scores.length() - 1, y);
  }

  /// Whether, along `y`, some sum kept fewer digits of its smaller term than a float has.
  [[nodiscard]] bool loses_digits(detail::ChainScores& scores, std::span<const int> y) const {
    constexpr double widest_ratio = 0x1p29;  // 53 bits of a double, less 24 of a float.
    bool loses = false;
    for (int position = 1; position < scores.length(); ++position) {
      const double before = std::abs(arriving_(position, y[position]));
      const double own = std::abs(scores.emissions()(position, y[position]));
      loses |= std::max(before, own) > widest_ratio * std::min(before, own);
    }
    return loses;
  }

  /// Sums the token's prefix scores again, so that the best is 0.
  template <detail::CompiledOnUse Use = void>
  void make_relative(detail::OnUse<Use, detail::ChainScores>& scores, int position) {
    auto best = best_.row(position).array();
    const auto emissions = scores.emissions().row(position).array();
    best = emissions - emissions.maxCoeff();
    if (position > 0) {
      best += arriving_.row(position).array() - arriving_.row(position).maxCoeff();
      best -= best.maxCoeff();
    }
  }

  template <detail::CompiledOnUse = void>
  void forward(detail::ChainScores& scores, Sums sums) {
    const int labels = scores.labels();
    best_.resize(scores.length(), labels);
    arriving_.resize(scores.length(), labels);
    best_.row(0) = scores.emissions().row(0);
    for (int position = 1; position < scores.length(); ++position) {
      if (sums == Sums::relative) {
        make_relative(scores, position - 1);
      }
      if (labels > most_unpruned_labels) {
        step(scores, position, find_rivals(scores, position));
      } else {
        step(scores, position, std::views::iota(0, labels));
      }
    }
    if (sums == Sums::relative) {
      make_relative(scores, scores.length() - 1);
    }
  }

  /// Extends the best prefixes that end in one of the labels `sources` to `position`.
  [[gnu::flatten]] void step(detail::ChainScores& scores, int position, const auto& sources) {
    const int labels = scores.labels();
    const double* const table = scores.transitions(position);
    const double* const before = &best_(position - 1, 0);
    detail::for_each_panel(labels, [&](auto highest, int first) {
      const auto row = [&](std::ptrdiff_t previous) { return table + previous * labels + first; };
      highest.load(row(sources[0]), before[sources[0]]);
      for (int index = 1; index < std::ssize(sources); ++index) {
        highest.raise_to(row(sources[index]), before[sources[index]]);
      }
      highest.store(&arriving_(position, first));
      highest.add(&scores.emissions()(position, first));
      highest.store(&best_(position, first));
    });
  }

  /// The labels before `position` that may be the best way into some label there. One whose best
  /// step scores less than the leader's worst cannot, and in a trained model most are such.
  template <detail::CompiledOnUse = void>
  std::span<const int> find_rivals(detail::ChainScores& scores, int position) {
    const int labels = scores.labels();
    const std::span<const double> maxima = scores.transition_maxima(position);
    rivals_.resize(labels);
    if (maxima.empty()) {
      std::iota(rivals_.begin(), rivals_.end(), 0);
      return rivals_;
    }
    const double* const before = &best_(position - 1, 0);
    const std::ptrdiff_t leader = detail::best_label({before, before + labels});
    const double floor =
        before[leader] +
        ConstVectorView<double>(scores.transitions(position) + leader * labels, labels).minCoeff();
    int count = 0;
    for (int label = 0; label < labels; ++label) {
      rivals_[count] = label;
      count += before[label] + maxima[label] < floor ? 0 : 1;
    }
    return std::span(rivals_).first(count);
  }

  /// Fills in the best labels before `position`, given the one there.
  template <detail::CompiledOnUse = void>
  void complete(detail::ChainScores& scores, int position, std::vector<int>& y) const {
    const int labels = scores.labels();
    for (; position > 0; --position) {
      const double* const column = scores.transitions(position) + y[position];
      const double* const before = &best_(position - 1, 0);
      const double highest = arriving_(position, y[position]);
      int previous = 0;
      while (previous + 1 < labels && before[previous] + column[previous * labels] < highest) {
        ++previous;
      }
      y[position - 1] = previous;
    }
  }

  /// Offers each way to leave the newest labelling within its first `free_tokens` tokens, and
  /// keeps the `wanted` best of all detours.
  template <detail::CompiledOnUse = void>
  void add_detours(detail::ChainScores& scores, const std::vector<ScoredLabels>& found,
                   int free_tokens, std::size_t wanted, Detours& detours) const {
    const int labels = scores.labels();
    const auto& [y, score] = found.back();
    for (int position = 0; position < free_tokens; ++position) {
      const bool is_last = position + 1 == scores.length();
      const double* const column =
          is_last ? nullptr : scores.transitions(position + 1) + y[position + 1];
      const auto through = [&](int label) {
        return best_(position, label) + (is_last ? 0 : column[label * labels]);
      };
      for (int label = 0; label < labels; ++label) {
        const double detour_score = score - (through(y[position]) - through(label));
        const double bar =
            detours.size() < wanted ? detail::forbidden_score : detours.rbegin()->first;
        if (label != y[position] && detour_score > bar) {
          detours.emplace(detour_score, Detour{found.size() - 1, position, label});
        }
        if (detours.size() > wanted) {
          detours.erase(std::prev(detours.end()));
        }
      }
    }
  }

  Matrix<double> best_;      ///< The best score of a prefix that ends in (token, label).
  Matrix<double> arriving_;  ///< The same without that token's emission.
  std::vector<int> rivals_;
};

}  // namespace hades
