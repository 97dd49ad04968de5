#include <filesystem>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/io/image_list.hpp>

#include "support/image_files.hpp"
#include "support/scratch_folder.hpp"

namespace hades::test::class_list {

TEST_CASE("classes with indices are read as people write them") {
  const Legend expected{{{1, "sky"}, {4, "traffic light"}}};
  for (const std::string text :
       {"1 sky\n4 traffic light", "1: sky\n4: traffic light", "1:sky\n4:traffic light",
        "1,sky\n4,\"traffic light\"\n,", "1. sky\n4. traffic light", "1 = sky\n4 - traffic light",
        "sky 1\ntraffic light 4", "sky: 1\ntraffic light=4",
        "\"1\";\"sky\"\n\"4\";\"traffic light\"", "Pixel Value, Class\n1, sky\n4, traffic light",
        "name,id\nsky,1\ntraffic light,4", "names:\n  1: 'sky'\n  4: 'traffic light'",
        "\xEF\xBB\xBF# all\r\n4\ttraffic light \r\n\r\n1\tsky"}) {
    CAPTURE(text);
    CHECK(legend_from(text) == expected);
  }
}

TEST_CASE("classes with colours are read as tools write them") {
  const Legend expected{{{0, "sky", Rgb{1, 2, 3}}, {1, "road 2", Rgb{4, 5, 255}}}};
  for (const std::string text :
       {"0 sky 1 2 3\n1 road 2 4 5 255",
        "# label:color_rgb:parts:actions\nsky:1,2,3::\nroad 2:4,5,255:kerb:",
        "name,r,g,b\nsky,1,2,3\nroad 2,4,5,255", "1 2 3\tsky\n4 5 255\troad 2",
        "0 sky (1, 2, 3)\n1 road 2 (4, 5, 255)", "0,sky,1,2,3,checked\n1,road 2,4,5,255,new",
        "sky #010203\nroad 2 #0405FF"}) {
    CAPTURE(text);
    CHECK(legend_from(text) == expected);
  }
}

TEST_CASE("numbers and marks that belong to a name stay in it") {
  CHECK(legend_from("sky\nroad 2\n") == Legend{{{0, "sky"}, {1, "road 2"}}});
  CHECK(legend_from("type 1\ntype 2\n") == Legend{{{0, "type 1"}, {1, "type 2"}}});
  CHECK(legend_from("2-wheeler\nvehicle:car") == Legend{{{0, "2-wheeler"}, {1, "vehicle:car"}}});
  CHECK(legend_from("0 metal\n1 void") == Legend{{{0, "metal"}, {1, "void"}}});
}

TEST_CASE("a class list declares what is void") {
  const Legend declared = legend_from("0 __ignore__ 9 9 9\n1 ball\n255 leaf");
  CHECK(declared.size() == 2);
  CHECK(declared.label_of_index(0) == void_label);
  CHECK(declared.label_of_colour({9, 9, 9}) == void_label);
  CHECK(declared.label_of_index(255) == 1);
  CHECK(legend_from("0 sky 0 0 0\n255 Void 0 0 0").size() == 1);
  CHECK(legend_from("sky\nroad\n9 __ignore__").label_of_index(9) == void_label);
  CHECK(legend_from("__ignore__\n_background_\ncat") == legend_from("_background_\ncat"));
}

TEST_CASE("a class list that could shift the classes is refused at its line") {
  CHECK_REFUSES(legend_from("name\nsky\nroad"), "classes.txt:1: 'name' may be a heading");
  CHECK_REFUSES(legend_from("Klasse Wert\nsky 1\nroad 2"), "may be a heading");
  CHECK_REFUSES(legend_from("name,b,g,r\nsky,1,2,3"), "may be a heading");
  CHECK_REFUSES(legend_from("label\ntype 1\ntype 2"), "may be a heading");
  CHECK_REFUSES(legend_from("1_sky\n2_road"), "classes.txt:1: '1_sky' would be class 0");
  CHECK_REFUSES(legend_from("__ignore__\nsky\nroad"), "may count as 0 or not at all");
  CHECK_REFUSES(legend_from("sky\nroad\n0 __ignore__"), "same index as 'sky'");
  CHECK_REFUSES(legend_from("0 a\nb\n"), "classes.txt:2: either every line");
  CHECK_REFUSES(legend_from("0 a\n0 b\n"), "classes.txt:2: 'b' has the same index");
  CHECK_REFUSES(legend_from("0 a 1 1 1\n1 b 1 1 1\n"), "same colour");
  CHECK_REFUSES(legend_from("0 a 1 2 300\n"), "blue is 300");
  CHECK_REFUSES(legend_from("0 a 1 2\n"), "red is 'a'");
  CHECK_REFUSES(legend_from("300 a\n"), "the class index is 300");
  CHECK_REFUSES(legend_from("item {\n id: 1\n}"), "no list of lines");
  CHECK_REFUSES(legend_from("\n"), "no classes");
}

TEST_CASE("another tool's class list replaces the classes of VOC") {
  for (const std::string name : {"labelmap.txt", "class_names.txt", "Classes.TXT", "labels.txt",
                                 "SegmentationClass/_classes.csv"}) {
    const ScratchFolder folder;
    folder.write("JPEGImages/a.jpg", "");
    folder.write("SegmentationClass/a.png", "");
    const auto list = folder.write("train.txt", "a");
    folder.write("meta.json", "{}");
    CHECK_REFUSES(read_image_list(list), "meta.json: this may list the classes");
    std::filesystem::remove(folder / "meta.json");

    const auto file = folder.write(name, "ground\nball");
    CHECK(read_image_list(list).legend == legend_from("ground\nball"));
    CHECK(detail::find_class_list(file.parent_path()) == file);
    write_file(file.parent_path() / "categories.txt", "ball\nground");
    CHECK_REFUSES(read_image_list(list), "list different classes");
    folder.write("classes.txt", "one\ntwo");
    CHECK(read_image_list(list).legend[0].name == "one");
  }
}

TEST_CASE("a list of VOC's objects without the background does not shift them") {
  const ScratchFolder folder;
  folder.write("JPEGImages/a.jpg", "");
  std::string objects;
  for (const LegendEntry& entry : voc_legend()) {
    objects += entry.index > 0 ? entry.name + '\n' : "";
  }
  folder.write("label_list.txt", objects);
  CHECK(read_image_list(folder.write("labels.txt", "a")).legend == voc_legend());
}

TEST_CASE("a list may give the paths of each image and its labels") {
  const ScratchFolder folder;
  const auto image = folder.write("photos/a b.jpg", "");
  const auto labels = folder.write("masks/a, b.png", "");
  folder.write("classes.txt", "sky\nroad");
  for (const std::string& text : std::vector<std::string>{
           "photos/a b.jpg masks/a, b.png", "image,mask\n\"photos/a b.jpg\",\"masks/a, b.png\"",
           "photos\\a b.jpg\tmasks\\a, b.png", "/photos/a b.jpg /masks/a, b.png"}) {
    CAPTURE(text);
    const ImageList list = read_image_list(folder.write("lists/train.txt", text));
    REQUIRE(list.images.size() == 1);
    CHECK(list.images[0].name == "photos/a b");
    CHECK(equivalent(list.images[0].image, image));
    CHECK(equivalent(list.images[0].labels, labels));
    CHECK(list.legend.size() == 2);
  }
  CHECK_REFUSES(read_image_list(folder.write("train.txt", "photos/c.jpg masks/c.png")),
                "train.txt:1: there is no image 'photos/c.jpg'");
}

}  // namespace hades::test::class_list
