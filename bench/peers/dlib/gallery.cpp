// The gallery's problems to a certified gap of 1%, with default options, against dlib at its best.
#include <algorithm>
#include <cmath>
#include <concepts>
#include <iostream>
#include <string>
#include <vector>

#include "gallery/box_search.hpp"
#include "gallery/chunked_sentences.hpp"
#include "gallery/f1.hpp"
#include "gallery/horse_boxes.hpp"
#include "peers/dlib/runner.hpp"
#include "support/cpu_race.hpp"
#include "support/figure.hpp"

namespace gallery_bench {

using namespace gallery;
using namespace hades;
using namespace hades::bench;

struct Timing {
  double seconds = 0;
  double sweeps = 0;  ///< Decodings on the finest level, over the number of examples.
  double primal = 0;
};

class GeometricMean {
 public:
  void add(std::string_view name, const Timing& timing) {
    std::cout << "  " << name << ": " << timing.seconds << " s, " << timing.sweeps << " sweeps\n"
              << std::flush;
    log_seconds_ += std::log(timing.seconds);
    log_sweeps_ += std::log(timing.sweeps);
    ++count_;
  }

  [[nodiscard]] double seconds() const { return std::exp(log_seconds_ / count_); }
  [[nodiscard]] double sweeps() const { return std::exp(log_sweeps_ / count_); }

 private:
  double log_seconds_ = 0;
  double log_sweeps_ = 0;
  int count_ = 0;
};

template <StructuredProblem P>
Timing time_hades(const P& problem, Examples<P> examples, double lambda) {
  const double start = cpu_seconds();
  const Result result = Bcfw({.lambda = lambda}).train(problem, examples);
  const double seconds = cpu_seconds() - start;
  require(result.certified && result.termination == Termination::gap_reached, "no certificate");
  return {seconds, 1.0 * result.levels.front().calls / examples.size(), result.primal};
}

/// The fastest of several cache sizes, of which 5 is dlib's default. It stops at an absolute gap,
/// and is told what 1% of the primal is. A size is given up once it has taken longer than the best.
/// If all take 50 times as long as hades, that time counts, with the most decodings that any had
/// made.
template <class Features, StructuredProblem P>
Timing time_dlib(const P& problem, Examples<P> examples, double lambda, const Timing& own) {
  constexpr double patience = 50;
  Timing best{patience * own.seconds};
  for (const int cache_size : {25, 5, 100, 0}) {
    const double start = cpu_seconds();
    const auto give_up_if_beaten = [&](Weights /*w*/) {
      if (cpu_seconds() - start > best.seconds) {
        throw RaceOver{};
      }
    };
    DlibProblem<P, Features> peer(problem, examples, lambda, cache_size, give_up_if_beaten);
    try {
      peer.solve(Stopping{}.gap * own.primal);
    } catch (const RaceOver&) {
      if (best.seconds == patience * own.seconds) {
        best.sweeps = std::max(best.sweeps, peer.decodings() / examples.size());
      }
      continue;
    }
    if (const double seconds = cpu_seconds() - start; seconds < best.seconds) {
      best = {seconds, peer.decodings() / examples.size()};
    }
  }
  return best;
}

void report(const std::string& job, const GeometricMean& own, const GeometricMean& peer) {
  print_figure(job, own.seconds(), "dlib", peer.seconds());
  print_figure(job + ", decodings", own.sweeps(), "dlib", peer.sweeps(), "sweeps");
}

void race_boxes(const std::string& job, std::invocable<int> auto&& pictures_for) {
  GeometricMean plain;
  GeometricMean with_levels;
  GeometricMean with_search;
  GeometricMean peer;
  for (const int count : {28, 60, 115}) {
    const std::vector<BoxExample> pictures = pictures_for(count);
    for (const double lambda : {1e-3, 1e-4}) {
      std::cout << count << " pictures, lambda " << lambda << '\n';
      const BoxSearch<GridSearch<1>> one_level;
      const Timing own = time_hades(one_level, pictures, lambda);
      plain.add("one level", own);
      with_levels.add("levels", time_hades(BoxSearch<GridSearch<4>>{}, pictures, lambda));
      with_search.add("improve", time_hades(BoxSearch{}, pictures, lambda));
      peer.add("dlib", time_dlib<DlibVector>(one_level, pictures, lambda, own));
    }
  }
  report(job + ", one level", plain, peer);
  report(job + ", four levels", with_levels, peer);
  report(job + ", levels and `improve`", with_search, peer);
}

template <class Features, StructuredProblem P>
void race_lambdas(const std::string& job, const P& problem, Examples<P> examples,
                  const std::vector<double>& lambdas) {
  GeometricMean own;
  GeometricMean peer;
  for (const double lambda : lambdas) {
    std::cout << "lambda " << lambda << '\n';
    const Timing timing = time_hades(problem, examples, lambda);
    own.add("hades", timing);
    peer.add("dlib", time_dlib<Features>(problem, examples, lambda, timing));
  }
  report(job, own, peer);
}

void generated_boxes() {
  race_boxes("Box search", [](int count) { return make_box_pictures(count, 1000 + count); });
}

void horses() {
  race_boxes("Box search on horses", [](int count) {
    return read_figure_boxes(HADES_DATA_DIR "/weizmann-horses/train.txt", count);
  });
}

void f1() {
  constexpr int width = 50;
  const std::vector items{make_marked_items(1000, width, 1000)};
  race_lambdas<DlibVector>("F1 as one example", F1Classifier{width}, items, {1e-6, 1e-7, 1e-8});
}

void chunks() {
  const auto [problem, sentences] =
      read_chunked_sentences(HADES_DATA_DIR "/conll2000/test.txt", 500);
  race_lambdas<DlibSparse>("Semi-Markov chunking", problem, sentences, {0.2, 0.05, 0.02});
}

const bool registered[] = {register_once("gallery/boxes", generated_boxes),
                           register_once("gallery/horses", horses), register_once("gallery/f1", f1),
                           register_once("gallery/chunks", chunks)};

}  // namespace gallery_bench
