// Sentences for the semi-Markov chunker: those of a CoNLL-2000 file, or generated ones.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <hades/core/random.hpp>
#include <hades/io/conll.hpp>
#include <hades/model/dictionary.hpp>

#include "semi_markov.hpp"

namespace gallery {

struct ChunkedSentences {
  SemiMarkov problem;
  std::vector<hades::ExampleOf<SemiMarkov>> examples;
};

/// The first `count` sentences. A line has a word, its part of speech, and a tag such as B-NP, I-NP
/// or O. Each O is a segment of its own, and a chunk that is too long becomes several.
inline ChunkedSentences read_chunked_sentences(const std::filesystem::path& path, int count) {
  ChunkedSentences data;
  hades::Dictionary attributes;
  hades::Dictionary types{"O"};
  hades::read_conll(hades::TextReader(path), [&](const hades::Sentence& sentence) {
    hades::require(sentence.columns == 3, "there are ", sentence.columns, " columns, expected 3");
    if (std::ssize(data.examples) == count) {
      return;
    }
    auto& [tokens, chunks, weight] = data.examples.emplace_back();
    for (int position = 0; position < sentence.length(); ++position) {
      const std::string word(sentence.cell(position, 0));
      const std::string speech(sentence.cell(position, 1));
      const std::string speech_before(position > 0 ? sentence.cell(position - 1, 1) : "");
      tokens.push_back({attributes.add("word " + word), attributes.add("speech " + speech),
                        attributes.add("speeches " + speech_before + ' ' + speech)});
      const std::string_view tag = sentence.cell(position, 2);
      const int type = types.add(tag.substr(tag.find('-') + 1));
      const bool goes_on = tag.starts_with("I-") && position > 0 && chunks.back().type == type &&
                           position - chunks.back().start < SemiMarkov::longest_segment;
      if (goes_on) {
        ++chunks.back().end;
      } else {
        chunks.push_back({position, position + 1, type});
      }
    }
  });
  data.problem = {.types = types.size(), .attributes = attributes.size()};
  return data;
}

/// Sentences of `chunk_count` chunks. Most tokens' first attribute tells the chunk's type, and most
/// tokens' second one whether the chunk starts there.
inline ChunkedSentences make_chunked_sentences(int count, int chunk_count, std::uint64_t seed) {
  constexpr int types = 3;
  constexpr int longest_chunk = 3;
  constexpr double noise = 0.1;
  hades::Random random(seed);
  const auto noisy = [&](int value, int choices) {
    return random.uniform() < noise ? random.below(choices) : value;
  };
  ChunkedSentences data{{.types = types, .attributes = types + 2}, {}};
  data.examples.resize(count);
  for (auto& [tokens, chunks, weight] : data.examples) {
    while (std::ssize(chunks) < chunk_count) {
      const int start = static_cast<int>(tokens.size());
      chunks.push_back({start, start + 1 + random.below(longest_chunk), random.below(types)});
      for (int position = start; position < chunks.back().end; ++position) {
        tokens.push_back(
            {noisy(chunks.back().type, types), types + noisy(position == start ? 1 : 0, 2)});
      }
    }
  }
  return data;
}

}  // namespace gallery
