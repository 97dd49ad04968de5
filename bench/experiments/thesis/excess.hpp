// How much of the largest hinge a coarse level misses, beside two bounds on that excess.
//
// Take the best labelling, pick an atom in each supernode, and give its label to the others. That
// changes the unaries and losses of the P - N other atoms, and the Z' edges that touch them. With
// |w| <= B and features no longer than R_U and R_P, the excess is therefore at most
//
//   2 B R_U (P - N) + 2 B R_P Z' + the other atoms' largest losses.
//
// The thesis's bound 6.19 has no loss, and Z - T for Z': the edges less the coarse level's edges.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "experiment.hpp"
#include "table.hpp"

namespace hades::thesis {

/// Of one level of one example, or the sum of several.
struct Excess {
  int examples = 0;
  int supernodes = 0;
  double found = 0;   ///< Below the best hinge that any level found.
  double proved = 0;  ///< Below the finest level's upper bound, so at least the true excess.
  double thesis_bound = 0;
  double bound = 0;

  Excess& operator+=(const Excess& other) {
    examples += other.examples;
    supernodes += other.supernodes;
    found += other.found;
    proved += other.proved;
    thesis_bound += other.thesis_bound;
    bound += other.bound;
    return *this;
  }
};

/// The two bounds of a level. Void atoms and their edges take no part.
[[nodiscard]] inline Excess bounds_of(const GraphCrfOptions& model, const GraphExample& example,
                                      int level, double weight_norm) {
  const FeatureGraph& graph = example.input.graph();
  const std::span<const int> groups = example.input.hierarchy().groups(level);
  std::vector<int> picked(example.input.hierarchy().group_count(level), -1);
  int others = 0;
  double losses = 0;
  double longest_squared = 0;
  const int finest = example.input.hierarchy().finest();
  const detail::TruthWeights& weights = example.input.truth_weights();
  for (const int atom : example.input.labelled_nodes(finest)) {
    longest_squared =
        std::max<double>(longest_squared, graph.node_features.row(atom).squaredNorm());
    if (picked[groups[atom]] < 0) {
      picked[groups[atom]] = atom;
    } else {
      const auto [label, weight] = weights.shares(finest, atom).front();
      ++others;
      losses +=
          detail::loss_scale(model.loss, weights.total()) * weight * model.loss.cost(label, 1);
    }
  }

  int edges = 0;
  int touching_edges = 0;
  std::set<std::pair<int, int>> coarse_edges;
  for (const auto [from, to] : graph.topology.edges()) {
    if (example.truth.labels[from] != void_label && example.truth.labels[to] != void_label) {
      ++edges;
      touching_edges += picked[groups[from]] == from && picked[groups[to]] == to ? 0 : 1;
      if (groups[from] != groups[to]) {
        coarse_edges.insert(std::minmax(groups[from], groups[to]));
      }
    }
  }

  // An image's edges have the single feature 1.
  const double per_edge = 2 * weight_norm * model.pairwise_scale;
  const double per_atom =
      2 * weight_norm * std::sqrt(longest_squared + view(graph.shared_features).squaredNorm());
  return {.examples = 1,
          .supernodes = static_cast<int>(example.input.labelled_nodes(level).size()),
          .thesis_bound = per_atom * others + per_edge * (edges - std::ssize(coarse_edges)),
          .bound = per_atom * others + per_edge * touching_edges + losses};
}

/// The coarse levels of one example, finest first. TRW-S decodes, since it also proves a bound.
[[nodiscard]] inline std::vector<Excess> excesses_of(const GraphCrf<Trws<float>>& problem,
                                                     const GraphExample& example, Weights w) {
  detail::Decoder<GraphCrf<Trws<float>>> decoder(problem, problem.make_oracle());
  const int finest = decoder.bind(w, example);
  std::vector<double> hinges;
  double missed = 0;
  for (int level = 0; level <= finest; ++level) {
    missed = decoder.decode(level);
    hinges.push_back(decoder.hinge());
  }
  std::vector<Excess> excesses;
  for (int level = finest - 1; level >= 0; --level) {
    Excess& excess =
        excesses.emplace_back(bounds_of(problem.layout().options(), example, level, w.norm()));
    excess.found = std::ranges::max(hinges) - hinges[level];
    excess.proved = hinges.back() + missed - hinges[level];
  }
  return excesses;
}

inline void excess_section(const Folders& folders) {
  const Experiment experiment(folders.data);
  const Result trained = experiment.train({}, after_passes(accuracy_passes));
  const GraphCrf<Trws<float>> problem(experiment.model());
  std::vector<Excess> sums;
  std::vector<double> closest;
  for (const GraphExample& example : experiment.examples()) {
    const std::vector<Excess> excesses = excesses_of(problem, example, trained.weights);
    sums.resize(std::max(sums.size(), excesses.size()));
    closest.resize(sums.size());
    for (std::size_t depth = 0; depth < excesses.size(); ++depth) {
      sums[depth] += excesses[depth];
      closest[depth] = std::max(closest[depth], excesses[depth].proved / excesses[depth].bound);
    }
  }
  print_head(concatenate("Mean excess at a primal of ", decimal(trained.primal, 4)),
             {"Levels below the finest", "Examples", "Supernodes", "Found", "Proved at most",
              "Thesis's 6.19", "Corrected bound", "Largest share of it"});
  for (std::size_t depth = 0; depth < sums.size(); ++depth) {
    const Excess& sum = sums[depth];
    const auto mean = [&](double total, int places) {
      return decimal(total / sum.examples, places);
    };
    print_row({concatenate(depth + 1), concatenate(sum.examples), mean(sum.supernodes, 0),
               mean(sum.found, 4), mean(sum.proved, 4), mean(sum.thesis_bound, 1),
               mean(sum.bound, 1), decimal(100 * closest[depth], 2) + '%'});
  }
  require(std::ranges::all_of(closest, [](double share) { return share <= 1; }),
          "an example's excess is not proved to be within the corrected bound");
}

}  // namespace hades::thesis
