// Denoises an X three ways: the plain MRF, its largest piece (MRFcomp), and the MRF with a hard
// connectivity potential (CMRF). Usage: example-noisy_x [FOLDER [RUNS]]. It writes one instance to
// FOLDER/instance.svg, and the mean errors over the (sigma, k) plane to FOLDER/errors.svg.
#include "noisy_x.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include <hades/inference/graph_cut.hpp>
#include <hades/io/file.hpp>
#include <hades/io/text.hpp>
#include <hades/polytope/map_lp.hpp>

#include "grid_picture.hpp"

namespace {

constexpr int side = 30;
constexpr std::array sigmas{0.2, 0.4, 0.6, 0.8, 1.0};
constexpr std::array ks{0.0, 0.5, 1.0, 2.0, 3.0, 4.0};
constexpr std::array method_names{"MRF", "MRFcomp", "CMRF"};

hades::Pieces foreground_pieces(const NoisyX& x, const std::vector<int>& labels) {
  return hades::find_pieces(x.model().topology(), [&](int node) { return labels[node] == 1; });
}

hades::MapResult largest_piece(const NoisyX& x, const std::vector<int>& labels) {
  const hades::Pieces pieces = foreground_pieces(x, labels);
  int largest = 0;
  for (int piece = 1; piece < pieces.count; ++piece) {
    if (std::ranges::count(pieces.of_node, piece) > std::ranges::count(pieces.of_node, largest)) {
      largest = piece;
    }
  }
  hades::MapResult result;
  for (const int piece : pieces.of_node) {
    result.labels.push_back(piece == largest ? 1 : 0);
  }
  result.energy = x.model().energy(result.labels);
  return result;
}

/// The answers in the order of `method_names`.
std::array<hades::MapResult, 3> denoise(const NoisyX& x) {
  const hades::MapResult mrf = hades::GraphCut<double>().solve(x.model());
  const hades::LpOptions options{.potentials = {{.label = 1}}, .time_limit = 1};
  const hades::MapResult cmrf =
      hades::BranchAndCut(options, hades::GraphCut<double>()).solve(x.model());
  return {mrf, largest_piece(x, mrf.labels), cmrf};
}

int wrong_cells(const NoisyX& x, const std::vector<int>& labels) {
  int wrong = 0;
  for (int node = 0; node < side * side; ++node) {
    wrong += labels[node] != x.truth()[node] ? 1 : 0;
  }
  return wrong;
}

std::string draw_instance(const NoisyX& x) {
  GridPicture picture;
  picture.add_panel("truth", std::vector<double>(x.truth().begin(), x.truth().end()), side, 1);
  std::vector<double> evidence(side * side);
  for (int node = 0; node < side * side; ++node) {
    evidence[node] = x.model().unary(node)[0] - x.model().unary(node)[1];
  }
  picture.add_panel("evidence for the X", evidence, side, 3);
  const auto answers = denoise(x);
  for (int method = 0; method < std::ssize(answers); ++method) {
    const std::vector<int>& labels = answers[method].labels;
    const std::string caption =
        hades::concatenate(method_names[method], ": E = ", answers[method].energy, ", ",
                           wrong_cells(x, labels), " wrong");
    picture.add_panel(caption, std::vector<double>(labels.begin(), labels.end()), side, 1);
  }
  return picture.svg();
}

/// Mean wrong cells of each method, with a row for each sigma and a column for each k.
using Errors = std::array<std::vector<double>, 3>;

Errors measure_plane(int runs) {
  Errors errors;
  int instances = 0;
  int in_one_piece = 0;
  int proved = 0;
  std::cout << "sigma    k      MRF  MRFcomp     CMRF\n" << std::fixed << std::setprecision(1);
  for (const double sigma : sigmas) {
    for (const double k : ks) {
      std::array<double, 3> means{};
      for (int run = 0; run < runs; ++run) {
        const NoisyX x(side, sigma, k, instances++);
        const auto answers = denoise(x);
        for (int method = 0; method < std::ssize(answers); ++method) {
          means[method] += 1.0 * wrong_cells(x, answers[method].labels) / runs;
        }
        in_one_piece += foreground_pieces(x, answers.back().labels).count <= 1 ? 1 : 0;
        proved += answers.back().gap() == 0 ? 1 : 0;
      }
      std::cout << std::setw(5) << sigma << std::setw(5) << k;
      for (int method = 0; method < std::ssize(means); ++method) {
        errors[method].push_back(means[method]);
        std::cout << std::setw(9) << means[method];
      }
      std::cout << '\n';
    }
  }
  std::cout << "CMRF is one piece in " << in_one_piece << " of " << instances
            << " instances, and proved optimal in " << proved << '\n';
  return errors;
}

void add_plane(GridPicture& picture, const std::string& caption,
               const std::vector<double>& values) {
  constexpr int rows = sigmas.size();
  constexpr int columns = ks.size();
  constexpr double darkest = 60;
  picture.add_panel(caption, values, columns, darkest);
  for (int row = 0; row < rows; ++row) {
    picture.annotate(row, -1, hades::concatenate("σ ", sigmas[row]));
    for (int column = 0; column < columns; ++column) {
      const double value = values[row * columns + column];
      picture.annotate(row, column, hades::concatenate(std::fixed, std::setprecision(1), value));
    }
  }
  for (int column = 0; column < columns; ++column) {
    picture.annotate(rows, column, hades::concatenate("k ", ks[column]));
  }
}

std::string draw_plane(const Errors& errors) {
  GridPicture picture;
  add_plane(picture, "CMRF: mean wrong cells of 900", errors.back());
  for (const int rival : {0, 1}) {
    std::vector<double> excess = errors[rival];
    hades::view(excess) -= hades::view(errors.back());
    add_plane(picture, hades::concatenate(method_names[rival], " minus CMRF"), excess);
  }
  return picture.svg();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::filesystem::path folder = argc > 1 ? argv[1] : "noisy-x";
  const int runs = argc > 2 ? hades::parse_number<int>(argv[2]).value_or(0) : 30;
  hades::require(runs > 0, "usage: example-noisy_x [FOLDER [RUNS]], with RUNS at least 1");
  std::filesystem::create_directories(folder);
  hades::write_file(folder / "instance.svg", draw_instance(NoisyX(side, 1, 0.5, 0)));
  hades::write_file(folder / "errors.svg", draw_plane(measure_plane(runs)));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
