// The chunks that a sequence of tags marks, by the rules of the CoNLL shared tasks' conlleval.
#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <hades/core/detail/ascii.hpp>
#include <hades/model/dictionary.hpp>

namespace hades::detail {

/// The tokens first, ..., last.
struct Chunk {
  int first = 0;
  int last = 0;
  int type = 0;

  auto operator<=>(const Chunk&) const = default;
};

/// A label such as B-LOC, B_LOC, b-loc, LOC-B or B, taken apart.
struct ChunkTag {
  char place = 'I';  ///< In its chunk: B begins, I and M go on, E and L end, S, U and W are alone.
  std::string_view type{};

  [[nodiscard]] bool opens() const { return is_one_of(place, "BSUW"); }
  [[nodiscard]] bool closes() const { return is_one_of(place, "ELSUW"); }
  [[nodiscard]] bool is_b_or_i() const { return is_one_of(place, "BI"); }

  [[nodiscard]] static std::optional<ChunkTag> of(std::string_view label) {
    constexpr std::string_view places = "BIMELSUW";
    constexpr std::string_view joints = "-_.:";
    if (label.size() < 2) {
      return label.size() == 1 && is_one_of(label[0], places) ? std::optional(ChunkTag{label[0]})
                                                              : std::nullopt;
    }
    if (is_one_of(upper_case(label[0]), places) && is_one_of(label[1], joints)) {
      return ChunkTag{upper_case(label[0]), label.substr(2)};
    }
    const std::size_t joint = label.size() - 2;
    if (is_one_of(upper_case(label.back()), places) && is_one_of(label[joint], joints)) {
      return ChunkTag{upper_case(label.back()), label.substr(0, joint)};
    }
    return std::nullopt;
  }

 private:
  static bool is_one_of(char byte, std::string_view bytes) {
    return bytes.find(byte) != std::string_view::npos;
  }
};

/// Reads IOB1, IOB2, IOBES, BILOU and BMES tags alike. Any other label is outside every chunk.
class ChunkScheme {
 public:
  explicit ChunkScheme(const Dictionary& labels) {
    for (int label = 0; label < labels.size(); ++label) {
      Tag& tag = tags_.emplace_back();
      if (const auto parts = ChunkTag::of(labels.name(label))) {
        tag = {.type = types_.add(parts->type.empty() ? "chunk" : parts->type),
               .opens = parts->opens(),
               .closes = parts->closes()};
      }
    }
  }

  /// Whether the labels look like chunk tags, and each is one or is O.
  static bool fits(const Dictionary& labels) {
    const Census census(labels);
    return census.suggests_chunks && !census.first_other;
  }

  /// The first label that keeps labels which look like chunk tags from fitting.
  static std::optional<std::string_view> misfit(const Dictionary& labels) {
    const Census census(labels);
    return census.suggests_chunks ? census.first_other : std::nullopt;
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

  /// Sizes are called S, M and L, and an alphabet has a B and an I. So a tag without a type only
  /// suggests chunks among labels that are mostly tags, and one that is no B or I only beside O.
  struct Census {
    bool suggests_chunks = false;
    std::optional<std::string_view> first_other;

    explicit Census(const Dictionary& labels) {
      const bool has_outside = labels.find("O") != Dictionary::absent;
      bool has_b_or_i = false;
      int others = 0;
      for (int label = 0; label < labels.size(); ++label) {
        const std::string_view name = labels.name(label);
        if (const auto tag = ChunkTag::of(name)) {
          has_b_or_i |= tag->is_b_or_i();
          suggests_chunks |= !tag->type.empty() && (tag->is_b_or_i() || has_outside);
        } else if (name != "O" && name != "o") {
          first_other = first_other.value_or(name);
          ++others;
        }
      }
      suggests_chunks |= has_b_or_i && 2 * others < labels.size();
    }
  };

  Dictionary types_;
  std::vector<Tag> tags_;
};

}  // namespace hades::detail
