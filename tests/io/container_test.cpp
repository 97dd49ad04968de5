#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <hades/io/container.hpp>

#include "support/scratch_folder.hpp"

TEST_CASE("a container keeps its body, and notices every changed or missing byte") {
  const hades::test::ScratchFolder folder;
  const std::vector<double> weights{0.1, -2, 3e100};
  hades::write_container(folder / "good", {{"kind", "toy"}, {"weights", hades::pack(weights)}});
  const auto parse = [](const hades::Json& body) {
    return hades::unpack<double>(body.at("weights"));
  };
  CHECK(hades::Container(folder / "good").read("toy", parse) == weights);
  CHECK_THROWS_AS(hades::Container(folder / "good").read("other", parse), hades::Error);

  const std::string bytes = folder.read("good");
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    std::string changed = bytes;
    changed[place] ^= 1;
    CHECK_THROWS_AS(hades::Container(folder.write("bad", changed)), hades::Error);
    CHECK_THROWS_AS(hades::Container(folder.write("bad", bytes.substr(0, place))), hades::Error);
  }
}

TEST_CASE("content that nests without end is refused, not followed") {
  for (const char opening : {'\x81', '\x9f', '\x7f', '\x5f'}) {
    const std::string payload(1'000'000, opening);
    const hades::detail::ContainerHeader header{.checksum = hades::detail::crc32(payload)};
    const std::string bytes =
        std::string(reinterpret_cast<const char*>(&header), sizeof header) + payload;
    CHECK_THROWS_WITH(hades::Container(bytes, "deep"), "deep: damaged: its content is malformed");
  }
}

TEST_CASE("writing goes through a link, leaves no draft, and names a missing folder") {
  const hades::test::ScratchFolder folder;
  std::filesystem::create_symlink(folder.write("file", "old"), folder / "link");
  hades::require_writable(folder / "other");
  hades::write_file(folder / "link", "new");
  CHECK(folder.read("file") == "new");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
  CHECK_THROWS_AS(hades::require_writable(folder / "missing/file"), hades::Error);
  CHECK_THROWS_AS(hades::require_writable(folder.path()), hades::Error);
}
