// A space at its end changes no line's meaning, but keeps the line from the fast scanner. So each
// text here is read both ways.

#include <array>
#include <random>
#include <string>

#include <gtest/gtest.h>

#include "sample/formats/text_parser.h"
#include "support/program_test.h"

namespace profmill::sample {
namespace {

using namespace std::string_view_literals;

std::string describe(const std::string& text) {
  NameTable names;
  const ParsedText parsed = parse_text(text, names);
  std::string description = fmt::format("{} lines; {}\n", parsed.lines, parsed.error);
  for (const Function& function : parsed.functions) {
    for (const Entry& entry : function.tree) {
      description += fmt::format("{} {} '{}' {} {}\n", static_cast<int>(entry.kind()),
                                 location_text(entry.location), names.text(entry.name), entry.count,
                                 entry.descendants());
    }
  }
  return description;
}

/// The lines, far enough from both ends of the text to be scanned.
std::string in_a_function(const std::string& lines) {
  return "a_function_with_a_long_name:1:1\n" + lines + "another_one_with_a_long_name:1:1\n";
}

void expect_same_both_ways(const std::string& lines) {
  const std::string text = in_a_function(lines);
  ASSERT_EQ(describe(text), describe(test::replaced(text, "\n", " \n"))) << text;
}

TEST(PlainLines, NumbersOfEveryLengthAreRead) {
  const std::string digits = "12345678901234567890";
  for (size_t length = 1; length <= digits.size(); ++length) {
    const std::string number = digits.substr(0, length);
    EXPECT_EQ(describe(in_a_function(fmt::format(" 7: {0}\n 8.2: f:{0}\n", number))),
              fmt::format("4 lines; \n2 0 'a_function_with_a_long_name' 1 2\n0 7 '' {0} 0\n"
                          "2 8.2 'f' {0} 0\n2 0 'another_one_with_a_long_name' 1 0\n",
                          number));
    expect_same_both_ways(fmt::format(" {0}: 1\n {0}: 2\n", number));
    expect_same_both_ways(fmt::format(" 1.{0}: 1\n 1.{0}: 2\n", number));
  }
}

TEST(PlainLines, AgreeWithTheFullParserOnDamagedLines) {
  constexpr std::array lines = {" 1: 5"sv,
                                " 2.1: 70"sv,
                                " 3: f:40"sv,
                                "  1: g::h:8"sv,
                                "   65535: 0"sv,
                                " 4: 9 t:9"sv,
                                " 5: vtables v:1"sv,
                                " !Attributes: 1"sv,
                                "  !CFGChecksum: 3"sv,
                                "main:5:1"sv,
                                "                   6: 123456789"sv};
  constexpr std::string_view bytes = "0159.:: \t\r\0\1!#+-vf\xEF\xFF"sv;
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (int i = 0; i < 4; ++i) text += fmt::format("{}\n", lines[random() % lines.size()]);
    for (size_t edits = random() % 3; edits > 0; --edits) {
      const size_t place = random() % (text.size() - 1);
      text.replace(place, random() % 2, random() % 2, bytes[random() % bytes.size()]);
    }
    ASSERT_NO_FATAL_FAILURE(expect_same_both_ways(text));
  }
}

TEST(PlainLines, MayCrossTheWindowsOfTheSearch) {
  for (size_t length = 8100; length < 8200; ++length)
    expect_same_both_ways(fmt::format(" 1: {}:5\n  2: 5\n 3: 4\n", std::string(length, 'f')));
  expect_same_both_ways(fmt::format(" 1: {}:5\n", std::string(NameTable::longest_name + 1, 'f')));
  expect_same_both_ways(fmt::format(" 1: f{}{}:5\n", '\0', std::string(9000, 'f')));
}

}  // namespace
}  // namespace profmill::sample
