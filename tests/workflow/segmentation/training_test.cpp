// Training with each kind of decoder, and its accuracy on real images.
#include <algorithm>

#include <doctest/doctest.h>

#include "support/real_data.hpp"
#include "workflow/segmentation/scene_folder.hpp"

namespace hades::test::segmentation {

TEST_CASE_FIXTURE(Scenes, "two classes train by graph cut, to a certified gap") {
  const Legend two = legend_from("0 first 0 0 0\n1 others 255 255 255");
  folder.write("classes.txt", "0 first\n1 others\n");
  for (int seed = 0; seed < 8; ++seed) {
    LabelImage labels = scenes::make_scene(rows, columns, seed).labels;
    labels.view() = labels.view().cwiseMin(1);
    folder.write(concatenate("labels/scene", seed, ".png"), encode_labels(labels, two));
  }
  const SegmentationData data = read_segmentation_data({train}, quick_options());
  Result result = Bcfw({.lambda = 0.01, .stop = {.gap = data.defaults.gap}}, Adaptive{}, Threads{})
                      .train(data.problem, data.examples);
  CHECK(result.certified);
  CHECK(*result.gap() <= 0.01 * result.primal);
  SegmentationModel(data, result.weights).save(folder / "model");
  CHECK(SegmentationModel::load(folder / "model").crf().solver().name() == "cut");

  result.weights.back() = -1;
  CHECK_REFUSES(SegmentationModel(data, result.weights), "wrong sign");
}

TEST_CASE("more superpixels find thin objects, also in a model that was saved") {
  const ScratchFolder folder;
  const auto write = [&](const char* list, int first, int last) {
    return scenes::write_scenes(folder / list, first, last, 3 * rows, 3 * columns,
                                scenes::make_thin_layout);
  };
  const fs::path train = write("train.txt", 20, 30);
  const fs::path test = write("test.txt", 8, 14);
  const auto model_with = [&](int superpixels) {
    const FeatureOptions features{.groups = {"colour", "textons", "position", "context"},
                                  .slic = {.count = superpixels}};
    const SegmentationData data = read_segmentation_data({train}, {.features = features});
    const Bcfw solver({.lambda = 3e-3, .stop = {.max_passes = 100}});
    return SegmentationModel(data, solver.train(data.problem, data.examples).weights);
  };
  const ConfusionMatrix coarse = score(model_with(300), test);
  const SegmentationModel model = model_with(5000);
  const ConfusionMatrix fine = score(model, test);
  CHECK(fine.accuracy() > coarse.accuracy() + 0.01);
  CHECK(fine.class_average_accuracy() > coarse.class_average_accuracy() + 0.1);

  model.save(folder / "model");
  const SegmentationModel loaded = SegmentationModel::load(folder / "model");
  CHECK(loaded.crf().solver().name() == "trws");
  CHECK(loaded.crf().layout().options().boundary_weight > 1);
  CHECK(score(loaded, test).accuracy() == fine.accuracy());
}

int piece_count(const LabelImage& labels, int label) {
  const auto inside = [&](int pixel) { return labels.values()[pixel] == label; };
  return find_pieces(grid_topology(labels.rows(), labels.columns()), inside).count;
}

TEST_CASE("a connected class is one piece of pixels, also in a model that was saved") {
  constexpr int tree = 3;
  const Scenes data;
  SegmentationOptions options = quick_options();
  const SegmentationModel free = train_on(data.train, options);
  options.connected = {scenes::legend()[tree].name};
  train_on(data.train, options).save(data.folder / "model");
  const SegmentationModel connected = SegmentationModel::load(data.folder / "model");

  int most_free = 0;
  int most_connected = 0;
  for (int seed = 8; seed < 20; ++seed) {
    const Picture picture{scenes::make_scene(rows, columns, seed).image};
    most_free = std::max(most_free, piece_count(free.predict(picture), tree));
    most_connected = std::max(most_connected, piece_count(connected.predict(picture), tree));
  }
  CHECK(most_free > 1);
  CHECK(most_connected == 1);
}

REAL_DATA_TEST_CASE("every horse is predicted in one piece", "weizmann-horses") {
  const SegmentationModel model =
      train_on(data_path("weizmann-horses/train.txt"), {.connected = {"horse"}});
  for (const ImageFiles& files : find_images(data_path("weizmann-horses/val.txt"))) {
    CHECK(piece_count(model.predict({read_image(files.image)}), 1) == 1);
  }
  CHECK(score(model, data_path("weizmann-horses/val.txt")).intersection_over_union(1) > 0.7);
}

REAL_DATA_TEST_CASE("the defaults reach their accuracy on MSRC-21", "msrc21") {
  const SegmentationModel model = train_on(data_path("msrc21/train.txt"), {});
  const ConfusionMatrix pixels = score(model, data_path("msrc21/val.txt"));
  CHECK(pixels.accuracy() > 0.81);
  CHECK(pixels.class_average_accuracy() > 0.72);
}

}  // namespace hades::test::segmentation
