// The peer: dlib's cutting-plane solver at its best, with hades's oracle, sparse feature
// differences and its cache off.
#pragma once

#include <utility>
#include <vector>

#include <dlib/optimization/optimization_oca.h>
#include <dlib/svm/structural_svm_problem.h>

#include <hades/learn/detail/decoder.hpp>
#include <hades/learn/detail/monitor.hpp>

#include "support/race.hpp"

namespace hades::bench {

using DlibVector = dlib::matrix<double, 0, 1>;
using DlibSparse = std::vector<std::pair<unsigned long, double>>;

/// Thrown through dlib, which has no other way to be stopped.
struct RaceOver {};

/// Features are given relative to the truth's, which spares dlib the parts that are right.
template <StructuredProblem P>
class DlibProblem : public dlib::structural_svm_problem<DlibVector, DlibSparse> {
 public:
  DlibProblem(const P& problem, Examples<P> examples, double lambda, detail::Monitor& monitor)
      : examples_(examples), decoder_(problem, make_oracle(problem)), monitor_(&monitor) {
    set_c(1 / lambda);
    set_max_cache_size(0);
    set_max_iterations(100'000);
  }

  long get_num_dimensions() const override { return decoder_.problem->dimension(); }
  long get_num_samples() const override { return std::ssize(examples_); }
  void get_truth_joint_feature_vector(long /*index*/, DlibSparse& features) const override {
    features.clear();
  }

  void separation_oracle(long index, const DlibVector& w, double& loss,
                         DlibSparse& features) const override {
    const Weights weights(&w(0), w.size());
    if (index == 0) {
      monitor_->progress.weights = [&] { return std::vector(weights.begin(), weights.end()); };
      monitor_->advance(passes_++);
      if (!monitor_->running()) {
        throw RaceOver{};
      }
    }
    decoder_.decode(decoder_.bind(weights, examples_[index]));
    loss = decoder_.take_violation(psi_);
    features.clear();
    const auto add = [&](int place, double value) { features.emplace_back(place, -value); };
    const auto add_run = [&](int start, auto run) {
      for (int offset = 0; offset < run.size(); ++offset) {
        add(start + offset, run[offset]);
      }
    };
    psi_.for_each(add_run, add);
  }

 private:
  Examples<P> examples_;
  mutable detail::Decoder<P> decoder_;
  mutable SparseVector psi_;
  mutable int passes_ = 0;
  detail::Monitor* monitor_;
};

/// Runs until dlib's own bound on the absolute gap is `gap`, or the observer stops it.
template <StructuredProblem P>
Runner dlib_runner(const P& problem, Examples<P> examples, double lambda, double gap = 1e-9) {
  return [&problem, examples, lambda, gap](std::uint64_t /*seed*/, const Observer& observer) {
    detail::Monitor monitor({.gap = 0, .max_passes = 1e5}, observer);
    DlibProblem<P> adapted(problem, examples, lambda, monitor);
    adapted.set_epsilon(gap);
    DlibVector w;
    try {
      dlib::oca()(adapted, w);
    } catch (const RaceOver&) {
      return;
    }
  };
}

}  // namespace hades::bench
