// The peer: dlib's cutting-plane solver, with hades's oracle.
#pragma once

#include <concepts>
#include <functional>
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
template <StructuredProblem P, class Features = DlibSparse>
  requires std::same_as<Features, DlibSparse> || std::same_as<Features, DlibVector>
class DlibProblem : public dlib::structural_svm_problem<DlibVector, Features> {
 public:
  /// `on_pass` sees the weights whenever the first example is decoded.
  DlibProblem(const P& problem, Examples<P> examples, double lambda, int cache_size,
              std::function<void(Weights)> on_pass = {})
      : examples_(examples), decoder_(problem, make_oracle(problem)), on_pass_(std::move(on_pass)) {
    this->set_c(1 / lambda);
    this->set_max_cache_size(cache_size);
    this->set_max_iterations(100'000);
  }

  /// Runs until dlib's own bound on the absolute gap is `gap`, and returns the weights.
  std::vector<double> solve(double gap) {
    this->set_epsilon(gap);
    DlibVector w;
    dlib::oca()(*this, w);
    return {w.begin(), w.end()};
  }

  [[nodiscard]] double decodings() const { return decodings_; }

  long get_num_dimensions() const override { return decoder_.problem->dimension(); }
  long get_num_samples() const override { return std::ssize(examples_); }
  void get_truth_joint_feature_vector(long /*index*/, Features& features) const override {
    write_negated({}, features);
  }

  void separation_oracle(long index, const DlibVector& w, double& loss,
                         Features& features) const override {
    const Weights weights(&w(0), w.size());
    if (index == 0 && on_pass_) {
      on_pass_(weights);
    }
    ++decodings_;
    decoder_.decode(decoder_.bind(weights, examples_[index]));
    loss = decoder_.take_violation(psi_);
    write_negated(psi_, features);
  }

 private:
  void write_negated(const SparseVector& psi, DlibVector& features) const {
    features = dlib::zeros_matrix<double>(get_num_dimensions(), 1);
    psi.add_to(&features(0), -1);
  }

  static void write_negated(const SparseVector& psi, DlibSparse& features) {
    features.clear();
    const auto add = [&](int place, double value) { features.emplace_back(place, -value); };
    const auto add_run = [&](int start, auto run) {
      for (int offset = 0; offset < run.size(); ++offset) {
        add(start + offset, run[offset]);
      }
    };
    psi.for_each(add_run, add);
  }

  Examples<P> examples_;
  mutable detail::Decoder<P> decoder_;
  mutable SparseVector psi_;
  mutable double decodings_ = 0;
  std::function<void(Weights)> on_pass_;
};

/// With sparse features and no cache. It runs until dlib's own bound on the absolute gap is `gap`,
/// or the observer stops it.
template <StructuredProblem P>
Runner dlib_runner(const P& problem, Examples<P> examples, double lambda, double gap = 1e-9) {
  return [&problem, examples, lambda, gap](std::uint64_t /*seed*/, const Observer& observer) {
    detail::Monitor monitor({.gap = 0, .max_passes = 1e5}, observer);
    int passes = 0;
    const auto watch = [&](Weights w) {
      monitor.progress.weights = [&] { return std::vector(w.begin(), w.end()); };
      monitor.advance(passes++);
      if (!monitor.running()) {
        throw RaceOver{};
      }
    };
    try {
      DlibProblem<P>(problem, examples, lambda, 0, watch).solve(gap);
    } catch (const RaceOver&) {
      return;
    }
  };
}

}  // namespace hades::bench
