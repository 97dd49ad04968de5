// Reading a data set of images: its faults, feature maps, the cache and each rank's share.
#include <chrono>
#include <iterator>
#include <limits>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "support/thread_ranks.hpp"
#include "workflow/segmentation/scene_folder.hpp"

namespace hades::test::segmentation {

TEST_CASE_FIXTURE(Scenes, "bad labels are named") {
  folder.write("labels/scene3.png", encode_labels(LabelImage(rows, rows), scenes::legend()));
  CHECK_REFUSES(train_on(train), "scene3.png: the labels are 48 x 48 pixels, but the image is 64");
  folder.write("labels/scene3.png", one_row_png(1, 8, 0, "\5"));
  CHECK_REFUSES(train_on(train), "scene3.png: label 5 is outside the 5 classes");
  fs::remove(folder / "labels/scene3.png");
  CHECK_REFUSES(train_on(train), "scene3.png: the label file is missing");

  std::string warnings;
  const ImageSources lenient{.skip_unlabelled = true,
                             .warn = [&](auto& text) { warnings += text; }};
  CHECK(LabelledImages({train}, lenient).size() == 7);
  CHECK(warnings.find("scene3.png") != std::string::npos);
  CHECK_REFUSES(LabelledImages({test}, {}, voc_legend()), "differ from those of the model");
}

TEST_CASE_FIXTURE(Scenes, "one missing label file among hundreds stops training") {
  std::string names = "scene1\n";
  for (int copy = 0; copy < 200; ++copy) {
    names += "scene0\n";
  }
  fs::remove(folder / "labels/scene1.png");
  CHECK_REFUSES(train_on(folder.write("copies.txt", names)), "1 missing of 201");
}

TEST_CASE_FIXTURE(Scenes, "feature maps are used, and asked for") {
  write_maps("maps/first", 5);
  write_maps("maps/second", 6);
  const ImageSources maps{.feature_maps = {folder / "maps"}};
  const SegmentationOptions alone{.features = {.groups = {"context", "scene"}}};
  train_on(train, alone, maps).save(folder / "model");
  const SegmentationModel model = SegmentationModel::load(folder / "model");
  CHECK(score(model, test, maps).accuracy() > 0.95);

  CHECK_REFUSES(score(model, test), "trained with feature maps");
  CHECK_REFUSES(score(model, test, {{folder / "maps/first"}}), "with 2 layers");
  CHECK_REFUSES(score(model, test, {{folder / "maps/second", folder / "maps/first"}}),
                "48 x 64 x 6, expected 5 channels");
  const std::vector<float> nan(5, std::numeric_limits<float>::quiet_NaN());
  folder.write("maps/first/scene7.npy", npy_of("<f4", "1, 1, 5", nan));
  CHECK_REFUSES(train_on(train, alone, maps), "scene7.npy: cannot read the feature map");
  folder.write("maps/first/scene7.npy", npy_of("<f4", "32, 4, 5", std::vector<float>(640)));
  CHECK_REFUSES(train_on(train, alone, maps), "32 x 4 x 5, which has the channels first");
  fs::remove(folder / "maps/first/scene7.npy");
  CHECK_REFUSES(train_on(train, alone, maps), "scene7.npy: the feature map is missing");
}

TEST_CASE_FIXTURE(Scenes, "the cache gives what a fresh run gives, whatever changes") {
  write_maps("maps", 5);
  SegmentationOptions options = quick_options();
  const ImageSources fresh{.feature_maps = {folder / "maps"}};
  const ImageSources cached{.feature_maps = fresh.feature_maps, .cache = folder / "cache"};
  const auto entries_after_run = [&] {
    CHECK(train_on(train, options, cached).weights() == train_on(train, options, fresh).weights());
    return std::distance(fs::directory_iterator(cached.cache), {});
  };
  CHECK(entries_after_run() == 9);
  const fs::path entry = fs::directory_iterator(cached.cache)->path();
  const auto long_ago = last_write_time(entry) - std::chrono::hours(1);
  last_write_time(entry, long_ago);
  CHECK(entries_after_run() == 9);
  CHECK(last_write_time(entry) == long_ago);
  write_file(entry, "damaged");
  CHECK(entries_after_run() == 9);

  folder.write("images/scene2.png", encode_png(noise_image(rows, columns, 1)));
  CHECK(entries_after_run() == 18);
  folder.write("maps/scene2.npy", npy_of("<f4", "1, 1, 5", std::vector<float>(5)));
  CHECK(entries_after_run() == 27);
  options.features.quantizer = "quadtree";
  CHECK(entries_after_run() == 36);
}

TEST_CASE_FIXTURE(Scenes,
                  "each rank holds its share of the images, and the problem of one process") {
  SegmentationOptions options = quick_options();
  options.loss = "balanced";
  const SegmentationData whole = read_segmentation_data({train}, options);
  const auto check_share = [&](const Group& group, const fs::path& cache) {
    const SegmentationData part =
        read_segmentation_data({train}, options, {.cache = cache}, Threads{1}, group);
    CHECK((detail::save_encoder(part.encoder) == detail::save_encoder(whole.encoder)));
    CHECK(part.problem.layout().options().loss.class_weights ==
          whole.problem.layout().options().loss.class_weights);
    CHECK(part.defaults.likelihood_lambda == whole.defaults.likelihood_lambda);
    CHECK(std::ssize(part.examples) == group.share().size(8));
    for (int position = 0; position < std::ssize(part.examples); ++position) {
      const GraphExample& own = part.examples[position];
      const GraphExample& expected = whole.examples[group.share().number(position)];
      CHECK(own.input.graph().node_features == expected.input.graph().node_features);
      CHECK(own.input.graph().shared_features == expected.input.graph().shared_features);
      CHECK(own.truth == expected.truth);
    }
  };
  on_ranks(9, [&](const Group& group) { check_share(group, {}); });
  on_ranks(3, [&](const Group& group) { check_share(group, folder / "cache"); });
  on_ranks(2, [&](const Group& group) {  // Only one of them has the filled cache.
    check_share(group, folder / (group.leads() ? "cache" : "other"));
  });
  folder.write("images/scene5.png", "damaged");
  CHECK_REFUSES(on_ranks(2, [&](const Group& group) { check_share(group, {}); }),
                "scene5.png: cannot read the image");
}

}  // namespace hades::test::segmentation
