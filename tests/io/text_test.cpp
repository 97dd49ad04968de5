#include <limits>
#include <string>

#include <doctest/doctest.h>

#include <hades/io/markup.hpp>
#include <hades/io/text.hpp>

#include "support/scratch_folder.hpp"

TEST_CASE("every kind of line ending gives the same lines") {
  for (const char* text :
       {"a b\n\nc\n", "a b\r\n\r\nc", "a b\r\rc\r", "a b\r\rc\n", "a b\r\r\n\r\r\nc",
        "a b\n\n\xEF\xBB\xBF"
        "c",
        "\xEF\xBB\xBF"
        "a b\n\nc"}) {
    hades::TextReader reader(text, "file");
    CHECK(reader.next_line() == "a b");
    CHECK(reader.next_line() == "");
    CHECK(reader.next_line() == "c");
    CHECK_FALSE(reader.next_line());
    CHECK_THROWS_WITH(
        (void)reader.number<double>("1,5", "the value"),
        "file:3: the value is '1,5', expected a finite number; write a decimal point, not a comma");
  }
}

TEST_CASE("a file gives the same lines wherever its pieces end") {
  const hades::test::ScratchFolder folder;
  for (const std::size_t length : {65533, 65534, 65535, 65536, 300'000}) {
    const std::string first(length, 'x');
    hades::TextReader reader(folder.write("file", first + "\r\n\r\nlast"));
    for (int round = 0; round < 2; ++round) {
      CHECK(reader.bytes_left() == length + 8);
      CHECK((reader.next_line() == first));
      CHECK(reader.bytes_left() == 6);
      CHECK(reader.next_line() == "");
      CHECK(reader.next_line() == "last");
      CHECK_FALSE(reader.next_line());
      CHECK(reader.line_number() == 3);
      reader.rewind();
    }
  }
}

TEST_CASE("numbers are whole tokens and finite") {
  CHECK(hades::parse_number<double>("+1.5e1") == 15);
  for (const char* token : {"", "nan", "inf", "1e999", "+-1", "1x"}) {
    CHECK_FALSE(hades::parse_number<double>(token));
  }
}

TEST_CASE("a number too close to zero is rounded, and one too large is refused") {
  for (const char* token : {"1e-400", "-1E-400", "+2.5e-99999"}) {
    CHECK(hades::parse_number<double>(token) == 0);
  }
  CHECK(hades::parse_number<double>("0." + std::string(400, '0') + "1") == 0);
  CHECK(hades::parse_number<double>("4.9e-324") == std::numeric_limits<double>::denorm_min());
  CHECK(hades::parse_number<float>("1e-60") == 0);
  CHECK_FALSE(hades::parse_number<double>("1" + std::string(400, '0') + "e-1"));
  for (const char* token : {"-1e400", "-1e99999", "1e-400x"}) {
    CHECK_FALSE(hades::parse_number<double>(token));
  }
}

TEST_CASE("users' text stays text in HTML") {
  CHECK(hades::html_text("<script>") == "&#60;script&#62;");
}
