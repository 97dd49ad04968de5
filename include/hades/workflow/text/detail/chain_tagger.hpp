// Tags with a trained chain's seen pairs, laid out for fixed weights.
#pragma once

#include <vector>

#include <hades/core/detail/compiled_on_use.hpp>
#include <hades/model/chain_crf.hpp>
#include <hades/model/detail/linear/packed_table.hpp>

namespace hades::detail {

/// Training sums the rows of seen (attribute, label) pairs one weight at a time, since they change
/// with every step. Once they are fixed, the long ones can be filled out to vectors.
template <CompiledOnUse = void>
class ChainTagger {
 public:
  static bool suits(const ChainCrf& problem) {
    return problem.layout().emissions().sparse().pairs().has_value();
  }

  ChainTagger(const ChainCrf& problem, Weights w) : table_(problem.layout().emissions()) {
    table_.copy_weights(problem.layout().emissions(), w);
  }

  /// What `problem.predict` gives, up to the order of its sums, for a sequence that suits it.
  [[nodiscard]] std::vector<int> tag(const ChainCrf& problem, Weights w, const Sequence& x,
                                     const LabelMask& allowed) const {
    const ChainLayout& layout = problem.layout();
    SortedItems tokens;
    table_.prefetch(x.sparse.entries());
    tokens.reserve(x.length(), x.sparse.entries().size());
    for (int position = 0; position < x.length(); ++position) {
      table_.take(layout.emissions(), w, x.token(position), tokens);
    }
    ChainScores scores(layout);
    scores.bind_transitions(w, x);
    Matrix<double>& emissions = scores.emissions();
    emissions.resize(x.length(), layout.labels());
    Matrix<double> scratch(1, table_.copy().columns());
    for (int position = 0; position < x.length(); ++position) {
      table_.score(layout.emissions(), w, x.token(position), tokens, position, scratch.row(0),
                   emissions.row(position));
    }
    layout.add_end_scores(w, emissions);
    validate_scores(emissions.values());
    apply_mask(allowed, emissions);
    std::vector<int> y;
    Viterbi().decode(scores, y);
    return y;
  }

 private:
  PackedTable<double> table_;
};

}  // namespace hades::detail
