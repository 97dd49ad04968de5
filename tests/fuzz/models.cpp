// Fuzzes the loaders of model files from behind the checksum, and predicts with whatever loads.
#include <string>
#include <string_view>
#include <vector>

#include <hades/workflow/segmentation_model.hpp>
#include <hades/workflow/text/model.hpp>

#include "fuzz/checksum.hpp"
#include "fuzz/harness.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer defines it.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace hades::fuzz {
namespace {

Container container_of(std::string_view bytes) {
  return {with_checksum(std::string(bytes)), "input"};
}

template <detail::TextProblem P>
void predict_with(const TextModel<P>& model) {
  const std::map<std::string, std::string> inputs{
      {"libsvm", "1 0:1 2:-0.5 5:2\n2\n"},
      {"svmhmm", "1 qid:1 0:1 2:-0.5\n2 qid:1 3:1\n1 qid:2\n"},
      {"crfsuite", "O\tw\\:cat\tlength:0.75\nO\tunseen\n"},
      {"conll", "The D B-NP\ncat N I-NP\n\nsat V B-VP\n"},
      {"conllu", "1\tThe\t_\tD\t_\t_\t0\t_\t_\t_\n2\tcat\t_\tN\t_\t_\t0\t_\t_\t_\n"}};
  std::string text;
  model.format().read({inputs.at(model.format().name), "data"}, [&](const auto& source) {
    detail::TextTask<P>::write(model.predict(source), model.vocabulary().labels, text);
    if constexpr (Probabilistic<P>) {
      std::ignore = model.problem().posterior(model.weights(), model.encode(source)).marginals();
    }
  });
}

void text_models(std::string_view bytes) {
  with_text_model(container_of(bytes), [](const auto& model) { predict_with(model); });
}

void image_models(std::string_view bytes) {
  const SegmentationModel model = SegmentationModel::load(container_of(bytes));
  Random random;
  Picture picture{Image(9, 12)};
  for (Rgb& pixel : picture.image.values()) {
    std::ranges::generate(pixel, [&] { return random.below(256); });
  }
  for (const int channels : model.encoder().extractor.map_channels) {
    Matrix<float>& cells =
        picture.maps.emplace_back(FeatureMap{2, 2, Matrix<float>(4, channels)}).cells;
    std::ranges::generate(cells.values(), [&] { return random.normal(); });
  }
  std::ignore = encode_labels(model.predict(picture), model.legend());
  std::ignore = model.posterior(model.encoder()(picture).graph).marginals();
}

void list_values(Json& value, std::vector<Json*>& all) {
  all.push_back(&value);
  if (value.is_structured()) {
    for (Json& part : value) {
      list_values(part, all);
    }
  }
}

template <class Bytes>
void mutate_bytes(Bytes& bytes, std::size_t growth) {
  const std::size_t size = bytes.size();
  bytes.resize(size + growth);
  if (!bytes.empty()) {
    const std::size_t kept =
        LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size());
    bytes.resize(growth > 0 ? kept : size);
  }
}

/// Changes one value of a body, so that the file stays well-formed.
void mutate(Json& body, Random& random) {
  std::vector<Json*> all;
  list_values(body, all);
  const auto pick = [&]() -> Json& { return *all[random.below(static_cast<int>(all.size()))]; };
  Json& value = pick();
  if (random.below(8) == 0) {
    value = Json(pick());
  } else if (value.is_binary()) {
    mutate_bytes(value.get_binary(), random.below(2) == 0 ? 0 : 16);
  } else if (value.is_string()) {
    mutate_bytes(value.get_ref<std::string&>(), 16);
  } else if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (value.is_number_float()) {
    value = std::ldexp(value.get<double>() * random.uniform(-1, 3), random.below(400) - 200);
  } else if (value.is_number()) {
    value = (std::int64_t{1} << random.below(34)) * (random.below(4) - 1) - random.below(2);
  } else if (value.is_array() && !value.empty() && random.below(2) == 0) {
    value.erase(value.size() - 1);
  } else if (value.is_array()) {
    value.push_back(Json(value.empty() ? pick() : value.front()));
  }
}

}  // namespace

std::map<std::string, Target> targets() {
  return {{"text-models", text_models}, {"image-models", image_models}};
}

}  // namespace hades::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  hades::Random random(seed);
  std::string file(data, data + size);
  hades::fuzz::attempt([&] {
    const hades::Container container = hades::fuzz::container_of(file);
    hades::Json body = container.read(container.kind(), std::identity{});
    hades::fuzz::mutate(body, random);
    file.resize(hades::fuzz::header_size);
    hades::Json::to_cbor(body, file);
  });
  if (file.size() > most || file == std::string(data, data + size) || random.below(4) == 0) {
    return LLVMFuzzerMutate(data, size, most);
  }
  std::ranges::copy(file, data);
  return file.size();
}
