#include <array>
#include <limits>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/io/image_list.hpp>
#include <hades/io/label_image.hpp>
#include <hades/io/npy.hpp>

#include "support/image_files.hpp"
#include "support/real_data.hpp"
#include "support/scratch_folder.hpp"

namespace hades::test::image_readers {

using namespace std::string_literals;

using detail::black;
using detail::white;

std::vector<int> labels_in(const std::string& bytes, const Legend& legend) {
  return values_of(detail::interpret_labels(detail::decode_label_file(bytes), legend).labels);
}

TEST_CASE("images of every kind give RGB") {
  const Image image = noise_image(5, 7, 1);
  CHECK(decode_image(encode_png(image)) == image);
  CHECK(decode_image(bmp_of(image)) == image);
  CHECK(decode_image(one_row_png(1, 16, 0, "\x80\x7f"))(0, 0) == Rgb{128, 128, 128});
  CHECK(decode_image(one_row_png(1, 8, 6, "\1\2\3\0"s))(0, 0) == Rgb{1, 2, 3});
  CHECK(decode_image(one_row_png(1, 8, 3, "\1", {black, {9, 8, 7}}))(0, 0) == Rgb{9, 8, 7});
}

TEST_CASE("a JPEG is turned as its EXIF tag says") {
  Image image(16, 32);
  for (int row = 0; row < 8; ++row) {
    std::fill_n(&image(row, 0), 8, white);
  }
  const std::string plain = encode_jpeg(image);
  // Where the stored top left corner is shown: (at the bottom, on the right).
  constexpr std::array<std::array<int, 2>, 8> corners{
      {{0, 0}, {0, 1}, {1, 1}, {1, 0}, {0, 0}, {0, 1}, {1, 1}, {1, 0}}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const auto number = orientation % 2 == 0 ? big_endian : little_endian;
    const std::string exif = "Exif\0\0"s + (orientation % 2 == 0 ? "MM" : "II") + number(42, 2) +
                             number(8, 4) + number(1, 2) + number(0x112, 2) + number(3, 2) +
                             number(1, 4) + number(orientation, 2) + number(0, 2);
    const Image shown =
        decode_image("\xff\xd8\xff\xe1" + big_endian(exif.size() + 2, 2) + exif + plain.substr(2));
    const auto [bottom, right] = corners[orientation - 1];
    CHECK(shown.rows() == (orientation >= 5 ? 32 : 16));
    CHECK(shown(bottom * (shown.rows() - 1), right * (shown.columns() - 1))[0] > 240);
  }
}

TEST_CASE("a file that is cut short anywhere, or altered, is refused") {
  const Image image = noise_image(4, 6, 2);
  for (const std::string& whole : {encode_png(image), encode_jpeg(image), bmp_of(image)}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      CHECK_THROWS_AS(static_cast<void>(decode_image(whole.substr(0, size))), Error);
    }
  }
  std::string altered = encode_png(image);
  altered[60] ^= 1;
  CHECK_REFUSES(decode_image(altered), "checksum");
  CHECK_REFUSES(decode_image("GIF89a"), "not a PNG, JPEG or BMP");
}

TEST_CASE("stray bytes between a JPEG's segments change nothing") {
  const std::string whole = encode_jpeg(noise_image(16, 16, 3));
  const Image expected = decode_image(whole);
  for (const char* marker : {"\xff\xe0", "\xff\xdb", "\xff\xc0", "\xff\xc4", "\xff\xda"}) {
    for (const std::string& stray : {"\0"s, "junk"s, "\xff\0\xff"s}) {
      const std::string padded = std::string(whole).insert(whole.find(marker), stray);
      CHECK(decode_image(padded) == expected);
      CHECK_REFUSES(decode_image(padded.substr(0, padded.size() - 20)), "cut short");
    }
  }
}

TEST_CASE("labels are indices in grey and palette files") {
  const Legend legend = msrc_legend();
  const std::vector expected{0, 1, 3, void_label};
  std::vector<Rgb> voc;
  for (int index = 0; index < 256; ++index) {
    voc.push_back(voc_colour(index));
  }
  CHECK(labels_in(one_row_png(4, 8, 0, "\0\1\3\xff"s), legend) == expected);
  CHECK(labels_in(one_row_png(4, 16, 0, "\0\0\0\1\0\3\0\xff"s), legend) == expected);
  CHECK(labels_in(one_row_png(4, 8, 3, "\0\1\3\xff"s, voc), legend) == expected);
  CHECK(labels_in(one_row_png(4, 8, 2, "\0\0\0\1\1\1\3\3\3\xff\xff\xff"s), legend) == expected);
  CHECK(labels_in(one_row_png(2, 4, 0, "\x2f"), legend) == std::vector{2, 15});
  CHECK(labels_in(one_row_png(2, 1, 0, "\x40"), legend_from("a\nb")) == std::vector{0, 1});
  CHECK_REFUSES(labels_in(one_row_png(1, 8, 0, "\x15"), legend), "label 21 is outside");
  CHECK_REFUSES(labels_in(encode_jpeg(Image(1, 1)), legend), "JPEG");

  const Legend with_gaps = legend_from("3 a 9 9 9\n7 b\n200 c 0 0 0");
  LabelImage labels(1, 4);
  labels.view() << 2, 0, void_label, 1;
  const std::string written = encode_labels(labels, with_gaps);
  CHECK(values_of(detail::decode_label_file(written).values) == std::vector{200, 3, 255, 7});
  CHECK(labels_in(written, with_gaps) == values_of(labels));
}

