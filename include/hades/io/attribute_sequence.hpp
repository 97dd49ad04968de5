// Tokens as a file or a feature template describes them: by named attributes, not yet numbered.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hades/io/text.hpp>

namespace hades {

/// It owns its text, and keeps its storage when cleared.
class AttributeSequence {
 public:
  struct Attribute {
    std::uint32_t start;
    int length;
    double value;
  };

  double weight = 1;  ///< The example's weight in training.

  /// Starts a token. An empty label means that it has none.
  void add_token(std::string_view label = {}, long line = 0) {
    tokens_.push_back({text_.size(), label.size(), attributes_.size(), line});
    text_ += label;
  }

  /// Gives the newest token an attribute.
  void add_attribute(std::string_view name, double value = 1) {
    require(text_.size() + name.size() <= std::numeric_limits<int>::max(),
            "the attribute names of one sequence take more than 2 GB");
    attributes_.push_back(
        {static_cast<std::uint32_t>(text_.size()), static_cast<int>(name.size()), value});
    text_ += name;
  }

  void clear() {
    weight = 1;
    text_.clear();
    tokens_.clear();
    attributes_.clear();
  }

  /// The same tokens without their attributes.
  [[nodiscard]] AttributeSequence labels_only() const {
    AttributeSequence bare;
    bare.tokens_.reserve(tokens_.size());
    for (int position = 0; position < length(); ++position) {
      bare.add_token(label(position), line(position));
    }
    return bare;
  }

  /// The tokens [start, end), with the same weight.
  [[nodiscard]] AttributeSequence piece(int start, int end) const {
    AttributeSequence piece;
    piece.weight = weight;
    for (int position = start; position < end; ++position) {
      piece.add_token(label(position), line(position));
      for (const Attribute& attribute : attributes(position)) {
        piece.add_attribute(name(attribute), attribute.value);
      }
    }
    return piece;
  }

  [[nodiscard]] int length() const { return static_cast<int>(tokens_.size()); }
  [[nodiscard]] long line(int position) const { return tokens_[position].line; }

  [[nodiscard]] std::string_view label(int position) const {
    return {text_.data() + tokens_[position].label_start, tokens_[position].label_length};
  }

  /// Those of all tokens, in order.
  [[nodiscard]] std::span<const Attribute> attributes() const { return attributes_; }

  [[nodiscard]] std::span<const Attribute> attributes(int position) const {
    const std::size_t end =
        position + 1 < length() ? tokens_[position + 1].first_attribute : attributes_.size();
    return attributes().first(end).subspan(tokens_[position].first_attribute);
  }

  [[nodiscard]] std::string_view name(const Attribute& attribute) const {
    return {text_.data() + attribute.start, static_cast<std::size_t>(attribute.length)};
  }

 private:
  struct Token {
    std::size_t label_start;
    std::size_t label_length;
    std::size_t first_attribute;
    long line;
  };

  std::string text_;
  std::vector<Token> tokens_;
  std::vector<Attribute> attributes_;
};

/// Readers call it once per sequence, with an object that they then reuse.
using SequenceVisitor = std::function<void(const AttributeSequence&)>;

namespace detail {

[[nodiscard]] inline double read_feature_value(const TextReader& reader, std::string_view name,
                                               std::string_view text) {
  if (text == "1") {
    return 1;
  }
  const std::optional<double> value = parse_number<double>(text);
  if (!value || std::abs(*value) > std::numeric_limits<float>::max()) {
    reader.fail("the value of feature ", excerpt(name), " is ",
                text.empty() ? "missing" : excerpt(text),
                ", expected a finite number of at most 3.4e38", comma_advice(text));
  }
  return *value;
}

inline void read_example_weight(const TextReader& reader, std::string_view text,
                                AttributeSequence& sequence) {
  const auto weight = reader.number<double>(text, "the example's weight");
  if (weight < 0) {
    reader.fail("the example's weight is ", weight, ", expected 0 or more");
  }
  if (sequence.weight != 1 && sequence.weight != weight) {
    reader.fail("the example's weight is ", weight, ", but was given before as ", sequence.weight);
  }
  sequence.weight = weight;
}

}  // namespace detail

}  // namespace hades
