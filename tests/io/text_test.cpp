#include <string>

#include <doctest/doctest.h>

#include <hades/io/markup.hpp>
#include <hades/io/text.hpp>

TEST_CASE("every kind of line ending gives the same lines") {
  for (const char* text : {"a b\n\nc\n", "a b\r\n\r\nc", "a b\r\rc\r",
                           "\xEF\xBB\xBF"
                           "a b\n\nc"}) {
    hades::TextReader reader(text, "file");
    CHECK(reader.next_line() == "a b");
    CHECK(reader.next_line() == "");
    CHECK(reader.next_line() == "c");
    CHECK_FALSE(reader.next_line());
    CHECK_THROWS_WITH((void)reader.number<double>("1,5", "the value"),
                      "file:3: the value is '1,5', expected a finite number");
  }
}

TEST_CASE("numbers are whole tokens and finite") {
  CHECK(hades::parse_number<double>("+1.5e1") == 15);
  for (const char* token : {"", "nan", "inf", "1e999", "+-1", "1x"}) {
    CHECK_FALSE(hades::parse_number<double>(token));
  }
}

TEST_CASE("users' text stays text in HTML and CSV") {
  CHECK(hades::html_text("<script>") == "&#60;script&#62;");
  CHECK(hades::csv_text("=1+1") == "\"'=1+1\"");
  CHECK(hades::csv_text("a\"b") == "\"a\"\"b\"");
}
