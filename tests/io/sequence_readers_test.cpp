#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <hades/io/conll.hpp>
#include <hades/io/crfsuite.hpp>
#include <hades/io/feature_template.hpp>
#include <hades/io/svmlight.hpp>

namespace sequence_readers_test {

using namespace hades;
using doctest::Contains;

/// "label(name=value,...)" per token, then "*weight" unless it is 1, then ";".
std::string shown(const AttributeSequence& sequence) {
  std::string text;
  for (int position = 0; position < sequence.length(); ++position) {
    text.append(sequence.label(position)).push_back('(');
    for (const auto& attribute : sequence.attributes(position)) {
      text += concatenate(text.back() == '(' ? "" : ",", sequence.name(attribute));
      text += attribute.value == 1 ? "" : concatenate('=', attribute.value);
    }
    text += ')';
  }
  return text + (sequence.weight == 1 ? ";" : concatenate('*', sequence.weight, ';'));
}

std::string shown(const Sentence& sentence) {
  std::string text;
  for (int position = 0; position < sentence.length(); ++position) {
    for (int column = 0; column < sentence.columns; ++column) {
      text +=
          concatenate(sentence.cell(position, column), column + 1 < sentence.columns ? '|' : '/');
    }
  }
  return text + ';';
}

std::string read_with(auto read, std::string text) {
  std::string all;
  read(TextReader(std::move(text), "f"), [&](const auto& sequence) { all += shown(sequence); });
  return all;
}

/// Reads the text as it is and as editors may save it, and checks that all agree.
std::string read_every_way(auto read, const std::string& text) {
  const std::string clean = read_with(read, text);
  for (const std::string_view ending : {"\r\n", "\r", " \t \n"}) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char byte : "\n" + text + "\n\n") {
      saved += byte == '\n' ? ending : std::string_view(&byte, 1);
    }
    CHECK(read_with(read, saved) == clean);
  }
  CHECK(read_with(read, text.substr(0, text.size() - 1)) == clean);
  return clean;
}

TEST_CASE("libsvm lines") {
  CHECK(read_every_way(read_libsvm,
                       "# heading\n"
                       "+1 0:+2 007:-1e-1 # 9:9\n"
                       "1.0\n"
                       "-0.50\tqid:3 cost:2.5 99999999999:1e-60\n") ==
        "1(0=2,7=-0.1);1();-0.5(99999999999=1e-60)*2.5;");
  CHECK(read_every_way(read_libsvm, "1,3 2:0.5\n 4:1\n+2, 3.0\n") == "1,3(2=0.5);(4);2,3();");
}

TEST_CASE("a libsvm file may open with its counts") {
  CHECK(read_every_way(read_libsvm, "# made today\n2 9 5\n0,4 8:1\n# none\n 3:1e-400\n") ==
        "0,4(8);(3=0);");
  CHECK_THROWS_WITH(read_with(read_libsvm, "3 9 5\n0 8:1\n"),
                    Contains("f:1: the line counts 3 items, but 1 follow"));
  CHECK_THROWS_WITH(read_with(read_libsvm, "1 9 5 2\n0 8:1\n"), Contains("f:1: found '9'"));
}

TEST_CASE("libsvm faults name the line and the cause") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"1 2:nan", "f:2: the value of feature '2' is 'nan'"},
      {"1 2:-inf", "f:2: the value of feature '2' is '-inf'"},
      {"1 2:1e39", "f:2: the value of feature '2' is '1e39'"},
      {"1 2:", "f:2: the value of feature '2' is missing"},
      {"1 2:0,5", "f:2: the value of feature '2' is '0,5'"},
      {"1 -2:1", "f:2: a feature's index is '-2'"},
      {"1 2 3", "f:2: found '2', expected index:value"},
      {"nan 2:1", "f:2: the label is 'nan'"},
      {"label,width", "f:2: the label is 'label'"},
      {"1 cost:-1", "f:2: the example's weight is -1"},
      {"1 qid:x", "f:2: the qid is 'x'"}};
  for (const auto& fault : faults) {
    CHECK_THROWS_WITH(read_with(read_libsvm, "1 1:1\n" + fault.first),
                      Contains(fault.second.c_str()));
  }
}

