// One run of the cutting-plane method: a sweep over all examples gives a plane, which joins the
// bundle.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <variant>
#include <vector>

#include <hades/core/detail/feature_buffer.hpp>
#include <hades/learn/cutting_plane_options.hpp>
#include <hades/learn/detail/bcfw/feature_block.hpp>
#include <hades/learn/detail/differences.hpp>
#include <hades/learn/detail/iterate.hpp>
#include <hades/learn/detail/monitor.hpp>

namespace hades::detail {

/// The whole training set as one example, whose psi and loss are the means over its parts. It has
/// the members of a Decoder that a FeatureBlock uses, so the bundle is simply that example's block.
template <CompiledOnUse = void>
class WholeSetDecoder {
 public:
  WholeSetDecoder(const TrainingSet& data, const Differences& differences)
      : buffer(data.dimension()),
        data_(data),
        differences_(differences),
        parts_(std::min(data.size(), examples_at_once)),
        sum_(data.dimension()) {}

  /// Decodes every example at `weights`, unless the monitor ends the run first. Ranks meet only at
  /// the end, so they finish each sweep.
  void sweep(Monitor& monitor) {
    const double passes = monitor.progress.passes;
    loss_ = 0;
    std::ranges::fill(sum_, 0);
    for (int done = 0; done < count() && monitor.running();) {
      const int size = std::min(static_cast<int>(parts_.size()), count() - done);
      differences_.for_each(size, [&](int slot, int worker) {
        parts_[slot].loss = differences_.find(done + slot, worker, weights, parts_[slot].psi);
      });
      for (int slot = 0; slot < size; ++slot) {
        const double share = differences_.weight_of(done + slot) / data_.total();
        parts_[slot].psi.add_to(sum_.data(), share);
        loss_ += share * parts_[slot].loss;
      }
      done += size;
      if (done < count() && data_.group().size() == 1) {
        monitor.advance(passes + static_cast<double>(done) / count());
      }
    }
    if (data_.group().size() > 1) {
      data_.group().sum(sum_);
      loss_ = data_.group().total(loss_);
    }
  }

  /// Adds the plane of the last sweep, entry by entry if most of it is zero.
  void add_difference(FeatureSink out) const {
    if (2 * std::ranges::count(sum_, 0.0) < std::ssize(sum_)) {
      out.add(0, view(sum_));
      return;
    }
    for (int index = 0; index < std::ssize(sum_); ++index) {
      if (sum_[index] != 0) {
        out.add(index, sum_[index]);
      }
    }
  }

  [[nodiscard]] double loss() const { return loss_; }

  static constexpr bool can_improve = false;
  FeatureBuffer buffer;
  SimplexSolver simplex;
  std::monostate output;
  Weights weights;

 private:
  struct alignas(128) Part {
    SparseVector psi;
    double loss = 0;
  };

  static constexpr int examples_at_once = 256;

  [[nodiscard]] int count() const { return data_.size(); }

  const TrainingSet& data_;
  const Differences& differences_;
  std::vector<Part> parts_;
  std::vector<double> sum_;
  double loss_ = 0;
};

template <CompiledOnUse Use = void>
class CuttingPlaneRun {
 public:
  /// All arguments must outlive it.
  CuttingPlaneRun(const TrainingSet& data, const Differences& differences,
                  CuttingPlaneOptions& options)
      : data_(data),
        differences_(differences),
        options_(options),
        iterate_(data.dimension(), Averaging::none, data.signs_with(options.signs)),
        decoder_(data, differences),
        best_(iterate_.average()) {
    decoder_.weights = iterate_.weights();
    bundle_.start_at({});
    options.checkpoint = options.checkpoint.for_run(data.group(), [&](RunDescription& run) {
      run.text("solver", "cutting-plane");
      data.describe(run);
      options.describe(run);
      options.validate();
    });
  }

  /// A checkpoint holds whole passes, so a run that is stopped inside one repeats it.
  Result solve(const Observer& observer) {
    Monitor monitor(options_.stop, observer, data_.group());
    monitor.progress.weights = [this] { return best_; };
    monitor.progress.dual = [this] { return dual(); };
    const auto state = [this](Archive& archive) { visit_state(archive); };
    monitor.resume(options_.checkpoint, state);
    while (monitor.running()) {
      check_gap(monitor);
      monitor.advance(passes_);
      bundle_.prune(decoder_, {options_.max_planes, options_.max_planes});
      if (monitor.running()) {
        bundle_.compute_hinges(decoder_);
        decoder_.sweep(monitor);
      }
      if (monitor.running()) {
        add_plane();
      }
    }
    return monitor.finish(measure());
  }

 private:
  [[nodiscard]] double regulariser() const {
    return options_.lambda / 2 * iterate_.weights().squaredNorm();
  }
  [[nodiscard]] double dual() const { return loss_term_ - regulariser(); }
  [[nodiscard]] Result measure() const {
    return differences_.measure(best_, dual(), options_.lambda);
  }

  void add_plane() {
    const double lambda = options_.lambda;
    bundle_.assess(decoder_, plane_);
    if (regulariser() + plane_.hinge < best_primal_) {
      best_primal_ = regulariser() + plane_.hinge;
      best_ = iterate_.average();
    }
    bundle_.admit(plane_);
    bundle_.plan(decoder_, 1 / lambda, direction_);
    const double step = direction_.best_step(iterate_.weights(), 1 / lambda);
    bundle_.advance(step);
    iterate_.add(direction_.features, step / lambda);
    loss_term_ += step * direction_.loss;
    ++passes_;
  }

  void check_gap(Monitor& monitor) {
    const bool looks_solved = best_primal_ - dual() <= options_.stop.gap_target(best_primal_);
    const bool is_due = passes_ >= (looks_solved ? next_check_ : 2.0 * next_check_ + 64);
    if (options_.stop.wants_gap() && passes_ > 0 && is_due) {
      monitor.progress.passes = passes_;
      monitor.check_gap(measure().primal, dual());
      next_check_ = monitor.running() ? passes_ + 1 + passes_ / 10 : next_check_;
    }
  }

  void visit_state(Archive& archive) {
    archive(iterate_, best_primal_, loss_term_);
    archive.elements(best_);
    archive.counter(passes_);
    archive.counter(next_check_);
    bundle_.visit_state(archive, decoder_);
  }

  using Bundle = FeatureBlock<std::monostate>;

  const TrainingSet& data_;
  const Differences& differences_;
  const CuttingPlaneOptions& options_;
  Iterate iterate_;
  WholeSetDecoder<Use> decoder_;
  Bundle bundle_;
  Bundle::Candidate plane_;
  Direction direction_;
  std::vector<double> best_;
  double best_primal_ = std::numeric_limits<double>::infinity();
  double loss_term_ = 0;
  int passes_ = 0;
  int next_check_ = 0;
};

}  // namespace hades::detail
