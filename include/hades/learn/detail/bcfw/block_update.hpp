// The examples' part of BCFW's dual state and its one update, in two halves. `propose` draws on a
// source and only reads the weights, so many can run at once. `commit` repeats the line search at
// the weights as they then are, so the dual never falls however stale the proposal.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <vector>

#include <hades/core/detail/prefetch.hpp>
#include <hades/learn/detail/bcfw/dual_state.hpp>
#include <hades/learn/detail/bcfw/effort.hpp>
#include <hades/learn/detail/bcfw/example_set.hpp>
#include <hades/learn/detail/bcfw/searcher.hpp>
#include <hades/schedule/schedule.hpp>

namespace hades::detail {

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

template <StructuredProblem P, Schedule S, BlockFor<Decoder<P>> Block>
class BlockUpdate {
 public:
  /// `options` must outlive it.
  BlockUpdate(DealtExamples<P> examples, const BcfwOptions& options, const Effort& effort,
              const S& schedule)
      : examples_(examples),
        options_(&options),
        capacity_(effort.capacity()),
        accuracy_(effort.block_accuracy()),
        improves_(effort.improves()),
        schedule_{schedule},
        states_(examples.size()) {
    for (int position = 0; position < examples.size(); ++position) {
      states_[position].block.start_at(examples[position].truth);
    }
  }

  [[nodiscard]] const DealtExamples<P>& examples() const { return examples_; }
  [[nodiscard]] const Block& block(int position) const { return states_[position].block; }
  [[nodiscard]] Block& block(int position) { return states_[position].block; }

  [[nodiscard]] double share_of(int position) const {
    return examples_[position].weight / examples_.total;
  }

  /// Starts to load what the examples' visits will read. The second loop follows pointers that the
  /// first has asked for.
  void prefetch_examples(std::span<const Proposal> batch) const {
    for (const Proposal& proposal : batch) {
      prefetch(std::span(&examples_[proposal.position], 1));
      prefetch(std::span(&states_[proposal.position], 1));
    }
    for (const Proposal& proposal : batch) {
      prefetch(examples_[proposal.position].truth);
      prefetch(block(proposal.position).corners());
    }
  }

  void prefetch_visit(int position) const { prefetch(examples_[position].input); }

  /// Needs the proposal's `position`, `visit.example` and `visit.draw`. Proposals that overlap in
  /// time must be for different examples and searchers.
  void propose(Proposal& proposal, Source source, const DualPoint& point,
               Searcher<P, Block>& searcher) {
    Block& block = states_[proposal.position].block;
    block.prefetch_corners();
    proposal.attempts.clear();
    proposal.uses.clear();
    turn_to(proposal.position, source, point, searcher);
    const double open = rate_corners(proposal.position, searcher);
    if (source == local_search) {
      searcher.search_locally(block, proposal.visit.draw);
    } else if (decodes(source)) {
      climb(proposal, depth_of(source), point, searcher);
    }
    const double share = share_of(proposal.position);
    proposal.tally = {1, share * open, share * std::max(0.0, block.gap() - open), searcher.work};
    searcher.decoder.simplex.accuracy = accuracy_;
    block.plan(searcher.decoder, share / point.stiffness, proposal.direction);
    proposal.tally.work += proposal.direction.work;
  }

  /// With `stays_open`, the step can be taken back in part until the next `settle`.
  void commit(const Proposal& proposal, DualPoint& point, bool stays_open) {
    ExampleState& state = states_[proposal.position];
    const Direction& direction = proposal.direction;
    const double share = share_of(proposal.position);
    const double scale = share / point.stiffness;
    const double step = direction.best_step(point.iterate.weights(), scale);
    if (step > 0) {
      point.iterate.add(direction.features, step * scale);
      point.loss_term += step * share * direction.loss;
      point.entries_stepped += direction.features.size();
      if (stays_open && !state.open) {
        open(proposal.position);
      }
    }
    state.block.advance(step);
    point.iterate.count_step();
    if (!proposal.attempts.empty()) {
      schedule_.record(shared_, state.schedule, proposal.visit, proposal.attempts);
      ++state.visits;
    }
  }

  /// Decodes the finest level at `w` for the example's term in the primal. With `feeds`, the output
  /// joins the working set.
  template <class Oracle>
  void measure(Measurement& measured, Weights w, bool feeds, Searcher<P, Block, Oracle>& searcher) {
    const ExampleOf<P>& example = examples_[measured.position];
    Block& block = states_[measured.position].block;
    measured.finest = searcher.finest = searcher.decoder.bind(w, example);
    const double open = rate_corners(measured.position, searcher);
    measured.use = searcher.decode(searcher.finest, block, false);
    const Primal term = term_of(searcher.latest.hinge, searcher.excess, searcher.latest.loss);
    const double found = std::max(0.0, term.found - block.mean_hinge() - open);
    const double share = share_of(measured.position);
    measured.term = {example.weight * term.found, example.weight * term.bound};
    measured.tally = {1, share * open, share * found, searcher.work};
    if (feeds) {
      block.admit(searcher.latest);
    }
  }

