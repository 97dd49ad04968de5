// The examples' part of BCFW's dual state and its one update, in two halves. `propose` climbs an
// example's levels and only reads the weights, so many can run at once. `commit` repeats the line
// search at the weights as they then are, so the dual never falls however stale the proposal.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <variant>
#include <vector>

#include <hades/core/detail/prefetch.hpp>
#include <hades/core/detail/stopwatch.hpp>
#include <hades/core/result.hpp>
#include <hades/learn/detail/bcfw/block.hpp>
#include <hades/learn/detail/bcfw/dual_state.hpp>
#include <hades/learn/detail/decoder.hpp>
#include <hades/learn/detail/line_search.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades::detail {

struct alignas(128) Proposal {
  int position = 0;  ///< Of the example in its shard.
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

/// The examples of one shard, among those that a process holds.
template <StructuredProblem P>
struct DealtExamples {
  Examples<P> held;
  Share among_held{};
  Share among_all{};
  int total = 0;  ///< Of all shards.

  [[nodiscard]] int size() const { return among_held.size(static_cast<int>(held.size())); }
  const ExampleOf<P>& operator[](int position) const { return held[among_held.number(position)]; }
};

/// What one thread needs to propose.
template <StructuredProblem P, class Block>
struct Workspace {
  Decoder<P> decoder;
  typename Block::Candidate best{};
  typename Block::Candidate latest{};
  std::vector<double> projection{};  ///< For fingerprints; made on first use.
};

template <StructuredProblem P, Schedule S, class Block>
class BlockUpdate {
 public:
  /// `options` must outlive it. With `keeps_steps_open`, steps can be taken back in part until the
  /// next `settle`.
  BlockUpdate(DealtExamples<P> examples, const BcfwOptions& options, const S& schedule,
              bool keeps_steps_open)
      : examples_(examples),
        options_(&options),
        schedule_{schedule},
        states_(examples.size()),
        gaps_(examples.size()),
        keeps_steps_open_(keeps_steps_open) {
    for (int position = 0; position < examples.size(); ++position) {
      states_[position].block.start_at(examples[position].truth);
    }
  }

  /// Starts to load what the examples' visits will read. The second loop follows pointers that the
  /// first has asked for.
  void prefetch_examples(std::span<const int> batch) const {
    for (const int position : batch) {
      prefetch(std::span(&examples_[position], 1));
      prefetch(std::span(states_).subspan(position, 1));
    }
    for (const int position : batch) {
      prefetch(examples_[position].truth);
      prefetch(states_[position].block.corners());
    }
  }

  /// Needs the proposal's `position`, `visit.example` and `visit.draw`. Proposals that overlap in
  /// time must be for different examples and workspaces.
  void propose(Proposal& proposal, const DualPoint& point, Workspace<P, Block>& workspace) {
    Decoder<P>& decoder = workspace.decoder;
    ExampleState& state = states_[proposal.position];
    state.block.prefetch_corners();
    proposal.attempts.clear();
    proposal.uses.clear();
    proposal.visit.number = state.visits;
    proposal.visit.finest = bind(decoder, point, proposal.position);
    if (!state.open) {
      state.block.prune(decoder, options_->cache_size);
    }
    state.block.compute_hinges(decoder);

    const double share = share_of(proposal.position);
    if (!cache_suffices(proposal.position)) {
      climb(proposal, point, workspace);
    }
    proposal.gap = share * block_gap(state.block);
    state.block.plan(decoder, share / point.stiffness, proposal.direction);
  }

  void commit(const Proposal& proposal, DualPoint& point) {
    ExampleState& state = states_[proposal.position];
    const Direction& direction = proposal.direction;
    const double share = share_of(proposal.position);
    const double scale = share / point.stiffness;
    const double step = direction.best_step(point.iterate.weights(), scale);
    if (step > 0) {
      point.iterate.add(direction.features, step * scale);
      point.loss_term += step * share * direction.loss;
      point.entries_stepped += direction.features.size();
      if (keeps_steps_open_ && !state.open) {
        open(proposal.position);
      }
    }
    state.block.advance(step);
    point.iterate.count_step();
    state.reused = proposal.attempts.empty();
    if (!proposal.attempts.empty()) {
      record(proposal);
    }
  }

  /// Keeps the fraction `kept` of each block's steps since the last call.
  void settle(double kept) {
    for (const int position : open_) {
      for (Mass& corner : states_[position].block.live()) {
        corner.alpha = std::lerp(corner.settled, corner.alpha, kept);
      }
      states_[position].open = false;
    }
    open_.clear();
  }

  /// Keeps the fraction `kept` of each block's mass, and moves the rest to its truth.
  void move_to_truth(Decoder<P>& decoder, double kept) {
    for (int position = 0; position < examples_.size(); ++position) {
      decoder.example = &examples_[position];
      states_[position].block.move_to_truth(decoder, kept);
    }
  }

  /// No step may be open.
  void visit_state(Archive& archive, Decoder<P>& decoder) {
    archive(shared_, estimated_gap_, levels_);
    archive.elements(gaps_);
    for (int position = 0; position < examples_.size(); ++position) {
      ExampleState& state = states_[position];
      decoder.example = &examples_[position];
      state.block.visit_state(archive, decoder);
      archive.counter(state.visits);
      archive(state.reused, state.schedule, state.memory);
      archive.check(gaps_[position] >= 0 && std::isfinite(gaps_[position]), "a block gap");
    }
  }

  [[nodiscard]] const DealtExamples<P>& examples() const { return examples_; }
  [[nodiscard]] const Block& block(int position) const { return states_[position].block; }
  [[nodiscard]] std::span<const LevelUse> levels() const { return levels_; }