TEST_CASE("in SVMhmm a change of qid starts a sequence, and a blank line does not") {
  CHECK(read_every_way(read_svmhmm, "1 qid:7 1:1\n\n2 qid:7\n0 qid:2 cost:3 3:2\n1 qid:7\n") ==
        "1(1)2();0(3=2)*3;1();");
  CHECK_THROWS_WITH(read_with(read_svmhmm, "1 qid:1\n1 2:1"), Contains("f:2: there is no qid"));
  CHECK_THROWS_WITH(read_with(read_svmhmm, "1,2 qid:1"), Contains("f:1: the label is '1,2'"));
  CHECK_THROWS_WITH(read_with(read_svmhmm, "1 qid:1 cost:2\n1 qid:1 cost:3"),
                    Contains("f:2: the example's weight is 3, but was given before as 2"));
}

TEST_CASE("CRFsuite fields") {
  CHECK(read_every_way(read_crfsuite,
                       "@weight:2\n"
                       "B\\:x\tw=a b\tt\\:u\\\\:-2\t\tback\\n\n"
                       "@\tend:\n"
                       "\n\n"
                       "\t#\n") == "B:x(w=a b,t:u\\=-2,back\\n)@(end)*2;(#);");
  CHECK_THROWS_WITH(read_with(read_crfsuite, "A\tu=http://x"),
                    Contains("f:1: in 'u=http://x' the value after the colon is no finite number"));
  CHECK_THROWS_WITH(read_with(read_crfsuite, "A\tx:inf"), Contains("f:1: in 'x:inf'"));
  CHECK_THROWS_WITH(read_with(read_crfsuite, "A x y"), Contains("only tabs separate"));
}

TEST_CASE("a CRFsuite label keeps its colons") {
  CHECK(read_every_way(read_crfsuite, ":\tx\nobl:tmod\tx:2\na:1\na:2\tx\nb:\nc\\:d:e\\\tx\n") ==
        ":(x)obl:tmod(x=2)a:1()a:2(x)b:()c:d:e\\(x);");
}

TEST_CASE("CoNLL columns") {
  CHECK(read_every_way(
            read_conll,
            "-DOCSTART- -X- -X- O\n\n# O\n\xE9t\xE9\tI-X\n\n\n-DOCSTART-\na\xC2\xA0z  O\n") ==
        "#|O/\xE9t\xE9|I-X/;a\xC2\xA0z|O/;");
  CHECK_THROWS_WITH(read_with(read_conll, "a b c\n\nd e\n"),
                    "f:3: the number of columns is 2, expected 3");
}

TEST_CASE("between tabs a cell may hold spaces or be blank") {
  CHECK(read_every_way(read_conll, "San Remo \tB-X\n \tO\n\t\nto\tB-art work\n") ==
        "San Remo|B-X/|O/;to|B-art work/;");
  CHECK(read_every_way(read_conll, "O\tto\nO\t \n") == "O|to/O|/;");
  CHECK(read_every_way(read_conll, "to\tO\n#San Remo\tB-X\n# 1\tO\n") ==
        "to|O/#San Remo|B-X/# 1|O/;");
  CHECK(read_every_way(read_conll, "to P\t\tO\nme N\t\tO\n") == "to|P|O/me|N|O/;");
  CHECK_THROWS_WITH(read_with(read_conll, "to\tP\tO\nSan Remo\tN\tO\nSan Remo\tN\n"),
                    "f:3: the number of columns is 2, expected 3");
}

TEST_CASE("comments in CoNLL columns are skipped, however many words they have") {
  for (const std::string comment :
       {"# id 4\tdomain=x", "# id 4 domain=x", "# page no 4", "# text = O", "# text = a b O", "#",
        "# newdoc", "## Part One", "#begin document (x); part 0", "# a\n# b c d"}) {
    CAPTURE(comment);
    CHECK(read_every_way(read_conll, comment + "\nto _ _ O\n\n" + comment + "\nme _ _ B-X\n") ==
          "to|_|_|O/;me|_|_|B-X/;");
  }
  CHECK(read_every_way(read_conll, "# Part One\nto\tP\tO\n") == "to|P|O/;");
  CHECK(read_every_way(read_conll, "#\turl\tO\n1\tto\tO\n2\t#\tO\n") == "1|to|O/2|#|O/;");
  CHECK(read_every_way(read_conll, "to O\n# see the notes\nme O\n") == "to|O/me|O/;");
  CHECK(read_with(read_conll, "# nothing else\n").empty());
}

