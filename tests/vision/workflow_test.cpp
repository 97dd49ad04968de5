#include <algorithm>
#include <filesystem>
#include <iterator>
#include <limits>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/learn/bcfw.hpp>
#include <hades/workflow/segmentation_report.hpp>

#include "fixtures.hpp"
#include "scenes.hpp"
#include "support/comma_locale.hpp"
#include "support/real_data.hpp"
#include "support/scratch_folder.hpp"
#include "support/thread_ranks.hpp"

namespace hades::test::workflow {

namespace fs = std::filesystem;

constexpr int rows = 48;
constexpr int columns = 64;

SegmentationOptions quick_options() {
  return {
      .features = {.groups = {"colour", "position", "context", "scene"}, .slic = {.count = 80}}};
}

SegmentationModel train_on(const fs::path& list,
                           const SegmentationOptions& options = quick_options(),
                           const ImageSources& sources = {}) {
  const SegmentationData data = read_segmentation_data({list}, options, sources);
  const Bcfw solver({.lambda = data.defaults.lambda,
                     .stop = {.gap = data.defaults.gap, .max_passes = data.defaults.max_passes}},
                    Adaptive{}, Threads{});
  return {data, solver.train(data.problem, data.examples).weights};
}

ConfusionMatrix score(const SegmentationModel& model, const fs::path& list,
                      const ImageSources& sources = {}) {
  return evaluate(model, LabelledImages({list}, sources, model.legend())).pixels;
}

struct Scenes {
  ScratchFolder folder;
  fs::path train = scenes::write_scenes(folder / "train.txt", 0, 8, rows, columns);
  fs::path test = scenes::write_scenes(folder / "test.txt", 8, 11, rows, columns);

