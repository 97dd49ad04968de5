// A trained chain's seen pairs, laid out again for tagging alone.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <hades/core/detail/prefetch.hpp>
#include <hades/model/chain_crf.hpp>
#include <hades/workflow/text/vocabulary.hpp>

namespace hades::detail {

/// Training keeps only the seen (attribute, label) pairs, in rows of many lengths that are summed
/// one weight at a time. Once the weights are fixed, the few long rows can be filled out to vectors
/// and the others to two cells, so that every attribute takes the same few instructions.
class ChainTagger {
 public:
  /// With more labels, filling out rows would cost more memory and time than it saves.
  static bool suits(const ChainCrf& problem) {
    return problem.layout().emissions().sparse().pairs() && problem.labels() <= 64;
  }

  ChainTagger(const ChainCrf& problem, Weights w) : long_rows_(problem.labels()) {
    const WeightTable& table = problem.layout().emissions().sparse();
    const auto& [starts, labels] = *table.pairs();
    records_.resize(table.rows() + 1);
    for (int attribute = 0; attribute < table.rows(); ++attribute) {
      Record& record = records_[attribute + 1];
      const int count = starts[attribute + 1] - starts[attribute];
      // Unused cells add zero. Were they all on one label, each would wait for the one before.
      record.labels = {static_cast<std::uint8_t>(attribute % problem.labels()),
                       static_cast<std::uint8_t>((attribute + 1) % problem.labels())};
      if (count > short_cells) {
        record.long_row = static_cast<std::uint32_t>(long_rows_.size() / problem.labels());
        long_rows_.resize(long_rows_.size() + problem.labels());
      }
      for (int cell = 0; cell < count; ++cell) {
        const int label = labels[starts[attribute] + cell];
        const double weight = w[table.offset() + starts[attribute] + cell];
        if (count > short_cells) {
          long_rows_[std::size_t{record.long_row} * problem.labels() + label] = weight;
        } else {
          record.labels[cell] = static_cast<std::uint8_t>(label);
          record.weights[cell] = weight;
        }
      }
    }
  }

  /// What `problem.predict` gives for the encoded `source`, up to the order of its sums.
  [[nodiscard]] std::vector<int> tag(const ChainCrf& problem, Weights w,
                                     const Vocabulary& vocabulary, const AttributeSequence& source,
                                     const LabelMask& allowed) const {
    const std::vector<int> numbers = vocabulary.find_attributes(source);
    for (const int number : numbers) {
      prefetch_line(&records_[number + 1]);
    }
    const Sequence featureless{.dense = Matrix<float>(source.length(), 0)};
    ChainScores scores(problem.layout());
    scores.bind(w, featureless);
    const int* number = numbers.data();
    for (int position = 0; position < source.length(); ++position) {
      add_scores(source.attributes(position), number, scores.emissions().row(position));
      number += source.attributes(position).size();
    }
    require(std::isfinite(scores.emissions().view().sum()), "an attribute's value is not finite");
    apply_mask(allowed, scores.emissions());
    std::vector<int> y;
    Viterbi().decode(scores, y);
    return y;
  }

 private:
  static constexpr int short_cells = 2;

  /// What an attribute does not use is zero, as is long row 0.
  struct Record {
    std::array<double, short_cells> weights{};
    std::array<std::uint8_t, short_cells> labels{};
    std::uint32_t long_row = 0;
  };

  void add_scores(std::span<const AttributeSequence::Attribute> attributes, const int* numbers,
                  VectorView<double> scores) const {
    // Features are floats in training.
    const auto value_at = [&](std::size_t index) {
      return static_cast<float>(attributes[index].value);
    };
    for_each_panel(static_cast<int>(scores.size()), [&](auto sum, int first) {
      sum.load(&scores[first]);
      for (std::size_t index = 0; index < attributes.size(); ++index) {
        const Record& record = records_[numbers[index] + 1];
        sum.add(&long_rows_[record.long_row * scores.size() + first], value_at(index));
      }
      sum.store(&scores[first]);
    });
    for (std::size_t index = 0; index < attributes.size(); ++index) {
      const Record& record = records_[numbers[index] + 1];
      for (int cell = 0; cell < short_cells; ++cell) {
        scores[record.labels[cell]] += value_at(index) * record.weights[cell];
      }
    }
  }

  std::vector<Record> records_;  ///< The first is for unknown attributes.
  std::vector<double> long_rows_;
};

}  // namespace hades::detail
