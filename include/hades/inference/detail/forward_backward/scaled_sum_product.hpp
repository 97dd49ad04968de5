// Sum-product as learning needs it: scores in, and node and pair marginals out. It is exact on
// forests and the Bethe approximation elsewhere. A message is a matrix-vector product of scaled
// probabilities, with no exponential; only where those could underflow does it use logarithms.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <limits>
#include <span>
#include <vector>

#include <hades/inference/detail/forward_backward/factor_tables.hpp>
#include <hades/inference/detail/forward_backward/leaf_order.hpp>

namespace hades::detail {

template <std::floating_point Scalar>
class ScaledSumProduct {
 public:
  using Row = PaddedRow<Scalar>;
  using Table = FactorTable<Scalar>;

  explicit ScaledSumProduct(int labels) : labels_(labels), width_(aligned_width(labels)) {}

  [[nodiscard]] int labels() const { return labels_; }
  [[nodiscard]] int nodes() const { return scores_.rows(); }

  /// Starts a graph without links, in which every label is forbidden. The tables stay.
  void reset(int nodes) {
    scores_.assign(nodes, width_, -std::numeric_limits<Scalar>::infinity());
    links_.clear();
  }

  /// A node's score for each label. At least one must be finite.
  [[nodiscard]] VectorView<Scalar> scores(int node) { return {&scores_(node, 0), labels_}; }

  [[nodiscard]] Table& table(int index) {
    tables_.resize(std::max<std::size_t>(tables_.size(), index + 1));
    return tables_[index];
  }

  void add_link(ScoredLink link) { links_.push_back(link); }
  [[nodiscard]] std::span<const ScoredLink> links() const { return links_; }

  void solve() {
    schedule_.build(nodes(), links_);
    in_logs_ = could_underflow();
    start();
    for (int sweep = 0; sweep < (exact() ? 1 : max_sweeps); ++sweep) {
      change_ = 0;
      schedule_.sweep([&](int arc) { in_logs_ ? send_logs(arc) : send(arc); });
      if (change_ <= tolerance) {
        break;
      }
    }
    in_logs_ ? finish_logs() : finish();
  }

  [[nodiscard]] bool exact() const { return schedule_.is_forest(); }
  /// Whether the messages came to rest within the sweeps that they get.
  [[nodiscard]] bool converged() const { return exact() || change_ <= tolerance; }
  [[nodiscard]] double log_z() const { return log_z_ + std::log(z_); }

  /// A padded row per node, which the caller may overwrite.
  [[nodiscard]] Matrix<Scalar>& marginals() { return beliefs_; }

  [[nodiscard]] double score(std::span<const int> labels) const {
    double sum = 0;
    for (int node = 0; node < nodes(); ++node) {
      sum += scores_(node, labels[node]);
    }
    for (const auto [from, to, table] : links_) {
      sum += tables_[table].scores(labels[from], labels[to]);
    }
    return sum;
  }

  /// Adds weight * p to the counts of each link's table, for the link's pair marginals p; with
  /// `variances`, weight * p (1 - p).
  void count_pairs(double weight, bool variances) {
    const int count = static_cast<int>(links_.size());
    for (int first = 0, end = 0; first < count; first = end) {
      Table& table = tables_[links_[first].table];
      const bool in_runs = !variances && !in_logs_;
      do {
        ++end;
      } while (in_runs && end < count && links_[end].table == links_[first].table);
      for (int label = 0; label < labels_; ++label) {
        const Row p = pair_row(first, end, label, table);
        padded_row(table.counts, label) += weight * p * (1 - (variances ? 1.0 : 0.0) * p);
      }
    }
  }

 private:
  /// On a graph with cycles, sweeps end once no probability moves by more than the tolerance.
  static constexpr int max_sweeps = 30;
  static constexpr double tolerance = 1e-4;

  /// A node's messages can lift a label by at most exp(the ranges of its tables). Below this sum,
  /// a probability that was rounded to zero stays negligible, and no product overflows.
  [[nodiscard]] bool could_underflow() {
    constexpr double safe_range = 300;
    ranges_.assign(nodes(), 0);
    for (const auto [from, to, table] : links_) {
      ranges_[from] += tables_[table].range;
      ranges_[to] += tables_[table].range;
    }
    return std::ranges::any_of(ranges_, [](double range) { return range > safe_range; });
  }

  /// Z is kept as z_ * exp(log_z_), which saves most logarithms.
  void multiply_z(double factor) {
    z_ *= factor;
    if (z_ < 1e-30 || z_ > 1e30) {
      log_z_ += std::log(z_);
      z_ = 1;
    }
  }

  [[nodiscard]] static double log_sum(const Row& logs) {
    const double highest = logs.maxCoeff();
    return highest + std::log(exp_or_zero(logs - highest).sum());
  }

  void start() {
    log_z_ = 0;
    z_ = 1;
    scratch_.resize(3, width_);
    beliefs_.resize(nodes(), width_);
    for (Matrix<Scalar>& messages : messages_) {
      messages.assign(static_cast<int>(links_.size()), width_, in_logs_ ? 0 : 1);
    }
    for (int node = 0; node < nodes(); ++node) {
      const Row scores = padded_row(scores_, node);
      Row belief = padded_row(beliefs_, node);
      const double shift = in_logs_ ? log_sum(scores) : scores.maxCoeff();
      log_z_ += shift;
      belief = scores - shift;
      if (!in_logs_) {
        belief = exp_or_zero(belief);
        normalize(belief);
      }
    }
  }

