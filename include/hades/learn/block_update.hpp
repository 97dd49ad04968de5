// The dual state of BCFW and its one update, in two halves. `propose` climbs an example's levels
// and only reads the weights, so many can run at once. `commit` repeats the line search at the
// weights as they then are, so the dual never falls however stale the proposal.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <variant>
#include <vector>

#include <hades/core/prefetch.hpp>
#include <hades/core/stopwatch.hpp>
#include <hades/learn/bcfw_options.hpp>
#include <hades/learn/block.hpp>
#include <hades/learn/decoder.hpp>
#include <hades/learn/proximal.hpp>
#include <hades/learn/simplex.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades::detail {

struct alignas(128) Proposal {
  Visit visit;
  std::vector<Attempt> attempts;  ///< Empty if a cached output served.
  std::vector<LevelUse> uses;     ///< One per attempt.
  Direction direction;
  double gap = 0;  ///< The block gap that the visit saw.
};

template <class Oracle>
struct MemoryOf {
  using Type = std::monostate;
};
template <class Oracle>
  requires requires { typename Oracle::Memory; }
struct MemoryOf<Oracle> {
  using Type = typename Oracle::Memory;
};

template <StructuredProblem P, Schedule S, class Block>
class BlockUpdate {
 public:
  BlockUpdate(const P& problem, Examples<P> examples, const BcfwOptions& options, const S& schedule,
              int workers)
      : examples_(examples),
        options_(options),
        schedule_{schedule},
        iterate_(static_cast<int>(problem.dimension()),
                 options.proximal ? Averaging::none : options.averaging,
                 signs_for(problem, options.signs)),
        proximal_(options.lambda),
        decoders_(make_decoders(problem, workers, make_oracle<P>)),
        candidates_(workers),
        gaps_(examples.size()) {
    states_.reserve(examples.size());
    for (const auto& example : examples) {
      states_.push_back({Block(example.truth)});
    }
  }

  /// Starts to load what the examples' visits will read. The second loop follows pointers that the
  /// first has asked for.
  void prefetch_examples(std::span<const int> batch) const {
    for (const int example : batch) {
      prefetch(examples_.subspan(example, 1));
      prefetch(std::span(states_).subspan(example, 1));
    }
    for (const int example : batch) {
      prefetch(examples_[example].truth);
      prefetch(states_[example].block.corners());
    }
  }

  /// Needs `proposal.visit.example` and `.draw`. Proposals that overlap in time must be for
  /// different examples and workers.
  void propose(Proposal& proposal, int worker) {
    Decoder<P>& decoder = decoders_[worker];
    ExampleState& state = states_[proposal.visit.example];
    state.block.prefetch_corners();
    proposal.attempts.clear();
    proposal.uses.clear();
    proposal.visit.number = state.visits;
    proposal.visit.finest = bind(decoder, proposal.visit.example);
    state.block.prepare(decoder, options_.cache_size);

    const double share = share_of(proposal.visit.example);
    if (!cache_suffices(proposal.visit.example)) {
      climb(proposal, decoder, candidates_[worker]);
    }
    proposal.gap = share * block_gap(state.block);
    state.block.plan(decoder, share / proximal_.stiffness(), proposal.direction);
  }

  void commit(const Proposal& proposal) {
    const int example = proposal.visit.example;
    const Direction& direction = proposal.direction;
    const double share = share_of(example);
    const double scale = share / proximal_.stiffness();
    const double step = direction.best_step(iterate_.weights(), scale);
    if (step > 0) {
      iterate_.add(direction.features, step * scale);
      loss_term_ += step * share * direction.loss;
      entries_stepped_ += direction.features.size();
    }
    states_[example].block.advance(step);
    iterate_.count_step();
    states_[example].reused = proposal.attempts.empty();
    if (!proposal.attempts.empty()) {
      record(proposal);
    }
  }

  /// Lowers lambda and keeps the weights, by moving mass to the truth in proportion.
  void lower_lambda(double lambda) {
    const double kept = lambda / proximal_.lambda();
    for (std::size_t example = 0; example < examples_.size(); ++example) {
      decoders_[0].example = &examples_[example];
      states_[example].block.fade(decoders_[0], kept);
    }
    loss_term_ *= kept;
    proximal_.lower_lambda(iterate_, lambda);
    iterate_.restart_average(iterate_.averaging());
  }

