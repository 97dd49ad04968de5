// Feature extraction from files, with its results kept on disk between runs.
//
// An entry is named by a SHA-1 hash of everything that it was computed from: the bytes of the
// images and feature maps, the options and the extractor. So nothing stale is ever found.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <hades/io/container.hpp>
#include <hades/workflow/segmentation/detail/encoder.hpp>
#include <hades/workflow/segmentation/files.hpp>

namespace hades::detail {

/// Raise it whenever the same files and options come to give other features.
inline constexpr int feature_revision = 2;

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

/// A place in the cache. Writing is atomic, so any number of processes may share the folder.
template <class Value>
class CacheEntry {
 public:
  using Key = std::function<Fingerprint()>;

  /// With an empty `folder` it finds and keeps nothing.
  CacheEntry(std::filesystem::path folder, std::string kind, Key key)
      : folder_(std::move(folder)),
        kind_(std::move(kind)),
        key_(std::move(key)),
        path_(path_now()) {}

  /// What an earlier run kept. A damaged entry counts as none.
  [[nodiscard]] std::optional<Value> find(Value (*load)(const Json&)) const {
    try {
      return path_.empty() ? std::nullopt : std::optional(Container(path_).read(kind_, load));
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// Keeps nothing if a file has changed since the entry was looked up.
  void keep(const Value& value, Json (*save)(const Value&)) const {
    if (!path_.empty() && path_now() == path_) {
      Json saved = save(value);
      saved["kind"] = kind_;
      write_container(path_, saved);
    }
  }

 private:
  [[nodiscard]] std::filesystem::path path_now() const {
    return folder_.empty() ? folder_ : folder_ / (key_().text() + '.' + kind_);
  }

  std::filesystem::path folder_;
  std::string kind_;
  Key key_;
  std::filesystem::path path_;
};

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
  image.superpixels = {unpack_int(saved.at("rows")), unpack_int(saved.at("columns")), nodes,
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

/// Fits an extractor to the training images, or finds it in the `cache` folder. The first rank
/// looks there for all, since the others may see another disk.
[[nodiscard]] inline FeatureExtractor fit_to_files(const FeatureOptions& options,
                                                   std::span<const ImageFiles> images,
                                                   const std::filesystem::path& cache,
                                                   const Threads& threads,
                                                   const Group& group = {}) {
  if (!cache.empty()) {
    make_folder(cache);
  }
  const CacheEntry<FeatureExtractor> entry(group.leads() ? cache : "", "extractor", [&] {
    return Fingerprint({save_feature_options(options), images.size()}).with(images);
  });
  std::string found;
  if (const auto kept = entry.find(load_extractor)) {
    Json::to_cbor(save_extractor(*kept), found);
  }
  found = group.gather(std::move(found)).front();
  if (!found.empty()) {
    return load_extractor(Json::from_cbor(std::string_view(found)));
  }
  const std::vector<int> channels = read_picture(images.front()).map_channels();
  const auto load = [&](int index) { return read_picture(images[index], channels); };
  FeatureExtractor extractor =
      fit_feature_extractor(options, static_cast<int>(images.size()), load, threads, group);
  entry.keep(extractor, save_extractor);
  return extractor;
}

/// Applies an extractor, which must outlive it, to files. With an empty `cache` nothing is kept.
class FileExtractor {
 public:
  FileExtractor(const FeatureExtractor& extractor, std::filesystem::path cache)
      : extractor_(extractor),
        cache_(std::move(cache)),
        settings_(cache_.empty() ? Json() : save_extractor(extractor)) {
    if (!cache_.empty()) {
      make_folder(cache_);
    }
  }

  [[nodiscard]] ImageGraph operator()(const ImageFiles& files) const {
    const std::vector<int>& channels = extractor_.map_channels;
    require(!files.maps.empty() || channels.empty(),
            "the model was trained with feature maps; give their folder with --feature-maps");
    require(files.maps.size() == channels.size(), "the model was trained with ", channels.size(),
            " layers of feature maps, but is given ", files.maps.size());
    const CacheEntry<ImageGraph> entry(cache_, "features",
                                       [&] { return settings_.with({&files, 1}); });
    std::optional<ImageGraph> image = entry.find(load_image_graph);
    if (!image) {
      image = extractor_(read_picture(files, channels));
      entry.keep(*image, save_image_graph);
    }
    return std::move(*image);
  }

 private:
  const FeatureExtractor& extractor_;
  std::filesystem::path cache_;
  Fingerprint settings_;
};

}  // namespace hades::detail
