// Which source of progress gets the next turn.
#pragma once

#include <algorithm>

#include <hades/core/archive.hpp>
#include <hades/learn/detail/bcfw/effort.hpp>

namespace hades::detail {

/// A step across a gap g raises the dual in proportion to g^2, so the turn goes to the source with
/// the largest g^2 per unit of work. The gaps are estimated from the latest visits. On the
/// gallery's problems, halving or doubling any constant here changes the time by about a tenth or
/// less.
class SourceChoice {
 public:
  SourceChoice(const Effort& effort, int examples)
      : accounts_(effort.source_count()),
        examples_(examples),
        own_gain_(effort.resumes_decodings() ? gain_beside_resumed_decodings : 1) {
    const double search = effort.visit_price_of(local_search);
    const bool roams = search > 0 && search < effort.prices().search_allowance();
    for (int source = 0; source < accounts_.size(); ++source) {
      const double price = effort.visit_price_of(Source(source));
      accounts_[source].pass_price = examples * price;
      accounts_[source].renewal =
          roams && price >= search ? renewal_by_search : renewal_of_fixed_level;
    }
  }

  [[nodiscard]] bool offers(Source source) const {
    return source >= 0 && source < accounts_.size() && accounts_[source].pass_price > 0;
  }

  /// `target` is the gap that would end the run. A tie goes to the coarsest level, which is how a
  /// run begins.
  [[nodiscard]] Source best(double dual, double target) const {
    const double negligible = std::max(negligible_part_of_target * target, rounding * dual);
    Source best = finest_level;
    for (int index = 0; index < accounts_.size(); ++index) {
      const auto source = Source(index);
      const bool is_worthwhile = source == finest_level || gap_of(source, dual) > negligible ||
                                 (decodes(source) && !accounts_[source].is_tried);
      if (offers(source) && is_worthwhile && rate(source, dual) >= rate(best, dual)) {
        best = source;
      }
    }
    return best;
  }

  /// The duality gap and its part within the working sets, as the latest visits suggest them.
  [[nodiscard]] double open_gap() const { return open_; }
  [[nodiscard]] double estimated_gap() const { return open_ + accounts_[finest_level].found; }

  void record(Source source, const VisitTally& turn) {
    Account& own = accounts_[source];
    const double passes = turn.visits / examples_;
    const double weight =
        own.is_tried ? std::min(1.0, turn.visits / std::min(examples_, visits_remembered)) : 1;
    own.found += weight * (turn.found / passes - own.found);
    own.pass_price += weight * (turn.work / passes - own.pass_price);
    own.spent += source == finest_level ? 0 : turn.work;
    own.is_tried = true;

    // New outputs move the weights, which gives the cheaper sources something new to find.
    open_ = turn.open / passes + (offers(working_set) ? turn.found : 0);
    for (int index = 0; index < accounts_.size(); ++index) {
      if (is_cheaper(Source(index), source)) {
        accounts_[index].found += accounts_[index].renewal * turn.found;
        accounts_[index].spent = 0;
      }
    }
  }

  void visit_state(Archive& archive) {
    archive(open_);
    for (Account& account : accounts_) {
      const bool is_offered = account.pass_price > 0;
      archive(account.found, account.pass_price, account.spent, account.is_tried);
      archive.check(is_offered == (account.pass_price > 0), "the price of a source");
    }
  }

 private:
  struct Account {
    double found = 0;  ///< What a pass would add to the gap within the working sets.
    double pass_price = 0;
    double spent = 0;    ///< Since a dearer source had a turn.
    double renewal = 0;  ///< The part of what a dearer source finds that this one may find next.
    bool is_tried = false;
  };

  /// A level has the same outputs for ever and is soon used up. A local search that is cheap enough
  /// to start from many outputs goes on finding new ones.
  static constexpr double renewal_of_fixed_level = 0.2;
  static constexpr double renewal_by_search = 1;
  /// Beside rough answers, most of what steps within the working sets gain is soon undone. Any
  /// value from 0.03 to 0.25 does as well on images.
  static constexpr double gain_beside_resumed_decodings = 0.1;
  /// What a source is expected to find before its first turn, as a part of the dual.
  static constexpr double untried_yield = 0.3;
  /// Fewer visits often find nothing by chance.
  static constexpr int visits_remembered = 16;
  static constexpr double negligible_part_of_target = 0.1;
  static constexpr double rounding = 1e-10;

  [[nodiscard]] bool is_cheaper(Source one, Source other) const {
    if (one == other || one == finest_level || other == working_set) {
      return false;
    }
    return one == working_set || other == finest_level ||
           accounts_[one].pass_price < accounts_[other].pass_price;
  }

  /// A source in between earns its turn only by what it adds, or a level that is used up would go
  /// on as a dear way to visit the working sets.
  [[nodiscard]] double gap_of(Source source, double dual) const {
    const Account& account = accounts_[source];
    const double found = account.is_tried ? account.found : untried_yield * dual;
    if (source == working_set) {
      return open_;
    }
    return source == finest_level ? open_ + found : found;
  }

  /// Closing a gap gets slower as it goes on, so what a source has spent counts towards its price.
  /// No source can then keep the finest level waiting for ever.
  [[nodiscard]] double rate(Source source, double dual) const {
    const double gap = gap_of(source, dual);
    return (source == working_set ? own_gain_ : 1) * gap * gap /
           (accounts_[source].pass_price + accounts_[source].spent);
  }

  FixedArray<Account> accounts_;
  int examples_;
  double own_gain_;  ///< Of the working sets, as a part of what their gap promises.
  double open_ = 0;  ///< The gap within the working sets.
};

}  // namespace hades::detail
