// Some examples as BCFW's loops see them: the order of their visits and the account of those, but
// nothing of the problem, the schedule or the blocks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hades/exec/detail/placement.hpp>
#include <hades/learn/detail/bcfw/dual_state.hpp>
#include <hades/learn/detail/bcfw/effort.hpp>
#include <hades/learn/detail/sampler.hpp>

namespace hades::detail {

/// A visit that leads to a step. Aligned so that two threads' never share a cache line.
struct alignas(128) Proposal {
  int position = 0;  ///< Of the example in its set.
  Visit visit;
  std::vector<Attempt> attempts;  ///< One for each level that was decoded.
  std::vector<LevelUse> uses;     ///< One per attempt.
  Direction direction;
  VisitTally tally;
};

/// A visit in a sweep.
struct Measurement {
  int position = 0;
  int finest = 0;
  Primal term;
  LevelUse use;
  VisitTally tally{.visits = 1};
};

/// Where a set's examples belong.
struct Dealt {
  int size = 0;
  Share among_held{};
  Share among_all{};
};

/// The size of one of the `parts` into which `size` things are divided as evenly as possible.
[[nodiscard]] inline int part_size(std::int64_t size, int part, int parts) {
  return static_cast<int>(size * (part + 1) / parts - size * part / parts);
}

class ExampleSet {
 public:
  virtual ~ExampleSet() = default;

  [[nodiscard]] int size() const { return dealt_.size; }
  [[nodiscard]] std::span<const LevelUse> levels() const { return levels_; }

  /// The visits since `restart_count` that decoded and stepped.
  [[nodiscard]] double steps() const { return static_cast<double>(steps_); }
  void restart_count() { steps_ = 0; }

  /// The sum of the block gaps that the examples' last visits saw.
  [[nodiscard]] double block_gaps() const { return block_gaps_; }

  /// The same for their last steps on the finest level.
  [[nodiscard]] double finest_gaps() const {
    const std::vector<double>& gaps = rotas_[finest_level].gaps;
    return std::accumulate(gaps.begin(), gaps.end(), 0.0);
  }

  [[nodiscard]] bool round_is_over(Source source) const {
    return rotas_[source].sampler.round_is_over();
  }

  /// Proposes the source's next batch in parallel and commits it in order.
  VisitTally run_batch(Source source, DualPoint& point, double most_visits) {
    Rota& rota = rotas_[source];
    if (rota.sampler.round_is_over()) {
      rota.sampler.start_round(rota.gaps);
    }
    const std::span<const int> positions = rota.sampler.next_batch(
        static_cast<int>(std::clamp<double>(most_visits, 1, rota.batch_size)));
    const std::span batch(proposals_->begin(), positions.size());
    for (std::size_t slot = 0; slot < batch.size(); ++slot) {
      batch[slot].position = positions[slot];
      batch[slot].visit = {.example = dealt_.among_all.number(positions[slot]),
                           .draw = rota.sampler.draw()};
    }
    step(batch, source, point, rota.placement);
    VisitTally tally;
    for (const Proposal& proposal : batch) {
      tally += proposal.tally;
      record(proposal, rota);
    }
    steps_ += decodes(source) ? std::ssize(batch) : 0;
    return tally;
  }

  /// Measures the next `count` examples at `w`, and puts their terms among those of this rank. Any
  /// `size()` in a row are all of them. With `feeds`, the working sets get the outputs.
  VisitTally sweep(int count, Weights w, bool feeds, const FixedArray<Primal>& terms) {
    const FixedArray<Measurement> measured(count);
    for (Measurement& each : measured) {
      each.position = sweep_order_[swept_++ % size()];
    }
    measure(measured, w, feeds);
    VisitTally tally;
    for (const Measurement& each : measured) {
      terms[dealt_.among_held.number(each.position)] = each.term;
      tally += each.tally;
      if (feeds) {
        count_use(each.finest, each.finest, each.use);
      }
    }
    return tally;
  }

  // These are the members of BlockUpdate.
  virtual void settle(double kept) = 0;
  virtual void move_to_truth(double kept) = 0;

