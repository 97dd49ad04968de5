// Fuzzes the readers of data files. A target that needs two files takes them joined by '~'.
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <hades/io/image_list.hpp>
#include <hades/io/label_image.hpp>
#include <hades/io/npy.hpp>
#include <hades/io/stp.hpp>
#include <hades/io/uai.hpp>
#include <hades/schedule/parse.hpp>
#include <hades/workflow/text/multiclass_data.hpp>

#include "fuzz/harness.hpp"
#include "support/scratch_folder.hpp"

namespace hades::fuzz {
namespace {

TextReader text(std::string_view bytes) {
  return {std::string(bytes), "input"};
}

std::pair<std::string_view, std::string_view> halves(std::string_view bytes) {
  const std::size_t cut = bytes.find('~');
  return {bytes.substr(0, cut), cut == std::string_view::npos ? "" : bytes.substr(cut + 1)};
}

void check_sequence(const AttributeSequence& sequence) {
  expect(sequence.length() > 0 && sequence.weight >= 0 && std::isfinite(sequence.weight));
  for (const auto& attribute : sequence.attributes()) {
    expect(std::isfinite(attribute.value) &&
           sequence.name(attribute).find('\0') == std::string::npos);
  }
}

void read_as(const std::string& format, std::string_view training, std::string_view test = {}) {
  attempt([&] {
    TextReader reader = text(training);
    const TextFormat chosen = detail::choose_format(reader, {.format = format});
    chosen.read(std::move(reader), check_sequence);
    chosen.read(text(test), check_sequence);
  });
}

/// Also cost matrices.
void svmlight(std::string_view bytes) {
  read_as("svmhmm", bytes);
  attempt([&] { std::ignore = detail::read_costs(text(bytes), {"-1", "1"}); });
  read_libsvm(text(bytes), check_sequence);
}

void crfsuite(std::string_view bytes) {
  read_as("crfsuite", bytes);
}

void conll(std::string_view bytes) {
  const auto [training, test] = halves(bytes);
  read_as("conll", training, test);
  read_as("conllu", training, test);
}

/// Feature templates and schedules.
void templates(std::string_view bytes) {
  attempt([&] { std::ignore = parse_schedule(bytes); });
  const auto [rules, sentences] = halves(bytes);
  const TextFormat format{"conll", 3, 1, FeatureTemplate(text(rules), 3, 1)};
  expect(FeatureTemplate(text(format.features.text()), 3, 1).text() == format.features.text());
  format.read(text(sentences), check_sequence);
}

void uai(std::string_view bytes) {
  const auto [factors, evidence] = halves(bytes);
  const FactorModel model = read_uai(text(factors));
  for (const auto [variable, label] : read_uai_evidence(text(evidence), model)) {
    expect(label >= 0 && label < model.label_counts.at(variable));
  }
}

void stp(std::string_view bytes) {
  const WeightedGraph graph = detail::StpReader(text(bytes)).read();
  expect(graph.topology.node_count() == std::ssize(graph.weights));
}

void npy(std::string_view bytes) {
  expect(detail::decode_npy(bytes).cells.view().allFinite());
}

/// Sets the checksums of a PNG right, so that changes get past them.
std::string with_checksums(std::string_view bytes) {
  if (!bytes.starts_with(detail::png_signature)) {
    return std::string(bytes);
  }
  std::vector<detail::PngChunk> chunks;
  for (bytes.remove_prefix(detail::png_signature.size()); bytes.size() >= 12;) {
    const std::size_t length =
        std::min<std::size_t>(detail::number_at(bytes, 0, 4), bytes.size() - 12);
    chunks.push_back({std::string(bytes.substr(4, 4)), std::string(bytes.substr(8, length))});
    bytes.remove_prefix(length + 12);
  }
  return detail::join_png(chunks);
}

void image_list(std::string_view bytes) {
  static const test::ScratchFolder folder;
  folder.write("images/a.png", "");
  folder.write("images/b c/d.JPG", "");
  folder.write("labels/a_GT.bmp", "");
  std::ignore = read_image_list(folder.write("list.txt", bytes));
}

/// A legend, then an image, a label image or a list of images.
void images(std::string_view bytes) {
  const auto [classes, file] = halves(bytes);
  if (classes.empty()) {
    return image_list(file);
  }
  const Legend legend = read_legend(text(classes));
  const std::string image = with_checksums(file);
  attempt([&] { expect(!decode_image(image).empty()); });
  const detail::LabelFile stored = detail::decode_label_file(image);
  const LabelImage labels = detail::interpret_labels(stored, legend).labels;
  const detail::LabelFile again = detail::decode_label_file(encode_labels(labels, legend));
  expect(detail::interpret_labels(again, legend).labels == labels);
}

}  // namespace

std::map<std::string, Target> targets() {
  return {
      {"svmlight", svmlight}, {"crfsuite", crfsuite}, {"conll", conll}, {"templates", templates},
      {"uai", uai},           {"stp", stp},           {"npy", npy},     {"images", images}};
}

}  // namespace hades::fuzz