TEST_CASE("tokens that start with # are kept, and a line that may be either is refused") {
  CHECK(
      read_every_way(read_conll,
                     "# id = 1\n# #\n1 CD\n\n#fun tag\n# raw\nny X\n# sym\n\n# sym\n\n# B-new\n") ==
      "#|#/1|CD/;#fun|tag/#|raw/ny|X/#|sym/;#|sym/;#|B-new/;");
  CHECK(read_every_way(read_conll, "#\tsym\nto\tadp\n") == "#|sym/to|adp/;");
  CHECK(read_every_way(read_conll, "# O\n#fun O\n") == "#|O/#fun|O/;");
  CHECK_THROWS_WITH(read_with(read_conll, "to adp\n\n# sym\n"),
                    Contains("f:3: this may be a comment, or a token with 'sym'"));
  CHECK_THROWS_WITH(read_with(read_conll, "# Go on .\nto _ _ O\n"), Contains("f:1: this may be"));
  CHECK(read_with(read_conll, "to adp\n\n # sym\n") == "to|adp/;#|sym/;");
  for (const char* damaged : {"\n#fun N", "\n#San Remo N O", "to P O\n# #"}) {
    CHECK_THROWS_WITH(read_with(read_conll, concatenate("me N O\n", damaged)),
                      Contains("f:3: the number of columns"));
  }
}

TEST_CASE("a reader that looks ahead starts where its caller left off") {
  TextReader reader("word tag more\nto O\n", "f", 10);
  reader.next_line();
  std::vector<long> lines;
  read_conll(std::move(reader), [&](const Sentence& sentence) { lines = sentence.lines; });
  CHECK(lines == std::vector<long>{12});
}

TEST_CASE("CoNLL-U words") {
  const std::string rest = "\t_\tX\t_\t_\t_\t_\t_\t_\n";
  CHECK(read_every_way(read_conllu, "# text = x\n1-2\tdu" + rest + "1\t10 000" + rest + "1.1\te" +
                                        rest + "2\t#" + rest) ==
        "1|10 000|_|X|_|_|_|_|_|_/2|#|_|X|_|_|_|_|_|_/;");
  CHECK_THROWS_WITH(read_with(read_conllu, "1\ta\tb"),
                    "f:1: the number of columns is 3, expected 10");
  CHECK_THROWS_WITH(read_with(read_conllu, "well-known" + rest), Contains("f:1: the line starts"));
}

TEST_CASE("feature templates expand around a token") {
  const FeatureTemplate features(
      TextReader("# comment\nU0:%x[-2,0]/%x[1,2]/%x[2,0]!\nB\nU1:%lower[0,0] %shape[0,0]\n"
                 "U2:%prefix[0,0,4] %suffix[0, 0, 5] %suffix[1,0,9]\n",
                 "t"),
      3, 1);
  const auto expanded = [&](const Sentence& sentence, std::optional<int> missing) {
    AttributeSequence out;
    out.add_token();
    features.expand(sentence, 0, out, missing);
    return shown(out);
  };
  const std::string expected = "(U0:_B-2/V/_B+1!,U1:mccé-120 AaAa-0,U2:McCé é-120 is);";
  CHECK(expanded({3, {"McCé-120", "B", "N", "is", "O", "V"}}, {}) == expected);
  CHECK(expanded({2, {"McCé-120", "N", "is", "V"}}, 1) == expected);
}

TEST_CASE("templates of CRF++ and Wapiti are taken as they are") {
  const FeatureTemplate features(TextReader("*\nB07\nb\nu:w=%X[ 0,0]/%x[+1,0]\n", "t"), 2, 1);
  AttributeSequence out;
  out.add_token();
  features.expand({2, {"To", "O", "Me", "O"}}, 0, out);
  CHECK(shown(out) == "(*,u:w=to/Me);");
}

TEST_CASE("a bad template names its line") {
  const auto parse = [](std::string text) {
    return FeatureTemplate(TextReader(std::move(text), "t"), 3, 2);
  };
  CHECK_THROWS_WITH(parse("\nU:%x[0,2]"),
                    "t:2: the template reads column 2, which holds the labels");
  CHECK_THROWS_WITH(parse("U:%x[0,3]"), "t:1: the template reads column 3, expected 0 to 2");
  CHECK_THROWS_WITH(parse("B1:%x[0,0]"), Contains("pairs of labels take no macros"));
  CHECK_THROWS_WITH(parse("*:%x[0,0]"), Contains("pairs of labels take no macros"));
  CHECK_THROWS_WITH(parse("%x[0,0]"), Contains("starts with U, B or *"));
  CHECK_THROWS_WITH(parse("# nothing"), "t: there are no templates in it");
  for (const char* bad :
       {"U%", "U%x", "U%x[0,0", "U%x]", "U%x[0]", "U%y[0,0]", "U%prefix[0,0]", "U%suffix[0,0,0]"}) {
    CHECK_THROWS_WITH(parse(bad), Contains("t:1: found"));
  }
}

}  // namespace sequence_readers_test
