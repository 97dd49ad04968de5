// The 1-slack cutting-plane (bundle) method.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include <hades/learn/feature_block.hpp>
#include <hades/learn/iterate.hpp>
#include <hades/learn/monitor.hpp>
#include <hades/learn/primal.hpp>

namespace hades {

struct CuttingPlaneOptions {
  double lambda = 0.01;
  Stopping stop{};
  std::vector<Sign> signs{};  ///< One constraint per weight, or none.
  /// Each plane takes up to a weight vector's memory. Past this many, idle ones are dropped and
  /// light ones merged.
  int max_planes = 200;

  void validate() const {
    validate_lambda(lambda);
    stop.validate();
    require<OptionError>(max_planes >= 1 && max_planes <= 10000,
                         "the number of planes must be from 1 to 10000, not ", max_planes);
  }
};

namespace detail {

/// The whole training set as one example, whose psi and loss are the means over its parts. It has
/// the members of a Decoder that a FeatureBlock uses, so the bundle is simply that example's block.
template <StructuredProblem P, Executor E>
class WholeSetDecoder {
 public:
  WholeSetDecoder(const P& problem, Examples<P> examples, const E& executor)
      : buffer(static_cast<int>(problem.dimension())),
        examples_(examples),
        executor_(executor),
        decoders_(make_decoders(problem, executor.workers(), make_oracle<P>)),
        parts_(std::min<std::size_t>(examples.size(), 256)) {}

  /// Decodes every example at `weights`, unless the monitor ends the run first.
  void sweep(Monitor& monitor) {
    const double passes = monitor.progress.passes;
    for (int done = 0; done < count() && monitor.running();) {
      const int size = std::min(static_cast<int>(parts_.size()), count() - done);
      executor_.for_each(size, [&](int slot, int worker) {
        for_example(done + slot,
                    [&] { decode(examples_[done + slot], decoders_[worker], parts_[slot]); });
      });
      loss_ = done == 0 ? 0 : loss_;
      for (int slot = 0; slot < size; ++slot) {
        const double share = examples_[done + slot].weight / count();
        buffer.sink().scaled(share).add(parts_[slot].psi);
        loss_ += share * parts_[slot].loss;
      }
      done += size;
      if (done < count()) {
        monitor.advance(passes + static_cast<double>(done) / count());
      }
    }
  }

  /// The sweep has left the plane in `buffer` already.
  static void add_difference(FeatureSink /*out*/) {}
  [[nodiscard]] double loss() const { return loss_; }

  FeatureBuffer buffer;
  Weights weights;

 private:
  struct alignas(128) Part {
    SparseVector psi;
    double loss = 0;
  };

  [[nodiscard]] int count() const { return static_cast<int>(examples_.size()); }

  void decode(const ExampleOf<P>& example, Decoder<P>& decoder, Part& part) const {
    decoder.decode(decoder.bind(weights, example));
    part.loss = decoder.take_violation(part.psi);
  }

  Examples<P> examples_;
  const E& executor_;
  std::vector<Decoder<P>> decoders_;
  std::vector<Part> parts_;
  double loss_ = 0;
};

}  // namespace detail

/// Minimises the structured SVM's objective. Each pass adds one plane, the mean of every example's
/// most violated constraint, and solves the dual over the planes. Returns the best weights seen.
template <Executor E = Serial>
class CuttingPlane {
 public:
  explicit CuttingPlane(CuttingPlaneOptions options = {}, E executor = E())
      : options_(std::move(options)), executor_(std::move(executor)) {
    options_.validate();
  }

  template <StructuredProblem P>
  [[nodiscard]] Result train(const P& problem, Examples<P> examples,
                             const Observer& observer = {}) const {
    validate_examples(problem, examples, executor_);
    const double lambda = options_.lambda;
    Monitor monitor(options_.stop, observer);
    detail::Iterate iterate(static_cast<int>(problem.dimension()), Averaging::none,
                            signs_for(problem, options_.signs));
    detail::WholeSetDecoder<P, E> decoder(problem, examples, executor_);
    decoder.weights = iterate.weights();
    detail::FeatureBlock bundle;
    detail::FeatureBlock::Candidate plane;
    detail::Direction direction;

    std::vector<double> best = iterate.average();
    double best_primal = std::numeric_limits<double>::infinity();
    double loss_term = 0;
    int next_check = 0;
    const auto regulariser = [&] { return lambda / 2 * iterate.weights().squaredNorm(); };
    const auto dual = [&] { return loss_term - regulariser(); };
    const auto measure = [&] {
      return measured_result(problem, examples, best, dual(), lambda, executor_);
    };
    monitor.progress.weights = [&] { return best; };
    monitor.progress.dual = dual;

    monitor.advance(0);
    for (int pass = 1; monitor.running(); ++pass) {
      bundle.prepare(decoder, options_.max_planes);
      decoder.sweep(monitor);
      if (!monitor.running()) {
        break;
      }
      bundle.assess(decoder, plane);
      if (regulariser() + plane.hinge < best_primal) {
        best_primal = regulariser() + plane.hinge;
        best = iterate.average();
      }
      bundle.admit(plane);
      bundle.plan(decoder, 1 / lambda, direction);
      const double step = direction.best_step(iterate.weights(), 1 / lambda);
      bundle.advance(step);
      iterate.add(direction.features, step / lambda);
      loss_term += step * direction.loss;

      monitor.progress.passes = pass;
      const bool looks_solved = best_primal - dual() <= options_.stop.gap_target(best_primal);
      if (options_.stop.wants_gap() &&
          (looks_solved ? pass >= next_check : pass >= 2 * next_check + 64)) {
        next_check = pass + 1 + pass / 10;
        monitor.check_gap(measure().primal, dual());
      }
      monitor.advance(pass);
    }
    return monitor.finish(measure());
  }

 private:
  CuttingPlaneOptions options_;
  E executor_;
};

}  // namespace hades