  /// The sum of the blocks' weights, from scratch. It equals `maintained_sum`.
  [[nodiscard]] std::vector<double> sum_of_blocks() {
    std::vector<double> sum(iterate_.weights().size());
    for (int example = 0; example < std::ssize(examples_); ++example) {
      decoders_[0].example = &examples_[example];
      states_[example].block.add_mean(decoders_[0],
                                      FeatureSink(sum).scaled(share_of(example) / lambda()));
    }
    return sum;
  }

  [[nodiscard]] std::vector<double> maintained_sum() const {
    return proximal_.sum_of_blocks(iterate_);
  }

  /// Starts the proximal term and the average once a pass has moved each weight a few times. Until
  /// then examples share so few features that their steps hardly disturb each other, and both would
  /// only slow the run.
  void end_batch() {
    constexpr double moves_per_weight = 3;
    if (options_.proximal && !proximal_.enabled() &&
        entries_stepped_ > moves_per_weight * iterate_.weights().size()) {
      proximal_.enable(iterate_, dual());
      iterate_.restart_average(options_.averaging);
    }
  }

  /// Moves the proximal centre, and raises the decoding effort as the gap falls.
  void end_pass() {
    entries_stepped_ = 0;
    if (proximal_.enabled()) {
      proximal_.recentre(iterate_, loss_term_, estimated_gap_);
    }
    if constexpr (HasMemory<OracleOf<P>, InputOf<P>, OutputOf<P>>) {
      while (effort_ < max_effort && estimated_gap_ * std::pow(3, effort_) < 0.03 * loss_term_) {
        ++effort_;
      }
    }
  }

  /// Brings `dual` up to date inside a pass.
  void refresh_dual() {
    if (proximal_.enabled()) {
      proximal_.raise_dual(iterate_, loss_term_);
    }
  }

  /// Plain steps never lower the dual. Proximal steps may, so this is then the best at any pass's
  /// end.
  [[nodiscard]] double dual() const {
    return proximal_.enabled() ? proximal_.best_dual()
                               : loss_term_ - lambda() / 2 * iterate_.weights().squaredNorm();
  }
  [[nodiscard]] double lambda() const { return proximal_.lambda(); }
  [[nodiscard]] const Iterate& iterate() const { return iterate_; }
  [[nodiscard]] std::span<const LevelUse> levels() const { return levels_; }

  /// Each example's block gap at its last decoding, and their sum: an estimate of the duality gap.
  [[nodiscard]] std::span<const double> gaps() const { return gaps_; }
  [[nodiscard]] double estimated_gap() const { return estimated_gap_; }

 private:
  static constexpr int max_effort = 5;

  using Candidate = typename Block::Candidate;

  struct ExampleState {
    Block block;
    int visits = 0;
    bool reused = false;  ///< The last visit skipped the oracle.
    [[no_unique_address]] typename S::State schedule{};
    [[no_unique_address]] typename MemoryOf<OracleOf<P>>::Type memory{};
  };

  struct alignas(128) Candidates {
    Candidate best;
    Candidate latest;
    std::vector<double> projection;  ///< For fingerprints; made on first use.
  };

  [[nodiscard]] double share_of(int example) const {
    return examples_[example].weight / std::ssize(examples_);
  }

  static double block_gap(const Block& block) {
    const double largest = std::ranges::max_element(block.corners(), {}, &Mass::hinge)->hinge;
    return std::max(0.0, largest - mean_hinge(block.corners()));
  }

  int bind(Decoder<P>& decoder, int example) {
    if constexpr (HasMemory<OracleOf<P>, InputOf<P>, OutputOf<P>>) {
      if (options_.warm_decoding) {
        return decoder.bind(iterate_.weights(), examples_[example], states_[example].memory,
                            effort_);
      }
    }
    return decoder.bind(iterate_.weights(), examples_[example]);
  }

  /// Taking any cached output with a positive step would starve the oracle, so it must promise a
  /// fair part of what the oracle last found, here and on average, and never twice in a row.
  [[nodiscard]] bool cache_suffices(int example) const {
    if (!options_.reuse_outputs || states_[example].reused) {
      return false;
    }
    const double needed =
        std::max(0.25 * gaps_[example], 0.01 * estimated_gap_ / std::ssize(gaps_));
    return share_of(example) * block_gap(states_[example].block) > needed;
  }

