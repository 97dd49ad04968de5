#include <filesystem>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/workflow/segmentation/files.hpp>

#include "support/image_files.hpp"
#include "support/scratch_folder.hpp"

namespace hades::test::label_reading {

using namespace std::string_literals;
using detail::black;
using detail::grey;
using detail::white;

constexpr char rgb = 2;
constexpr Rgb red{250, 50, 83};
constexpr Rgb green{36, 179, 83};
constexpr const char* two = "ground\nobject";
constexpr const char* three = "sky\nball\nleaf";

std::string grey_png(const std::string& levels) {
  return one_row_png(static_cast<int>(levels.size()), 8, detail::png_grey, levels);
}

std::string palette_png(const std::string& places, const std::vector<Rgb>& palette,
                        const std::string& alphas = "") {
  return one_row_png(static_cast<int>(places.size()), 8, detail::png_palette, places, palette,
                     alphas);
}

std::string alpha_png(const std::string& levels_and_alphas) {
  return one_row_png(static_cast<int>(levels_and_alphas.size() / 2), 8, detail::png_grey_alpha,
                     levels_and_alphas);
}

const std::string mask = grey_png("\0\xff"s);
const std::string one_bit = one_row_png(2, 1, detail::png_grey, "\x40");

/// Writes a data set of these label files, and returns its list.
std::filesystem::path write_set(const ScratchFolder& folder, const std::string& classes,
                                const std::vector<std::string>& files) {
  std::string names;
  for (std::size_t index = 0; index < files.size(); ++index) {
    folder.write(concatenate("images/", index, ".jpg"), "");
    folder.write(concatenate("labels/", index, ".png"), files[index]);
    names += concatenate(index, '\n');
  }
  folder.write("classes.txt", classes);
  return folder.write("list.txt", names);
}

/// A digit for each pixel's label, or '-' for void, with a blank between files.
std::string text_of(const LabelledImages& images) {
  std::string text;
  for (int index = 0; index < images.size(); ++index) {
    text += index > 0 ? " " : "";
    for (const int label : values_of(images.read_labels(index).labels)) {
      text += label == void_label ? "-" : std::to_string(label);
    }
  }
  return text;
}

std::string labels(const std::string& classes, const std::vector<std::string>& files) {
  const ScratchFolder folder;
  return text_of(LabelledImages({write_set(folder, classes, files)}, {}));
}

TEST_CASE("255 is a class if it is listed, or if the files are masks of two classes") {
  CHECK(labels("0 ground\n255 object", {mask, one_bit}) == "01 01");
  CHECK(labels(two, {mask, grey_png("\0"s), grey_png("\xff")}) == "01 0 1");
  CHECK(labels(two, {one_row_png(2, 16, detail::png_grey, "\0\0\xff\xff"s)}) == "01");
  CHECK(labels("0 object 255 255 255\n1 ground 0 0 0", {mask, one_bit}) == "10 10");
  CHECK(labels(two, {mask, grey_png("\0\1\xff"s)}) == "0- 01-");
  CHECK(labels(three, {mask}) == "0-");

  std::vector<Rgb> table(256, red);
  table.front() = black;
  table.back() = white;
  CHECK(labels(two, {palette_png("\0\xff"s, table), palette_png("\0\1"s, table)}) == "0- 01");
}

TEST_CASE("a file of 0 and 1 among masks of 0 and 255 is named, with the line that settles it") {
  const std::vector files{mask, grey_png("\0\1"s), mask};
  CHECK_REFUSES(labels(two, files), "1.png holds class indices");
  CHECK_REFUSES(labels("0 ground 0 0 0\n1 object 255 255 255", files), "'255 __ignore__'");
  CHECK_REFUSES(labels("0 ground\n255 object", files), "1.png: label 1 is outside");
  CHECK(labels("ground\nobject\n255 __ignore__", files) == "0- 01 0-");
  CHECK(labels(two, {one_bit, grey_png("\0\1"s)}) == "01 01");
}

TEST_CASE("a model remembers that 255 was void, for a test set that cannot show it") {
  const ScratchFolder folder;
  const Legend trained =
      LabelledImages({write_set(folder, two, {grey_png("\0\1\xff"s)})}, {}).legend();
  std::string warnings;
  const ImageSources sources{.warn = [&](const std::string& text) { warnings += text; }};
  CHECK(text_of(LabelledImages({write_set(folder, two, {mask})}, sources, trained)) == "0-");
  CHECK(warnings.find("only the class 'ground'") != std::string::npos);
}

TEST_CASE("a model whose names kept the marks of their lines still fits its class list") {
  const ScratchFolder folder;
  const auto list = write_set(folder, "0: ground\n1: object", {mask});
  CHECK(text_of(LabelledImages({list}, {}, {{{0, "0: ground"}, {1, "1: object"}}})) == "01");
  CHECK_REFUSES(LabelledImages({list}, {}, {{{0, "background"}, {1, "object"}}}), "classes differ");
}

TEST_CASE("another void value than 255 is asked for, and taken") {
  const std::vector files{grey_png("\0\1\2"s)};
  CHECK_REFUSES(labels("1 ball\n2 leaf", files), "'0 __ignore__'");
  CHECK(labels("0 __ignore__\n1 ball\n2 leaf", files) == "-01");
}

TEST_CASE("grey labels keep their levels through an optimiser") {
  CHECK(labels(three, {palette_png("\0\1"s, {black, grey(2)})}) == "02");
  CHECK(labels(three, {palette_png("\0\1\2"s, {grey(2), white, grey(1)})}) == "2-1");
  CHECK(labels(three, {one_bit, grey_png("\2\xff")}) == "0- 2-");
  CHECK(labels("0 a\n1 b\n17 c", {one_row_png(2, 4, detail::png_grey, "\x01"), grey_png("\1")}) ==
        "02 1");
  CHECK_REFUSES(labels(three, {one_bit, grey_png("\2")}), "may be the label 1 or 255");
  CHECK_REFUSES(labels(three, {palette_png("\0\1"s, {black, grey(7)})}), "label 7 is outside");
  CHECK_REFUSES(labels(two, {palette_png("\0\1"s, {white, black})}), "starts with white");
}

TEST_CASE("indices may be packed, or have 16 bits in each channel") {
  CHECK(labels("a\nb\nc\nd", {one_row_png(2, 2, detail::png_grey, "\x30")}) == "03");
  CHECK(labels(three, {one_row_png(2, 16, rgb, "\0\1\0\1\0\1\0\2\0\2\0\2"s)}) == "12");
  CHECK(labels(three, {one_row_png(2, 16, rgb, "\1\1\1\1\1\1\2\2\2\2\2\2"s)}) == "12");
}

TEST_CASE("places in a palette are indices only while the files agree on them") {
  const std::vector<Rgb> table{black, red, green};
  CHECK(labels(three, {palette_png("\0\2"s, table), palette_png("\0\1\2"s, table)}) == "02 012");
  const std::vector<Rgb> greys{black, grey(128), white};
  CHECK(labels(three, {palette_png("\0\2"s, greys), palette_png("\0\1\2"s, greys)}) == "02 012");

  const std::vector fitted{palette_png("\0\1"s, {black, green}),
                           palette_png("\0\1"s, {black, red})};
  CHECK_REFUSES(labels(three, fitted), "number the colours of their palettes differently");
  CHECK_REFUSES(labels(three, {fitted[0]}), "no place for some classes");
  CHECK(labels("sky 0 0 0\nball 250 50 83\nleaf 36 179 83", fitted) == "02 01");
  CHECK(labels(three, {palette_png("\0\1"s, {voc_colour(2), black})}) == "20");
  CHECK_REFUSES(labels(three, {palette_png("\0\1\2"s, {voc_colour(2), black, voc_colour(1)})}),
                "VOC's colours in another order");
}

TEST_CASE("black is void among colours, unless it can be the colour of class 0") {
  const std::string colours = one_row_png(2, 8, rgb, "\0\0\0\xfa\x32\x53"s);
  CHECK(labels("ball 250 50 83\nleaf 36 179 83", {colours, grey_png("\0"s)}) == "-0 -");
  CHECK(labels("ground\nball 250 50 83", {colours}) == "01");
}

TEST_CASE("labels are read from alpha where nothing else varies") {
  const std::string painted = alpha_png("\0\0\0\xff"s);
  CHECK(labels(two, {painted, alpha_png("\0\xff"s), alpha_png("\0\0"s)}) == "01 1 0");
  CHECK(labels(two, {palette_png("\0\1"s, {white, white}, "\xff\0"s)}) == "10");
  CHECK(labels(three, {alpha_png("\0\2\0\1"s)}) == "21");
  CHECK(labels(three, {alpha_png("\2\0\1\xff"s)}) == "21");
  CHECK_REFUSES(labels(three, {painted}), "no class has the alpha 255");
  CHECK_REFUSES(labels(two, {painted, grey_png("\0"s)}), "may be empty or full");
  CHECK_REFUSES(labels(three, {alpha_png("\1\0\1\xff\2\xff"s)}), "both painted and transparent");
}

TEST_CASE("training names the only class that occurs") {
  const ScratchFolder folder;
  CHECK_REFUSES(LabelledImages::for_training({write_set(folder, three, {grey_png("\1")})}, {}),
                "only the class 'ball' occurs");
  CHECK_REFUSES(LabelledImages::for_training({write_set(folder, "object", {mask})}, {}),
                "list it as '255 NAME'");
}

TEST_CASE("written labels read back as the same classes, alone or together") {
  for (const std::string classes :
       {two, "0 a\n255 b", "0 a 0 0 0\n255 b 255 255 255", "0 a 255 255 255\n255 b 0 0 0",
        "0 a 255 255 255\n1 b 0 0 0", "0 __ignore__\n1 a 0 0 0\n255 b", "3 a 7 7 7\n7 b 3 3 3"}) {
    CAPTURE(classes);
    const Legend legend = legend_from(classes);
    LabelImage both(1, 2);
    both.view() << 1, 0;
    const std::vector files{encode_labels(both, legend), encode_labels({1, 1, 0}, legend),
                            encode_labels({1, 1, 1}, legend)};
    CHECK(labels(classes, files) == "10 0 1");
    CHECK(labels(classes, {files[1]}) == "0");
    CHECK(labels(classes, {files[2]}) == "1");
  }
}

}  // namespace hades::test::label_reading
