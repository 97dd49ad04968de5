// The chunks that a sequence of tags marks, by the rules of the CoNLL shared tasks' conlleval.
#pragma once

#include <compare>
#include <span>
#include <string_view>
#include <vector>

#include <hades/model/dictionary.hpp>

namespace hades {

/// The tokens first, ..., last.
struct Chunk {
  int first = 0;
  int last = 0;
  int type = 0;

  auto operator<=>(const Chunk&) const = default;
};

/// Reads IOB1, IOB2, IOBES and BILOU tags alike. Any other label is outside every chunk.
class ChunkScheme {
 public:
  explicit ChunkScheme(const Dictionary& labels) {
    for (int label = 0; label < labels.size(); ++label) {
      const std::string_view name = labels.name(label);
      Tag& tag = tags_.emplace_back();
      if (is_chunk_tag(name)) {
        tag = {.type = types_.add(name.size() > 2 ? name.substr(2) : "chunk"),
               .opens = name.find_first_of("BSU") == 0,
               .closes = name.find_first_of("ELSU") == 0};
      }
    }
  }

  /// Whether every label is O or a chunk tag, and some are B or I tags.
  static bool fits(const Dictionary& labels) {
    bool begins_or_continues = false;
    for (int label = 0; label < labels.size(); ++label) {
      const std::string_view name = labels.name(label);
      if (name != "O" && !is_chunk_tag(name)) {
        return false;
      }
      begins_or_continues |= name.find_first_of("BI") == 0;
    }
    return begins_or_continues;
  }

  [[nodiscard]] const Dictionary& types() const { return types_; }

  /// An I tag that continues nothing opens a chunk.
  [[nodiscard]] std::vector<Chunk> chunks(std::span<const int> labels) const {
    std::vector<Chunk> found;
    Tag previous;
    for (int position = 0; position < std::ssize(labels); ++position) {
      const Tag tag = tags_[labels[position]];
      if (tag.type != outside) {
        if (tag.opens || previous.closes || tag.type != previous.type) {
          found.push_back({.first = position, .type = tag.type});
        }
        found.back().last = position;
      }
      previous = tag;
    }
    return found;
  }

 private:
  static constexpr int outside = -1;

  struct Tag {
    int type = outside;
    bool opens = false;
    bool closes = false;
  };

  static bool is_chunk_tag(std::string_view name) {
    return name.find_first_of("BIESLU") == 0 && (name.size() == 1 || name[1] == '-');
  }

  Dictionary types_;
  std::vector<Tag> tags_;
};

}  // namespace hades
