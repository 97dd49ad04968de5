// Feature extraction from files, with its results kept on disk between runs.
//
// An entry is named by a SHA-1 hash of everything that it was computed from: the bytes of the
// images and feature maps, the options and the extractor. So nothing stale is ever found.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <hades/workflow/segmentation_encoder.hpp>
#include <hades/workflow/segmentation_files.hpp>

namespace hades {

namespace detail {

/// Raise it whenever the same files and options come to give other features.
inline constexpr int feature_revision = 1;

class Fingerprint {
 public:
  explicit Fingerprint(const Json& settings) {
    std::string bytes;
    Json::to_cbor(Json::array({feature_revision, settings}), bytes);
    add(bytes);
  }

  [[nodiscard]] Fingerprint with(std::span<const ImageFiles> images) const {
    Fingerprint extended = *this;
    for (const ImageFiles& files : images) {
      extended.add(read_file(files.image));
      for (const std::filesystem::path& map : files.maps) {
        extended.add(read_file(map));
      }
    }
    return extended;
  }

  [[nodiscard]] std::string text() const { return boost::uuids::to_string(hash_); }

 private:
  void add(std::string_view bytes) {
    hash_ = boost::uuids::name_generator_sha1(hash_)(bytes.data(), bytes.size());
  }

  boost::uuids::uuid hash_{};
};

/// compute(), or what an earlier run kept of it. A damaged entry is computed again.
template <class Value>
Value cached(const std::filesystem::path& folder, const std::string& kind, auto&& fingerprint,
             auto&& compute, Json (*save)(const Value&), Value (*load)(const Json&)) {
  if (folder.empty()) {
    return compute();
  }
  const std::string key = fingerprint().text();
  const std::filesystem::path path = folder / (key + '.' + kind);
  try {
    return Container(path).read(kind, load);
  } catch (const Error&) {
    Value value = compute();
    if (fingerprint().text() == key) {  // Otherwise a file changed while it was being read.
      Json saved = save(value);
      saved["kind"] = kind;
      write_container(path, saved);
    }
    return value;
  }
}

[[nodiscard]] inline Json save_image_graph(const ImageGraph& image) {
  const auto& [superpixels, graph, signature] = image;
  Json saved{{"rows", superpixels.rows},
             {"columns", superpixels.columns},
             {"stripes", pack(superpixels.stripes)},
             {"edges", pack(graph.topology.edges())},
             {"edge_types", pack(graph.edge_types)},
             {"features", save_matrix(graph.node_features)},
             {"signature", pack(signature)}};
  for (int level = 0; level < graph.hierarchy.level_count(); ++level) {
    saved["levels"].push_back(pack(graph.hierarchy.groups(level)));
  }
  return saved;
}

[[nodiscard]] inline ImageGraph load_image_graph(const Json& saved) {
  ImageGraph image;
  image.signature = load_finite(saved.at("signature"));
  image.graph.node_features = load_matrix(saved.at("features"));
  const int nodes = image.graph.node_features.rows();
  image.superpixels = {saved.at("rows").get<int>(), saved.at("columns").get<int>(), nodes,
                       unpack<Stripe>(saved.at("stripes"))};
  image.graph.topology = Topology(nodes, unpack<Edge>(saved.at("edges")));
  image.graph.edge_types = unpack<int>(saved.at("edge_types"));
  std::vector<std::vector<int>> levels;
  for (const Json& level : saved.at("levels")) {
    levels.push_back(unpack<int>(level));
  }
  image.graph.hierarchy = Hierarchy(nodes, levels);
  return image;
}

inline void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  require(!error, folder.string(), ": cannot make this folder: ", error.message());
}

}  // namespace detail

/// Fits an extractor to the training images, or finds it in the `cache` folder.
[[nodiscard]] inline FeatureExtractor fit_to_files(const FeatureOptions& options,
                                                   std::span<const ImageFiles> images,
                                                   const std::filesystem::path& cache,
                                                   const Threads& threads) {
  const auto fingerprint = [&] {
    return detail::Fingerprint({detail::save_feature_options(options), images.size()}).with(images);
  };
  const auto fit = [&] {
    const std::vector<int> channels = read_picture(images.front()).map_channels();
    const auto load = [&](int index) { return read_picture(images[index], channels); };
    return fit_feature_extractor(options, static_cast<int>(images.size()), load, threads);
  };
  if (!cache.empty()) {
    detail::make_folder(cache);
  }
  return detail::cached(cache, "extractor", fingerprint, fit, detail::save_extractor,
                        detail::load_extractor);
}

/// Applies an extractor, which must outlive it, to files. With an empty `cache` nothing is kept.
class FileExtractor {
 public:
  FileExtractor(const FeatureExtractor& extractor, std::filesystem::path cache)
      : extractor_(extractor),
        cache_(std::move(cache)),
        settings_(cache_.empty() ? Json() : detail::save_extractor(extractor)) {
    if (!cache_.empty()) {
      detail::make_folder(cache_);
    }
  }

  [[nodiscard]] ImageGraph operator()(const ImageFiles& files) const {
    const std::vector<int>& channels = extractor_.map_channels;
    require(!files.maps.empty() || channels.empty(),
            "the model was trained with feature maps; give their folder with --feature-maps");
    require(files.maps.size() == channels.size(), "the model was trained with ", channels.size(),
            " layers of feature maps, but is given ", files.maps.size());
    return detail::cached(
        cache_, "features", [&] { return settings_.with({&files, 1}); },
        [&] { return extractor_(read_picture(files, channels)); }, detail::save_image_graph,
        detail::load_image_graph);
  }

 private:
  const FeatureExtractor& extractor_;
  std::filesystem::path cache_;
  detail::Fingerprint settings_;
};

}  // namespace hades
