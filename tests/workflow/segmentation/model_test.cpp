// The files of segmentation models, today's and released ones.
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "workflow/segmentation/scene_folder.hpp"

namespace hades::test::segmentation {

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
  check_refused("/boundary_weight", 0.5);
  check_refused("/encoder/extractor/options/reference_superpixels", -1);
  check_refused("/inference", "cut");
  check_refused("/inference", "best");
  check_refused("/encoder/scale", 0);
  check_refused("/encoder/landmarks", detail::save_matrix(Matrix<float>(8, 3)));
  check_refused("/encoder/extractor/codebooks", Json::array());
  check_refused("/encoder/extractor/codebooks/0/words/rows", 1 << 30);
  check_refused("/encoder/extractor/map_channels", pack(std::vector{1 << 30}));
  check_refused("/encoder/extractor/options/groups", {"textons", "position", "context"});
  check_refused("/encoder/extractor/options/version", 3);
  check_refused("/encoder/extractor/projections",
                {whole["encoder"]["extractor"]["projections"][0]});
  Json featureless = whole["encoder"]["extractor"];
  featureless["codebooks"] = featureless["options"]["groups"] = Json::array();
  check_refused("/encoder/extractor", featureless);
  Json all_but_last = whole["encoder"]["extractor"]["projections"];
  all_but_last.erase(all_but_last.size() - 1);
  check_refused("/encoder/extractor/projections", all_but_last);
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

TEST_CASE("a model of the first release still opens and predicts") {
  // Trained on the demo's first eight scenes with --features colour,position,scene.
  const auto model =
      SegmentationModel::load(HADES_SOURCE_DIR "/tests/fixtures/models/scenes-v1.model");
  const scenes::Scene scene = scenes::make_scene(150, 200, 2);
  const LabelImage labels = model.predict({scene.image});
  CHECK((labels.view().array() == scene.labels.view().array()).count() > 0.95 * 150 * 200);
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
    CHECK(model.encoder().extractor.options.reference_superpixels == 0);
    CHECK(model.crf().layout().options().boundary_weight == 1);
    CHECK(model.predict(picture) ==
          detail::read_label_file(fixtures / concatenate(name, ".png")).values);
    if (model.crf().solver().potentials().empty()) {
      const FeatureGraph graph = model.encoder()(picture).graph;
      CHECK(model.posterior(graph).log_probability(model.label(graph)) ==
            doctest::Approx(log_probability).epsilon(2e-3));
    }
  }
}

}  // namespace hades::test::segmentation
