// From files of sequences to a chain CRF and its examples.
#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

#include <hades/core/detail/function_ref.hpp>
#include <hades/model/chain_crf.hpp>
#include <hades/workflow/text/options.hpp>
#include <hades/workflow/text/training_data.hpp>

namespace hades {

namespace detail {

[[nodiscard]] inline std::vector<int> labels_of(Located sequence, Dictionary& labels) {
  std::vector<int> truth(sequence.source.length());
  for (int position = 0; position < std::ssize(truth); ++position) {
    truth[position] = labels.add(sequence.label(position));
  }
  return truth;
}

/// Visits the sequence, or its pieces if it has more than `longest` tokens and that is not 0.
inline void for_each_piece(const AttributeSequence& sequence, int longest,
                           FunctionRef<void(const AttributeSequence&)> visit) {
  const std::int64_t length = sequence.length();
  if (longest == 0 || length <= longest) {
    visit(sequence);
    return;
  }
  const std::int64_t pieces = (length + longest - 1) / longest;
  const auto start_of = [&](std::int64_t piece) {
    return static_cast<int>(piece * length / pieces);
  };
  for (std::int64_t piece = 0; piece < pieces; ++piece) {
    visit(sequence.piece(start_of(piece), start_of(piece + 1)));
  }
}

/// The pairs that any rank has.
[[nodiscard]] inline PairSet united(const Group& group, const PairSet& own) {
  const auto starts = gather_arrays(group, own.starts);
  const auto labels = gather_arrays(group, own.labels);
  const int rows = static_cast<int>(own.starts.size()) - 1;
  return PairSet::collect(rows, [&](auto add) {
    for (int rank = 0; rank < group.size(); ++rank) {
      for (int row = 0; row < rows; ++row) {
        for (int cell = starts[rank][row]; cell < starts[rank][row + 1]; ++cell) {
          add(row, labels[rank][cell]);
        }
      }
    }
  });
}

}  // namespace detail

/// The first file decides the format of all.
[[nodiscard]] inline TrainingData<ChainCrf> read_chain_data(const Paths& paths,
                                                            const ModelOptions& options = {},
                                                            const ChainDataOptions& chain = {},
                                                            const Group& group = {}) {
  require<OptionError>(chain.piece_length >= 0, "the piece length must be at least 0, not ",
                       chain.piece_length);
  detail::Collector<ChainCrf> data{group, detail::wants_scaling(options), max_chain_labels};
  const Vocabulary& vocabulary = data.vocabulary;
  TextFormat format;
  data.read_files(paths, [&](const std::filesystem::path& path) {
    TextReader reader(path);
    if (data.count == 0) {
      format = detail::choose_format(reader, chain.input);
    }
    format.require_suits(path, chain.input.format);
    format.read(std::move(reader), [&](const AttributeSequence& source) {
      detail::for_each_piece(source, chain.piece_length, [&](const AttributeSequence& piece) {
        data.add({path, piece}, detail::labels_of);
      });
    });
  });
  const bool all_pairs = chain.all_pairs || format.name == "svmhmm";
  data.finish(all_pairs);

  ChainOptions model{.labels = vocabulary.labels.size(),
                     .dense_features = vocabulary.dense_features(),
                     .sparse_features = vocabulary.sparse_features(),
                     .bias = options.bias,
                     .loss = detail::make_loss(options, vocabulary.labels, data.label_counts)};
  if (!all_pairs) {
    model = with_seen_pairs(std::move(model), data.examples);
    model.emission_pairs = detail::united(group, *model.emission_pairs);
    model.label_pairs = detail::united(group, *model.label_pairs);
  }
  const double error_cost = model.loss.normalized ? data.count / data.tokens : 1;
  return {ChainCrf(std::move(model)),
          std::move(data.examples),
          std::move(data.vocabulary),
          std::move(format),
          error_cost,
          group,
          data.digest.value()};
}

}  // namespace hades