TEST_CASE("labels are colours in colour files and fitted palettes") {
  const Legend legend = msrc_legend();
  const std::vector<Rgb> colours{black, {128, 0, 0}, {0, 128, 0}, {128, 0, 128}};
  const std::vector expected{void_label, 0, 1, void_label};
  Image image(1, 4);
  std::ranges::copy(colours, image.values().begin());
  for (const std::string& bytes :
       {bmp_of(image), encode_png(image), one_row_png(4, 2, 3, "\x1b", colours)}) {
    const Labelling found = detail::interpret_labels(detail::decode_label_file(bytes), legend);
    CHECK(values_of(found.labels) == expected);
    CHECK(found.unlisted == std::map<Rgb, std::int64_t>{{colours[3], 1}});
  }
  CHECK_REFUSES(labels_in(bmp_of(image), legend_from("a\nb")), "the classes list none");
}

TEST_CASE("lists are found in the layouts of MSRC and VOC") {
  const ScratchFolder folder;
  for (const char* name :
       {"m/Images/a b.bmp", "m/GroundTruth/a b_GT.bmp", "v/JPEGImages/c.JPG",
        "v/SegmentationClass/c.png", "v/JPEGImages/d.jpg", "v/JPEGImages/d.png"}) {
    folder.write(name, "");
  }
  const ImageList msrc = read_image_list(folder.write("m/Train.txt", "a b.bmp\r\n\r\n"));
  CHECK(msrc.images.at(0).name == "a b");
  CHECK(msrc.images.at(0).labels.filename() == "a b_GT.bmp");
  CHECK(msrc.legend[20] == LegendEntry{20, "boat", Rgb{192, 64, 0}});

  const auto voc_list = [&](const char* text) {
    return read_image_list(folder.write("v/ImageSets/Segmentation/train.txt", text));
  };
  CHECK(exists(voc_list("c").images.at(0).labels));
  CHECK(voc_list("d.png").legend[15].name == "person");
  CHECK_REFUSES(voc_list("c\nd"), "train.txt:2: both");
  CHECK_REFUSES(voc_list("e"), "no PNG, JPEG or BMP image 'e'");
  CHECK_REFUSES(voc_list((std::string(300, 'x') + ".png").c_str()), "no PNG, JPEG or BMP image");
  CHECK_REFUSES(voc_list("../JPEGImages/c"), "no name inside");
  CHECK_REFUSES(voc_list("# none\n"), "names no images");
}

TEST_CASE("an image far past the limit is refused for its size") {
  CHECK_REFUSES(decode_image(one_row_png(2'000'000'000, 8, 0, "x")), "exceed the limit");
}

TEST_CASE(".npy maps are read in both widths and orders") {
  const std::vector<float> values{1, 2, 3, 4, 5, 6, 7, 8};
  const FeatureMap map = detail::decode_npy(npy_of("<f4", "2, 2, 2", values));
  CHECK(values_of(map.cells) == values);
  const std::vector<float> by_columns{1, 5, 3, 7, 2, 6, 4, 8};
  CHECK(detail::decode_npy(npy_of("<f4", "1, 2, 2, 2", by_columns, "True")).cells == map.cells);
  const std::vector<std::uint16_t> halves{0x3c00, 0xc100};
  CHECK(values_of(detail::decode_npy(npy_of("<f2", "1, 1, 2", halves)).cells) ==
        std::vector{1.0F, -2.5F});

  CHECK_REFUSES(detail::decode_npy(npy_of("<i8", "1, 2, 2", values)), "'<i8'");
  CHECK_REFUSES(detail::decode_npy(npy_of("<f4", "4, 2", values)), "shape is '4, 2'");
  CHECK_REFUSES(detail::decode_npy(npy_of("<f4", "99999, 99999, 2", values)), "does not fit");
  const std::vector<float> with_nan{0, std::numeric_limits<float>::quiet_NaN()};
  CHECK_REFUSES(detail::decode_npy(npy_of("<f4", "1, 2, 1", with_nan)),
                "column 1, channel 0 is NaN");
  const std::string whole = npy_of("<f4", "2, 2, 2", values);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(static_cast<void>(detail::decode_npy(whole.substr(0, size))), Error);
  }
}

REAL_DATA_TEST_CASE("MSRC's original ground truth equals the converted labels", "msrc21") {
  const Legend legend = read_legend(TextReader(data_path("msrc21/classes.txt")));
  CHECK(legend == msrc_legend());
  const auto read = [&](const std::string& path) {
    return detail::interpret_labels(detail::read_label_file(data_path("msrc21/" + path)), legend);
  };
  for (const std::string name : {"1_4_s", "20_3_s", "6_1_s", "1_23_s"}) {
    const Labelling original = read("original-samples/" + name + "_GT.bmp");
    CHECK(original.labels == read("labels/" + name + ".png").labels);
    CHECK(original.unlisted.contains({128, 0, 128}) == (name == "1_23_s"));
  }
}

}  // namespace hades::test::image_readers