  /// Keeps the fraction `kept` of each block's steps since the last call.
  void settle(double kept) {
    for (const int position : open_) {
      for (Mass& corner : block(position).corners()) {
        corner.alpha = std::lerp(corner.settled, corner.alpha, kept);
      }
      states_[position].open = false;
    }
    open_.clear();
  }

  /// Keeps the fraction `kept` of each block's mass, and moves the rest to its truth.
  void move_to_truth(Searcher<P, Block>& searcher, double kept) {
    for (int position = 0; position < examples_.size(); ++position) {
      for (Mass& corner : block(position).corners()) {
        corner.alpha *= kept;
      }
      searcher.decoder.example = &examples_[position];
      block(position).assess_truth(searcher.decoder, searcher.latest);
      block(position).admit(searcher.latest).alpha += 1 - kept;
    }
  }

  void visit_schedule(Archive& archive) { archive(shared_); }

  /// No step may be open.
  void visit_blocks(Archive& archive, Decoder<P>& decoder) {
    for (int position = 0; position < examples_.size(); ++position) {
      ExampleState& state = states_[position];
      decoder.example = &examples_[position];
      state.block.visit_state(archive, decoder);
      archive.counter(state.visits);
      archive.skip_in_version(1, sizeof(bool));
      archive(state.schedule, state.memory);
    }
  }

 private:
  static constexpr bool may_have_levels = !std::same_as<OracleOf<P>, OneLevelOracle<P>>;

  struct ExampleState {
    Block block;
    int visits = 0;
    bool open = false;  ///< It has steps that are not settled, so all its corners must stay.
    [[no_unique_address]] typename S::State schedule{};
    [[no_unique_address]] typename MemoryOf<OracleOf<P>>::Type memory{};
  };

  void open(int position) {
    for (Mass& corner : block(position).corners()) {
      corner.settled = corner.alpha;
    }
    states_[position].open = true;
    open_.push_back(position);
  }

  /// Binds the oracle to an example, unless the visit can do without.
  void turn_to(int position, Source source, const DualPoint& point, Searcher<P, Block>& searcher) {
    const Weights w = point.iterate.weights();
    if (source == working_set) {  // Only blocks of features get such visits.
      searcher.decoder.look_at(w, examples_[position]);
    } else if (options_->warm_decoding && decodes(source)) {
      searcher.finest = searcher.decoder.bind_warm(w, examples_[position], states_[position].memory,
                                                   point.effort);
    } else {
      searcher.finest = searcher.decoder.bind(w, examples_[position]);
    }
  }

  /// Begins a visit, and returns the gap within the working set.
  double rate_corners(int position, auto& searcher) {
    ExampleState& state = states_[position];
    if (!state.open) {
      state.block.prune(searcher.decoder, capacity_);
    }
    state.block.compute_hinges(searcher.decoder);
    searcher.work = visit_price + state.block.work_of_reading();
    return state.block.gap();
  }

  /// Decodes level after level until the schedule accepts, and admits the best output.
  void climb(Proposal& proposal, int advised_depth, const DualPoint& point,
             Searcher<P, Block>& searcher) {
    ExampleState& state = states_[proposal.position];
    Visit& visit = proposal.visit;
    visit.number = state.visits;
    visit.finest = searcher.finest;
    visit.advised = std::max(0, visit.finest - advised_depth);
    const int first =
        std::clamp<int>(schedule_.first_level(shared_, state.schedule, visit), 0, visit.finest);
    double best_gain = 0;
    for (int level = first; level <= visit.finest; ++level) {
      const Attempt attempt = attempt_level(proposal, level, point, searcher);
      if (level == first || attempt.gain >= best_gain) {
        best_gain = attempt.gain;
        std::swap(searcher.best, searcher.latest);
      }
      if (level < visit.finest && schedule_.accepts(shared_, state.schedule, visit, attempt)) {
        break;
      }
    }
    if (searcher.best.hinge < 0) {
      state.block.assess_truth(searcher.decoder, searcher.best);
    }
    state.block.admit(searcher.best);
  }

  Attempt attempt_level(Proposal& proposal, int level, const DualPoint& point,
                        Searcher<P, Block>& searcher) const {
    const Block& block = states_[proposal.position].block;
    const LevelUse use = proposal.uses.emplace_back(searcher.decode(level, block, improves_));
    Attempt attempt{.level = level, .hinge = searcher.latest.hinge, .cost = use.work};
    if constexpr (may_have_levels && reads_attempts<S>) {
      if (proposal.visit.finest > 0) {
        const double share = share_of(proposal.position);
        const Trial trial = block.try_step(searcher.decoder, searcher.latest);
        attempt.step = trial.search(share / point.lambda).step;
        attempt.gain = share * trial.search(share / point.stiffness).gain;
        attempt.fingerprint = searcher.fingerprint(block);
      }
    }
    return proposal.attempts.emplace_back(attempt);
  }

  DealtExamples<P> examples_;
  const BcfwOptions* options_;
  Capacity capacity_;
  double accuracy_;
  bool improves_;
  SharingForm<S> schedule_;
  typename SharingForm<S>::Shared shared_{};
  FixedArray<ExampleState> states_;
  std::vector<int> open_;
};

}  // namespace hades::detail
