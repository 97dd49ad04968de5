// An SVG picture of captioned grids of coloured cells, side by side.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <string_view>

#include <hades/core/error.hpp>
#include <hades/io/markup.hpp>

class GridPicture {
 public:
  static constexpr int panel_side = 240;

  /// Starts the next panel. Values of `limit` are dark blue, of -`limit` dark red, and of 0 white.
  void add_panel(std::string_view caption, std::span<const double> values, int columns,
                 double limit) {
    ++panels_;
    columns_ = columns;
    rows_ = static_cast<int>(values.size()) / columns;
    add_text(panel_side / 2.0, -10, caption);
    for (int cell = 0; cell < std::ssize(values); ++cell) {
      const double shade = std::clamp(values[cell] / limit, -1.0, 1.0);
      body_ += hades::concatenate("<rect x='", left() + cell % columns * cell_width(), "' y='",
                                  margin + row_of(cell) * cell_height(), "' width='", cell_width(),
                                  "' height='", cell_height(), "' fill='",
                                  shade < 0 ? "#d6604d" : "#3580c0", "' fill-opacity='",
                                  std::abs(shade), "'/>\n");
    }
    body_ += hades::concatenate("<rect x='", left(), "' y='", margin, "' width='", panel_side,
                                "' height='", panel_side, "' fill='none' stroke='gray'/>\n");
  }

  /// Writes on a cell of the last panel. Column -1 and the row after the last lie outside it.
  void annotate(int row, int column, std::string_view text) {
    add_text((column + 0.5) * cell_width(), (row + 0.5) * cell_height() + 4, text);
  }

  [[nodiscard]] std::string svg() const {
    return hades::concatenate("<svg xmlns='http://www.w3.org/2000/svg' width='",
                              left() + panel_side + margin, "' height='", panel_side + 2 * margin,
                              "' font-family='sans-serif' font-size='12' text-anchor='middle' "
                              "shape-rendering='crispEdges'>\n"
                              "<rect width='100%' height='100%' fill='white'/>\n",
                              body_, "</svg>\n");
  }

 private:
  static constexpr int margin = 50;

  [[nodiscard]] int left() const { return margin + (panels_ - 1) * (panel_side + margin); }
  [[nodiscard]] int row_of(int cell) const { return cell / columns_; }
  [[nodiscard]] double cell_width() const { return 1.0 * panel_side / columns_; }
  [[nodiscard]] double cell_height() const { return 1.0 * panel_side / rows_; }

  void add_text(double x, double y, std::string_view text) {
    body_ += hades::concatenate("<text x='", left() + x, "' y='", margin + y, "'>",
                                hades::html_text(text), "</text>\n");
  }

  std::string body_;
  int panels_ = 0;
  int rows_ = 1;
  int columns_ = 1;
};
