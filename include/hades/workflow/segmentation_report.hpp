// A self-contained HTML page on how a segmentation model does: scores, the confusion matrix, the
// best and worst images, and the learned pairwise tables.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <iomanip>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <hades/io/markup.hpp>
#include <hades/workflow/segmentation_predict.hpp>

namespace hades {

namespace detail::segmentation_page {

inline constexpr std::string_view style = R"(
.swatch { display: inline-block; width: .8em; height: .8em; margin-right: .5em; outline: 1px solid #999 }
figure { margin: 0 0 1em; max-width: 100%; overflow-x: auto }
img { max-width: 32%; margin-right: 1% }
.heat { font-size: 11px; line-height: 1.2 }
.heat td { min-width: 17px; height: 17px; text-align: center; border: 1px solid #eee }
.heat th { font-weight: normal; text-align: right; padding-right: .4em; white-space: nowrap }
.heat thead th { vertical-align: bottom; text-align: center; padding: 0 0 .4em }
.heat thead span { writing-mode: vertical-rl; transform: rotate(180deg) }
)";

[[nodiscard]] inline std::string percent(double fraction) {
  return concatenate(std::fixed, std::setprecision(1), 100 * fraction, '%');
}

[[nodiscard]] inline std::string embedded(const Image& image, std::string_view description) {
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const std::string bytes = encode_jpeg(image);
  std::string text(Base64(bytes.data()), Base64(bytes.data() + bytes.size()));
  text.append((3 - bytes.size() % 3) % 3, '=');
  return concatenate("<img alt=\"", description, "\" src=\"data:image/jpeg;base64,", text, "\">");
}

struct HeatCell {
  double heat;  ///< From -1, deep red, to 1, deep blue.
  std::string text;
  std::string tip;
};

/// A table with a row and a column per class.
std::string heat_map(const Legend& legend, std::string_view caption,
                     std::invocable<int, int> auto&& cell_at) {
  std::string html = concatenate("<figure><figcaption>", caption,
                                 "</figcaption><table class=\"heat\"><thead><tr><th>");
  for (const LegendEntry& entry : legend) {
    html += concatenate("<th><span>", html_text(entry.name), "</span>");
  }
  html += "<tbody>";
  for (int row = 0; row < std::ssize(legend); ++row) {
    html += concatenate("\n<tr><th>", html_text(legend[row].name));
    for (int column = 0; column < std::ssize(legend); ++column) {
      const HeatCell cell = cell_at(row, column);
      html += concatenate("<td title=\"", cell.tip, "\" style=\"background:hsl(",
                          cell.heat < 0 ? 10 : 212, " 75% ",
                          std::lround(100 - 48 * std::abs(cell.heat)), "%)\">", cell.text);
    }
  }
  return html + "</table></figure>\n";
}

[[nodiscard]] inline std::string class_scores(const Legend& legend, const ConfusionMatrix& pixels) {
  std::string html = "<table class=\"scores\"><tr><th>Class<th>Accuracy<th>IoU<th>Pixels\n";
  for (int label = 0; label < pixels.labels(); ++label) {
    const auto [red, green, blue] = legend[label].shown_colour();
    const auto score = [&](double value) {
      return pixels.true_count(label) > 0 ? percent(value) : "&ndash;";
    };
    html += concatenate(
        "<tr><th><span class=\"swatch\" style=\"background:rgb(", +red, ' ', +green, ' ', +blue,
        ")\"></span>", html_text(legend[label].name), "<td>", score(pixels.recall(label)), "<td>",
        score(pixels.intersection_over_union(label)), "<td>", pixels.true_count(label), '\n');
  }
  return html + "</table>\n";
}

[[nodiscard]] inline std::string confusion(const Legend& legend, const ConfusionMatrix& pixels) {
  const auto cell_at = [&](int truth, int predicted) {
    const std::int64_t count = pixels.count(truth, predicted);
    const double share = count > 0 ? 1.0 * count / pixels.true_count(truth) : 0;
    return HeatCell{std::sqrt(share), share >= 0.005 ? concatenate(std::lround(100 * share)) : "",
                    concatenate(count, " pixels")};
  };
  return heat_map(legend, "Percent of each true class (row) predicted as each class (column)",
                  cell_at);
}

[[nodiscard]] inline std::string edge_type_caption(int type) {
  const auto& limits = EdgeTypes::contrast_limits;
  const int bin = EdgeTypes::contrast_bin(type);
  return concatenate(EdgeTypes::is_lateral(type) ? "Side by side" : "Row above column",
                     ", contrast ", bin == 0 ? 0 : limits[bin - 1],
                     bin < std::ssize(limits) ? concatenate(" to ", limits[bin]) : " and more");
}

[[nodiscard]] inline std::string pairwise_tables(const SegmentationModel& model) {
  const GraphLayout& layout = model.crf().layout();
  if (layout.table_count() == 0) {
    return "<p>The model has unary terms only.\n";
  }
  const Weights w = model.weights();
  const int table_weights = layout.table_count() * layout.labels() * layout.labels();
  const double largest = w.tail(table_weights).cwiseAbs().maxCoeff() + 1e-300;
  const bool tree = model.encoder().tree;
  std::string html = concatenate(
      "<p>Blue favours a pair of neighbouring labels and red opposes it, on one square-root scale "
      "for all tables. ",
      tree ? "Rows are regions and columns their parents."
           : "Contrast is the CIELab distance between the superpixels.",
      "<div class=\"row\">");
  for (int type = 0; type < layout.table_count(); ++type) {
    const std::string caption =
        tree ? concatenate("regions of height ", type) : edge_type_caption(type);
    html += heat_map(model.legend(), caption, [&](int from, int to) {
      const double weight = w[layout.pair_index(type, 0, from, to)];
      return HeatCell{std::copysign(std::sqrt(std::abs(weight) / largest), weight), "",
                      concatenate(std::setprecision(3), weight)};
    });
  }
  return html + "</div>\n";
}

/// The image, its truth and the prediction, side by side.
[[nodiscard]] inline std::string triptych(const LabelledImages& images, int index, double accuracy,
                                          const FilePredictor& predict) {
  const ImageFiles& files = images.files()[index];
  const Image image = read_image(files.image);
  const double reduction = reduction_to(image, 400 * 300);
  const auto tinted = [&](const LabelImage& labels) {
    return shrink(overlay(image, labels, images.legend()), reduction);
  };
  return concatenate("<figure>", embedded(shrink(image, reduction), "image"),
                     embedded(tinted(images.read_labels(index).labels), "truth"),
                     embedded(tinted(predict(files).pixels()), "prediction"), "<figcaption>",
                     html_text(files.name), ": ", percent(accuracy), "</figcaption></figure>\n");
}

}  // namespace detail::segmentation_page

/// `scores` must come from `evaluate` on the same model and images.
[[nodiscard]] inline std::string segmentation_report(const SegmentationModel& model,
                                                     const LabelledImages& images,
                                                     const SegmentationScores& scores) {
  namespace page = detail::segmentation_page;
  const ConfusionMatrix& pixels = scores.pixels;
  std::string html = concatenate(
      "<p>", images.size(), " images. Of their labelled pixels <b>",
      page::percent(pixels.accuracy()), "</b> are right. The class average is <b>",
      page::percent(pixels.class_average_accuracy()), "</b> and the mean IoU <b>",
      page::percent(pixels.mean_intersection_over_union()),
      "</b>.\n<h2>Classes</h2><div class=\"row\">", page::class_scores(images.legend(), pixels),
      page::confusion(images.legend(), pixels), "</div>\n");

  std::vector<std::pair<double, int>> ranking;
  for (int index = 0; index < images.size(); ++index) {
    if (const std::optional<double> accuracy = scores.image_accuracies[index]) {
      ranking.emplace_back(*accuracy, index);
    }
  }
  std::ranges::sort(ranking);
  const std::size_t shown = std::min<std::size_t>(5, (ranking.size() + 1) / 2);
  const detail::FilePredictor predict(model, images.sources().cache);
  for (const std::string_view heading : {"Best", "Worst"}) {
    std::ranges::reverse(ranking);
    html += concatenate("<h2>", heading, " images</h2><p>Image, truth and prediction.\n");
    for (const auto& [accuracy, index] : std::span(ranking).first(shown)) {
      html += page::triptych(images, index, accuracy, predict);
    }
  }
  html += "<h2>Pairwise tables</h2>" + page::pairwise_tables(model);
  return detail::html_page("Segmentation report", html, page::style);
}

}  // namespace hades
