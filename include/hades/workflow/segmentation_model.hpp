// A trained segmentation model, and its file.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hades/io/container.hpp>
#include <hades/workflow/detail/model_weights.hpp>
#include <hades/workflow/segmentation_data.hpp>

namespace hades {

namespace detail {

[[nodiscard]] inline Json save_entries(std::span<const LegendEntry> entries) {
  Json saved = Json::array();
  for (const auto& [index, name, colour] : entries) {
    saved.push_back({{"index", index}, {"name", pack(name)}});
    if (colour) {
      saved.back()["colour"] = *colour;
    }
  }
  return saved;
}

[[nodiscard]] inline std::vector<LegendEntry> load_entries(const Json& saved) {
  std::vector<LegendEntry> entries;
  for (const Json& entry : saved) {
    entries.push_back({unpack_int(entry.at("index")), unpack_text(entry.at("name"))});
    if (entry.contains("colour")) {
      Rgb& colour = entries.back().colour.emplace();
      for (std::size_t channel = 0; channel < colour.size(); ++channel) {
        colour[channel] = unpack_int(entry.at("colour").at(channel));
      }
    }
  }
  return entries;
}

[[nodiscard]] inline Legend load_legend(const Json& model) {
  Legend legend;
  legend.classes = load_entries(model.at("classes"));
  legend.voids = load_entries(model.value("voids", Json::array()));
  int previous = -1;
  for (const LegendEntry& entry : legend) {
    require(entry.index > previous && entry.index <= void_index, "a class has the index ",
            entry.index);
    previous = entry.index;
  }
  for (const LegendEntry& entry : legend.voids) {
    require(entry.index >= 0 && entry.index <= wide_void_index, "the void index is ", entry.index);
  }
  return legend;
}

/// The places in the legend of the classes that must be connected.
[[nodiscard]] inline Json save_connected(std::span<const Connectivity> potentials) {
  Json saved = Json::array();
  for (const Connectivity& potential : potentials) {
    saved.push_back(potential.label);
  }
  return saved;
}

[[nodiscard]] inline std::vector<Connectivity> load_connected(const Json& saved,
                                                              const Legend& legend) {
  std::vector<Connectivity> potentials;
  for (const Json& entry : saved) {
    const int label = unpack_int(entry);
    require(label >= 0 && label < std::ssize(legend), "the connected class is number ", label,
            " of ", legend.size());
    potentials.push_back({.label = label});
  }
  return potentials;
}

}  // namespace detail

/// Any number of threads may use one model at once.
class SegmentationModel {
 public:
  static constexpr std::string_view kind = "segmentation";

  SegmentationModel(const SegmentationData& data, std::vector<double> weights)
      : SegmentationModel(data.legend, data.encoder, data.problem, std::move(weights)) {}

  static SegmentationModel load(const std::filesystem::path& path) { return load(Container(path)); }

  static SegmentationModel load(const Container& container) {
    return container.read(kind, [](const Json& saved) {
      Legend legend = detail::load_legend(saved);
      detail::ImageEncoder encoder = detail::load_encoder(saved.at("encoder"));
      const int classes = static_cast<int>(legend.size());
      // Not in the braces: g++ 12 destroys a nested aggregate twice if a later initialiser throws.
      SegmentationOptions options;
      options.inference = saved.at("inference").get<std::string>();
      const detail::PairwiseStrength strength{saved.at("pairwise_scale").get<double>(),
                                              saved.value("boundary_weight", 1.0)};
      SegmentationCrf crf = detail::make_segmentation_crf(
          encoder, classes, strength,
          SegmentationDecoder(detail::load_connected(saved.at("connected"), legend),
                              AnySolver<>(options.decoder(classes))));
      return SegmentationModel(std::move(legend), std::move(encoder), std::move(crf),
                               unpack<double>(saved.at("weights")));
    });
  }

  void save(const std::filesystem::path& path) const {
    const GraphCrfOptions& options = crf_.layout().options();
    Json saved{{"kind", kind}};
    saved["classes"] = detail::save_entries(legend_.classes);
    saved["voids"] = detail::save_entries(legend_.voids);
    saved["encoder"] = detail::save_encoder(encoder_);
    saved["pairwise_scale"] = options.edge_types > 0 ? options.pairwise_scale : 0;
    saved["boundary_weight"] = options.boundary_weight;
    saved["connected"] = detail::save_connected(crf_.solver().potentials());
    saved["inference"] = crf_.solver().name();
    saved["weights"] = pack(weights_);
    write_container(path, saved);
  }

  [[nodiscard]] const Legend& legend() const { return legend_; }
  [[nodiscard]] const detail::ImageEncoder& encoder() const { return encoder_; }
  [[nodiscard]] const SegmentationCrf& crf() const { return crf_; }
  [[nodiscard]] Weights weights() const { return weights_; }

  /// A label for each node of a graph from `encoder()`. Every prediction comes through here.
  [[nodiscard]] std::vector<int> label(const FeatureGraph& graph) const {
    return crf_.predict(weights_, graph).labels;
  }

  /// The distribution over the labels of the same graph.
  [[nodiscard]] Posterior posterior(const FeatureGraph& graph) const {
    require<OptionError>(crf_.solver().potentials().empty(),
                         "a model with connected classes gives no probabilities");
    return crf_.posterior(weights_, graph);
  }

  /// Each pixel's place in `legend()`.
  [[nodiscard]] LabelImage predict(const Picture& picture) const {
    const ImageGraph image = encoder_(picture);
    const std::vector<int> labels = label(image.graph);
    return paint(image.superpixels, std::span(labels).first(image.superpixels.count));
  }

 private:
  SegmentationModel(Legend legend, detail::ImageEncoder encoder, SegmentationCrf crf,
                    std::vector<double> weights)
      : legend_(std::move(legend)),
        encoder_(std::move(encoder)),
        crf_(std::move(crf)),
        weights_(std::move(weights)) {
    detail::validate_model_weights(crf_, weights_);
  }

  Legend legend_;
  detail::ImageEncoder encoder_;
  SegmentationCrf crf_;
  std::vector<double> weights_;
};

}  // namespace hades