  /// Each example's block gap at its last decoding, and their sum: an estimate of the duality gap.
  [[nodiscard]] std::span<const double> gaps() const { return gaps_; }
  [[nodiscard]] double estimated_gap() const { return estimated_gap_; }

 private:
  static constexpr bool may_have_levels = !std::same_as<OracleOf<P>, OneLevelOracle<P>>;

  struct ExampleState {
    Block block;
    int visits = 0;
    bool reused = false;  ///< The last visit skipped the oracle.
    bool open = false;    ///< It has steps that are not settled, so all its corners must stay.
    [[no_unique_address]] typename S::State schedule{};
    [[no_unique_address]] typename MemoryOf<OracleOf<P>>::Type memory{};
  };

  [[nodiscard]] double share_of(int position) const {
    return examples_[position].weight / examples_.total;
  }

  void open(int position) {
    for (Mass& corner : states_[position].block.live()) {
      corner.settled = corner.alpha;
    }
    states_[position].open = true;
    open_.push_back(position);
  }

  static double block_gap(const Block& block) {
    const double largest = std::ranges::max_element(block.corners(), {}, &Mass::hinge)->hinge;
    return std::max(0.0, largest - mean_hinge(block.corners()));
  }

  int bind(Decoder<P>& decoder, const DualPoint& point, int position) {
    const Weights w = point.iterate.weights();
    if constexpr (HasMemory<OracleOf<P>, InputOf<P>, OutputOf<P>>) {
      if (options_->warm_decoding) {
        return decoder.bind(w, examples_[position], states_[position].memory, point.effort);
      }
    }
    return decoder.bind(w, examples_[position]);
  }

  /// Taking any cached output with a positive step would starve the oracle, so it must promise a
  /// fair part of what the oracle last found, here and on average, and never twice in a row.
  [[nodiscard]] bool cache_suffices(int position) const {
    if (!options_->reuse_outputs || states_[position].reused) {
      return false;
    }
    const double needed =
        std::max(0.25 * gaps_[position], 0.01 * estimated_gap_ / std::ssize(gaps_));
    return share_of(position) * block_gap(states_[position].block) > needed;
  }

  /// Decodes level after level until the schedule accepts, and admits the best output.
  void climb(Proposal& proposal, const DualPoint& point, Workspace<P, Block>& workspace) {
    const Visit& visit = proposal.visit;
    ExampleState& state = states_[proposal.position];
    const int first =
        std::clamp<int>(schedule_.first_level(shared_, state.schedule, visit), 0, visit.finest);
    double best_gain = 0;
    for (int level = first; level <= visit.finest; ++level) {
      const Attempt attempt = attempt_level(proposal, level, point, workspace);
      if (level == first || attempt.gain >= best_gain) {
        best_gain = attempt.gain;
        std::swap(workspace.best, workspace.latest);
      }
      if (level < visit.finest && schedule_.accepts(shared_, state.schedule, visit, attempt)) {
        break;
      }
    }
    if (workspace.best.hinge < 0) {
      state.block.assess_truth(workspace.decoder, workspace.best);
    }
    state.block.admit(workspace.best);
  }

  Attempt attempt_level(Proposal& proposal, int level, const DualPoint& point,
                        Workspace<P, Block>& workspace) const {
    Decoder<P>& decoder = workspace.decoder;
    const Block& block = states_[proposal.position].block;
    auto& candidate = workspace.latest;
    const LevelUse use = proposal.uses.emplace_back(decode(decoder, level));
    block.assess(decoder, candidate);
    require_finite(candidate.hinge);
    require(candidate.loss >= 0, "a loss is ", candidate.loss, ", expected at least 0");

    Attempt attempt{.level = level, .hinge = candidate.hinge, .cost = use.work};
    if (may_have_levels && proposal.visit.finest > 0) {
      const double share = share_of(proposal.position);
      const Trial trial = block.try_step(decoder, candidate);
      const SparseVector& psi = block.psi_of(decoder, candidate);
      attempt.step = trial.search(share / point.lambda).step;
      attempt.gain = share * trial.search(share / point.stiffness).gain;
      attempt.fingerprint = fingerprint(psi, workspace);
    }
    return proposal.attempts.emplace_back(attempt);
  }

  /// An oracle that does not count its work is taken to double it with each level.
  LevelUse decode(Decoder<P>& decoder, int level) const {
    LevelUse use{.calls = 1};
    if (options_->time_levels) {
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

  static double fingerprint(const SparseVector& psi, Workspace<P, Block>& workspace) {
    std::vector<double>& projection = workspace.projection;
    if (projection.empty()) {
      projection.resize(workspace.decoder.buffer.dimension());
      std::ranges::generate(projection,
                            [random = Random()]() mutable { return random.uniform(-1, 1); });
    }
    return psi.dot(projection.data());
  }

  void record(const Proposal& proposal) {
    const Visit& visit = proposal.visit;
    ExampleState& state = states_[proposal.position];
    schedule_.record(shared_, state.schedule, visit, proposal.attempts);
    ++state.visits;
    estimated_gap_ += proposal.gap - std::exchange(gaps_[proposal.position], proposal.gap);

    levels_.resize(std::max<std::size_t>(levels_.size(), visit.finest + 1));
    for (std::size_t index = 0; index < proposal.uses.size(); ++index) {
      levels_[visit.finest - proposal.attempts[index].level] += proposal.uses[index];
    }
  }

  DealtExamples<P> examples_;
  const BcfwOptions* options_;
  SharingForm<S> schedule_;
  typename SharingForm<S>::Shared shared_{};
  std::vector<ExampleState> states_;
  std::vector<double> gaps_;
  double estimated_gap_ = 0;
  bool keeps_steps_open_;
  std::vector<int> open_;
  std::vector<LevelUse> levels_;
};

}  // namespace hades::detail