  /// Maps that show the true classes in their first five channels.
  void write_maps(const fs::path& where, int channels) const {
    for (int seed = 0; seed < 11; ++seed) {
      const LabelImage labels = scenes::make_scene(rows, columns, seed).labels;
      Matrix<float> map(rows * columns, channels);
      for (int pixel = 0; pixel < map.rows(); ++pixel) {
        map(pixel, labels.values()[pixel]) = 1;
      }
      folder.write(where / concatenate("scene", seed, ".npy"),
                   npy_of("<f4", concatenate(rows, ',', columns, ',', channels), values_of(map)));
    }
  }
};

TEST_CASE_FIXTURE(Scenes, "a saved model writes the label images that evaluation scores") {
  const SegmentationModel trained = train_on(train);
  trained.save(folder / "model");
  const SegmentationModel model = SegmentationModel::load(folder / "model");
  CHECK(predict_files(model, test, {folder / "out", true}) == 3);

  int right = 0;
  for (int seed = 8; seed < 11; ++seed) {
    const scenes::Scene scene = scenes::make_scene(rows, columns, seed);
    const LabelImage written =
        detail::read_label_file(folder / concatenate("out/scene", seed, ".png")).values;
    CHECK(written == trained.predict({scene.image}));
    right += static_cast<int>((written.view().array() == scene.labels.view().array()).count());
  }
  CHECK(score(model, test).accuracy() == doctest::Approx(right / (3.0 * rows * columns)));
  CHECK(right > 0.8 * 3 * rows * columns);
  CHECK(read_image(folder / "out/overlays/scene8.jpg").columns() == columns);
  CHECK(predict_files(model, folder / "images", {folder / "all"}) == 11);
  CHECK(folder.read("all/scene9.png") == folder.read("out/scene9.png"));

  CHECK_REFUSES(predict_files(model, test, {folder / "labels"}), "belongs to the data");
  CHECK_REFUSES(predict_files(model, folder / "images", {folder / "images"}),
                "belongs to the data");
  folder.write("out/scene8.png", folder.read("out/scene9.png"));
  folder.write("images/scene10.png", "damaged");
  CHECK_REFUSES(predict_files(model, test, {folder / "out"}), "scene10.png: cannot read the image");
  CHECK(folder.read("out/scene8.png") == folder.read("out/scene9.png"));
}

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

TEST_CASE_FIXTURE(Scenes, "a model whose parts do not fit is refused") {
  train_on(train).save(folder / "model");
  const Json whole =
      Container(folder / "model").read(SegmentationModel::kind, [](const Json& body) {
        return body;
      });
  const auto check_refused = [&](const std::string& pointer, const Json& value) {
    Json changed = whole;
    changed.at(Json::json_pointer(pointer)) = value;
    write_container(folder / "changed", changed);
    CHECK_REFUSES(SegmentationModel::load(folder / "changed"), "changed: damaged");
  };
  for (const std::string key : {"/inference", "/encoder/bias", "/encoder/extractor/map_channels"}) {
    check_refused(key, nullptr);
  }
  check_refused("/weights", pack(std::vector<double>(3)));
  check_refused("/classes/1/index", 0);
  check_refused("/classes", Json::array());
  check_refused("/pairwise_scale", -1);
  check_refused("/inference", "cut");
  check_refused("/inference", "best");
  check_refused("/encoder/scale", 0);
  check_refused("/encoder/landmarks", detail::save_matrix(Matrix<float>(8, 3)));
  check_refused("/encoder/extractor/codebooks", Json::array());
  check_refused("/encoder/extractor/codebooks/0/words/rows", 1 << 30);
  check_refused("/encoder/extractor/map_channels", pack(std::vector{1 << 30}));
  check_refused("/encoder/extractor/options/groups", {"textons", "position", "context"});
  check_refused("/encoder/extractor/options/version", 2);
  check_refused("/encoder/extractor/projections",
                {whole["encoder"]["extractor"]["projections"][0]});
  Json featureless = whole["encoder"]["extractor"];
  featureless["codebooks"] = featureless["options"]["groups"] = Json::array();
  check_refused("/encoder/extractor", featureless);
  Json all_but_last = whole["encoder"]["extractor"]["projections"];
  all_but_last.erase(all_but_last.size() - 1);
  check_refused("/encoder/extractor/projections", all_but_last);
}

TEST_CASE("a model of the first release still opens and predicts") {
  // Trained on the demo's first eight scenes with --features colour,position,scene.
  const auto model = SegmentationModel::load(HADES_SOURCE_DIR "/tests/vision/scenes-v1.model");
  const scenes::Scene scene = scenes::make_scene(150, 200, 2);
  const LabelImage labels = model.predict({scene.image});
  CHECK((labels.view().array() == scene.labels.view().array()).count() > 0.95 * 150 * 200);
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

TEST_CASE("image models of the first release open, and predict what they did") {
  const fs::path fixtures = HADES_SOURCE_DIR "/tests/fixtures/models";
  // The log-probability of the prediction notices changes to the features that the labels hide.
  for (const auto& [name, log_probability] : {std::pair("textures", -2.6275),
                                              {"colours", -68.378},
                                              {"tree", -43.651},
                                              {"cut", -42.820},
                                              {"connected", 0}}) {
    const auto model = SegmentationModel::load(fixtures / concatenate(name, ".model"));
    Picture picture{read_image(fixtures / "input.png")};
    if (!model.encoder().extractor.map_channels.empty()) {
      picture.maps.push_back(read_feature_map(fixtures / "input.npy"));
    }
    CHECK(model.predict(picture) ==
          detail::read_label_file(fixtures / concatenate(name, ".png")).values);
    if (model.crf().solver().potentials().empty()) {
      const FeatureGraph graph = model.encoder()(picture).graph;
      CHECK(model.posterior(graph).log_probability(model.label(graph)) ==
            doctest::Approx(log_probability).epsilon(2e-3));
    }
  }
}

TEST_CASE_FIXTURE(Scenes, "a report keeps names as text, and its numbers in any locale") {
  folder.write("classes.txt", "<script>\n=1+1\n\"><img>\ntree\nhouse\n");
  for (const fs::path kind : {"images", "labels"}) {
    fs::copy(folder / kind / "scene8.png", folder / kind / "<script>.png");
  }
  const SegmentationModel model = train_on(train);
  const auto report = [&] {
    const LabelledImages images({folder.write("list.txt", "<script>")}, {}, model.legend());
    return segmentation_report(model, images, evaluate(model, images));
  };
  const std::string page = report();
  CHECK(page.find("&#60;script&#62;") != std::string::npos);
  CHECK(page.find("<script") == std::string::npos);
  CHECK(page.find("<img>") == std::string::npos);
  const CommaLocale german;
  CHECK((report() == page));
}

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

TEST_CASE_FIXTURE(Scenes, "a model keeps its void value, and writes a class 255 as 255") {
  const Legend legend = legend_from("0 __ignore__\n1 low\n255 high");
  folder.write("classes.txt", "0 __ignore__\n1 low\n255 high");
  for (int seed = 0; seed < 11; ++seed) {
    LabelImage labels = scenes::make_scene(rows, columns, seed).labels;
    labels.view() = labels.view().cwiseMin(1);
    labels.row(0).setConstant(void_label);
    folder.write(concatenate("labels/scene", seed, ".png"), encode_labels(labels, legend));
  }
  train_on(train).save(folder / "model");
  fs::remove(folder / "classes.txt");
  const SegmentationModel model = SegmentationModel::load(folder / "model");
  CHECK(model.legend() == legend);
  CHECK(score(model, test).total() == 3 * (rows - 1) * columns);

  predict_files(model, test, {folder / "out"});
  const detail::LabelFile written = detail::read_label_file(folder / "out/scene8.png");
  CHECK(written.values.view().maxCoeff() == 255);
  CHECK(detail::interpret_labels(written, legend).labels ==
        model.predict({read_image(folder / "images/scene8.png")}));
}

TEST_CASE_FIXTURE(Scenes, "an all-void image, a single pixel and an absent class all work") {
  folder.write("classes.txt", concatenate(scenes::classes_txt, "9 <b>unicorn</b> 1 2 3"));
  folder.write("labels/scene0.png", encode_labels({rows, columns, void_label}, scenes::legend()));
  scenes::Scene dot = scenes::make_scene(1, 1, 0);
  folder.write("images/scene1.png", encode_png(dot.image));
  folder.write("labels/scene1.png", encode_labels(dot.labels, scenes::legend()));
  SegmentationOptions options = quick_options();
  options.loss = "balanced";
  const SegmentationModel model = train_on(train, options);
  const LabelledImages images({train}, {}, model.legend());
  const SegmentationScores scores = evaluate(model, images);
  CHECK(scores.pixels.total() == 6 * rows * columns + 1);
  CHECK(scores.pixels.class_average_accuracy() > 0.7);
  CHECK(!scores.image_accuracies[0]);

  const std::string page = segmentation_report(model, images, scores);
  CHECK(page.find("&#60;b&#62;unicorn") != std::string::npos);
  CHECK(page.find("<b>unicorn") == std::string::npos);
  CHECK(page.find("nan%") == std::string::npos);

  for (const char* only : {"scene0", "scene1"}) {
    const fs::path list = folder.write("one.txt", only);
    CHECK_REFUSES(train_on(list), "training needs two classes");
    const SegmentationData data = read_segmentation_data(LabelledImages({list}, {}));
    SegmentationModel(data, std::vector<double>(data.problem.dimension())).save(folder / "model");
    CHECK(SegmentationModel::load(folder / "model").predict({dot.image}).rows() == 1);
  }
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

}  // namespace hades::test::workflow