  /// Decodes level after level until the schedule accepts, and admits the best output.
  void climb(Proposal& proposal, Decoder<P>& decoder, Candidates& candidates) {
    const Visit& visit = proposal.visit;
    ExampleState& state = states_[visit.example];
    const int first =
        std::clamp<int>(schedule_.first_level(shared_, state.schedule, visit), 0, visit.finest);
    double best_gain = 0;
    for (int level = first; level <= visit.finest; ++level) {
      const Attempt attempt = attempt_level(proposal, level, decoder, candidates);
      if (level == first || attempt.gain >= best_gain) {
        best_gain = attempt.gain;
        std::swap(candidates.best, candidates.latest);
      }
      if (level < visit.finest && schedule_.accepts(shared_, state.schedule, visit, attempt)) {
        break;
      }
    }
    if (candidates.best.hinge < 0) {
      state.block.assess_truth(decoder, candidates.best);
    }
    state.block.admit(candidates.best);
  }

  Attempt attempt_level(Proposal& proposal, int level, Decoder<P>& decoder,
                        Candidates& candidates) const {
    const Block& block = states_[proposal.visit.example].block;
    Candidate& candidate = candidates.latest;
    const LevelUse use = proposal.uses.emplace_back(decode(decoder, level));
    block.assess(decoder, candidate);
    require_finite(candidate.hinge);
    require(candidate.loss >= 0, "a loss is ", candidate.loss, ", expected at least 0");

    Attempt attempt{.level = level, .hinge = candidate.hinge, .cost = use.work};
    if (proposal.visit.finest > 0) {
      const double share = share_of(proposal.visit.example);
      const Trial trial = block.try_step(decoder, candidate);
      const SparseVector& psi = block.psi_of(decoder, candidate);
      attempt.step = trial.search(share / lambda()).step;
      attempt.gain = share * trial.search(share / proximal_.stiffness()).gain;
      attempt.fingerprint = fingerprint(psi, candidates.projection);
    }
    return proposal.attempts.emplace_back(attempt);
  }

  /// An oracle that does not count its work is taken to double it with each level.
  LevelUse decode(Decoder<P>& decoder, int level) const {
    LevelUse use{.calls = 1};
    if (options_.time_levels) {
      const Stopwatch clock;
      decoder.decode(level);
      use.seconds = clock.seconds();
    } else {
      decoder.decode(level);
    }
    if constexpr (HasCost<OracleOf<P>>) {
      use.work = decoder.oracle.cost(level);
    } else {
      use.work = std::ldexp(1.0, level);
    }
    return use;
  }

  double fingerprint(const SparseVector& psi, std::vector<double>& projection) const {
    if (projection.empty()) {
      projection.resize(iterate_.weights().size());
      std::ranges::generate(projection,
                            [random = Random()]() mutable { return random.uniform(-1, 1); });
    }
    return psi.dot(projection.data());
  }

  void record(const Proposal& proposal) {
    const Visit& visit = proposal.visit;
    ExampleState& state = states_[visit.example];
    schedule_.record(shared_, state.schedule, visit, proposal.attempts);
    ++state.visits;
    estimated_gap_ += proposal.gap - std::exchange(gaps_[visit.example], proposal.gap);

    levels_.resize(std::max<std::size_t>(levels_.size(), visit.finest + 1));
    for (std::size_t index = 0; index < proposal.uses.size(); ++index) {
      levels_[visit.finest - proposal.attempts[index].level] += proposal.uses[index];
    }
  }

  Examples<P> examples_;
  BcfwOptions options_;
  SharingForm<S> schedule_;
  typename SharingForm<S>::Shared shared_{};
  Iterate iterate_;
  ProximalTerm proximal_;
  double loss_term_ = 0;
  double entries_stepped_ = 0;
  std::vector<ExampleState> states_;
  std::vector<Decoder<P>> decoders_;
  std::vector<Candidates> candidates_;
  std::vector<double> gaps_;
  double estimated_gap_ = 0;
  int effort_ = 0;
  std::vector<LevelUse> levels_;
};

}  // namespace hades::detail