  void normalize(Row belief) {
    const double sum = belief.sum();
    belief *= 1 / sum;
    multiply_z(sum);
  }

  /// What an arc reads and writes.
  struct Route {
    Row source;
    Row target;
    Row message;
    Row reply;
    const Table& table;
  };

  [[nodiscard]] Route route(int arc) {
    const auto [from, to, table] = links_[arc / 2];
    const int side = arc % 2;
    return {padded_row(beliefs_, side == 0 ? from : to),
            padded_row(beliefs_, side == 0 ? to : from), padded_row(messages_[side], arc / 2),
            padded_row(messages_[1 - side], arc / 2), tables_[table]};
  }

  /// A belief is its node's factor times its incoming messages, normalised; Z takes the constants.
  [[gnu::flatten]] void send(int arc) {
    auto [source, target, message, reply, table] = route(arc);
    Row cavity = padded_row(scratch_, 0);
    Row fresh = padded_row(scratch_, 1);
    cavity = source / reply;
    const double scale = 1 / cavity.sum();
    combine_rows(cavity.data(), 1, &(arc % 2 == 0 ? table.factors : table.transposed)(0, 0),
                 labels_, fresh);
    Row updated = cavity;
    updated = fresh * (scale * target / message);
    message = scale * fresh;
    normalize(updated);
    if (!exact()) {
      change_ = std::max(change_, (updated - target).abs().maxCoeff());
    }
    target = updated;
  }

  /// out(b) = log sum over a of exp(in(a) + table(a, b)), or table(b, a) against the link.
  void convolve_logs(const Row& in, const Table& table, bool against, Row out) {
    Row terms = padded_row(scratch_, 2);
    out.setZero();
    for (int label = 0; label < labels_; ++label) {
      terms = in;
      for (int other = 0; other < labels_; ++other) {
        terms[other] += against ? table.scores(label, other) : table.scores(other, label);
      }
      out[label] = log_sum(terms);
    }
  }

  void send_logs(int arc) {
    auto [source, target, message, reply, table] = route(arc);
    Row cavity = padded_row(scratch_, 0);
    Row fresh = padded_row(scratch_, 1);
    cavity = source - reply;
    convolve_logs(cavity, table, arc % 2 == 1, fresh);
    fresh -= log_sum(cavity);
    change_ = std::max(change_, (fresh - message).head(labels_).abs().maxCoeff());
    target += fresh - message;
    message = fresh;
    const double total = log_sum(target);
    target -= total;
    log_z_ += total;
  }

  /// Multiplies Z by each link's sum of cavity(a) * table(a, b) * cavity(b). The messages become
  /// those cavities, scaled so that the terms are the pair marginals.
  [[gnu::flatten]] void finish() {
    Row product = padded_row(scratch_, 0);
    for (int link = 0; link < std::ssize(links_); ++link) {
      auto [source, target, message, reply, table] = route(2 * link);
      reply = source / reply;
      message = target / message;
      combine_rows(reply.data(), 1, &table.factors(0, 0), labels_, product);
      const double sum = (product * message).sum();
      reply *= 1 / sum;
      log_z_ += table.highest;
      multiply_z(sum);
    }
  }

  void finish_logs() {
    Row product = padded_row(scratch_, 0);
    for (int link = 0; link < std::ssize(links_); ++link) {
      auto [source, target, message, reply, table] = route(2 * link);
      reply = source - reply;
      message = target - message;
      convolve_logs(reply, table, false, product);
      product += message;
      const double total = log_sum(product);
      reply -= total;
      log_z_ += total;
    }
    for (int node = 0; node < nodes(); ++node) {
      padded_row(beliefs_, node) = exp_or_zero(padded_row(beliefs_, node));
    }
  }

  /// One row of the pair marginals, summed over the links [first, end); in logarithms, of one link.
  [[nodiscard]] Row pair_row(int first, int end, int label, Table& table) {
    auto& [to_cavities, from_cavities] = messages_;
    Row row = padded_row(scratch_, 0);
    if (in_logs_) {
      row = padded_row(table.scores, label) + padded_row(to_cavities, first);
      row = exp_or_zero(row + from_cavities(first, label));
    } else {
      combine_rows(&from_cavities(first, label), width_, &to_cavities(first, 0), end - first, row);
      row *= padded_row(table.factors, label);
    }
    return row;
  }

  int labels_;
  int width_;
  Matrix<Scalar> scores_;
  std::vector<Table> tables_;
  std::vector<ScoredLink> links_;

  LeafOrder schedule_;
  std::vector<Scalar> ranges_;
  bool in_logs_ = false;
  Matrix<Scalar> beliefs_;
  std::array<Matrix<Scalar>, 2> messages_;  ///< Along each link, and against it.
  Matrix<Scalar> scratch_;
  double log_z_ = 0;
  double z_ = 1;
  double change_ = 0;
};

}  // namespace hades::detail
