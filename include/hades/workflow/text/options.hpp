// The choices of a job on text files.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace hades {

struct FormatOptions {
  std::string format{};  ///< svmhmm, conll, conllu or crfsuite; empty goes by the extension.
  std::optional<int> label_column{};      ///< From 0. By default the last, and UPOS in CoNLL-U.
  std::filesystem::path template_file{};  ///< Empty means `default_template`.
};

struct ChainDataOptions {
  FormatOptions input{};
  /// A weight for every (attribute, label) and (label, label) pair, not only for those seen in
  /// training. SVMhmm files always get them all.
  bool all_pairs = false;
  /// A longer sequence is cut into even pieces of at most this many tokens, each an example; 0 cuts
  /// none. Its attributes still see across the cuts, and only a label pair is lost at each. The SVM
  /// learners step once an example, so a text without sentence breaks needs this.
  int piece_length = 0;
};

/// The choices that every model read from text files has.
struct ModelOptions {
  std::string loss = "hamming";  ///< "hamming", "normalized" or "balanced".
  bool bias = true;
  std::map<std::string, double> class_weights{};  ///< By label; they multiply the loss.
  /// "auto" frees the features of their units, offsets and outliers; "none" takes them as they are.
  std::string scale = "auto";
};

enum class LabelPairs { none, tree, all };

}  // namespace hades