  void visit_state(Archive& archive) {
    Rota& finest = rotas_[finest_level];
    archive(finest.sampler);
    visit_schedule(archive);
    archive(block_gaps_, levels_);
    visit_gaps(archive, last_gaps_);
    visit_blocks(archive);
    if (archive.version() == 1) {
      steps_ = finest.sampler.visits();
      finest.gaps = last_gaps_;
      return;
    }
    archive.counter(steps_);
    archive.counter(swept_);
    for (Rota& rota : rotas_) {
      archive(rota.sampler);
      visit_gaps(archive, rota.gaps);
    }
  }

 protected:
  /// The sets of one process share the `proposals`, of which there is one per place in a batch.
  ExampleSet(Dealt dealt, const BcfwOptions& options, const Effort& effort, double round_fraction,
             FixedArray<Proposal>& proposals)
      : dealt_(dealt),
        proposals_(&proposals),
        rotas_(
            effort.source_count(),
            [&](int source) { return make_rota(Source(source), options, effort, round_fraction); }),
        last_gaps_(dealt.size) {
    order_sweeps(Random(~seed_of(options)));
  }

 private:
  /// How one source goes through the examples.
  struct Rota {
    Sampler sampler;
    std::vector<double> gaps;  ///< What it last saw of each example's block gap.
    int batch_size = 1;
    Placement placement{};
  };

  virtual void step(std::span<Proposal> batch, Source source, DualPoint& point,
                    Placement& placement) = 0;
  virtual void measure(const FixedArray<Measurement>& measured, Weights w, bool feeds) = 0;
  virtual void visit_schedule(Archive& archive) = 0;
  virtual void visit_blocks(Archive& archive) = 0;

  [[nodiscard]] std::uint64_t seed_of(const BcfwOptions& options) const {
    return options.seed ^ mix_bits(dealt_.among_all.index);
  }

  [[nodiscard]] Rota make_rota(Source source, const BcfwOptions& options, const Effort& effort,
                               double round_fraction) const {
    const int count = effort.visit_price_of(source) > 0 ? size() : 0;
    return {Sampler(count, options.sampling, decodes(source) ? round_fraction : 1,
                    seed_of(options) + depth_of(source)),
            std::vector<double>(count), effort.batch_size(source)};
  }

  /// Shuffled, so that a part of a sweep stands for the whole, but in runs that memory serves well.
  void order_sweeps(Random random) {
    constexpr int most_runs = 1024;
    const int run_length = 1 + size() / most_runs;
    std::vector<int> starts;
    for (int start = 0; start < size(); start += run_length) {
      starts.push_back(start);
    }
    random.shuffle(starts);
    for (const int start : starts) {
      for (int position = start; position < std::min(size(), start + run_length); ++position) {
        sweep_order_.push_back(position);
      }
    }
  }

  void record(const Proposal& proposal, Rota& rota) {
    const double gap = proposal.tally.gap();
    rota.gaps[proposal.position] = gap;
    block_gaps_ += gap - std::exchange(last_gaps_[proposal.position], gap);
    for (std::size_t index = 0; index < proposal.uses.size(); ++index) {
      count_use(proposal.attempts[index].level, proposal.visit.finest, proposal.uses[index]);
    }
  }

  void count_use(int level, int finest, const LevelUse& use) {
    levels_.resize(std::max<std::size_t>(levels_.size(), finest + 1));
    levels_[finest - level] += use;
  }

  static void visit_gaps(Archive& archive, std::vector<double>& gaps) {
    archive.elements(gaps);
    for (const double gap : gaps) {
      archive.check(gap >= 0 && std::isfinite(gap), "a block gap");
    }
  }

  Dealt dealt_;
  FixedArray<Proposal>* proposals_;
  FixedArray<Rota> rotas_;
  std::vector<double> last_gaps_;
  double block_gaps_ = 0;
  std::int64_t steps_ = 0;
  std::vector<int> sweep_order_;
  std::int64_t swept_ = 0;
  std::vector<LevelUse> levels_;
};

using ExampleSets = FixedArray<std::unique_ptr<ExampleSet>>;

}  // namespace hades::detail
