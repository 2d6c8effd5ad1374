#include "util/pattern.h"

#include <regex.h>

#include <random>

#include <gmock/gmock.h>

#include "profmill/error.h"

namespace profmill::test {
namespace {

bool posix_matches(const std::string& pattern, const std::string& text) {
  regex_t compiled;
  EXPECT_EQ(regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB), 0) << pattern;
  const bool matches = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return matches;
}

TEST(Patterns, OneOrManyMatchAsTheCLibraryDoes) {
  const std::vector<std::string> expressions = {
      R"([\.])", "[[.a.]]",        "[[=a=]]b", "^[]a]$",    "[^]a]", R"(^[a\]+$)", R"([\-a])",
      "[a-]",    "[[:alpha:]]{3}", "[[a]",     R"(^a\.b$)", "^ab$",  "^a.$",       R"(^\[a\]$)",
      "(a|b)b$", R"(a\|)",         "[|]a",     "a()b",      "^$",    "[[.-.]]"};
  const PatternSet set(expressions);
  std::mt19937_64 random(1);
  for (int i = 0; i < 500; ++i) {
    std::string text;
    for (uint64_t size = random() % 4; size > 0; --size) text += R"(aab.\[]|-=)"[random() % 10];
    std::vector<uint32_t> expected;
    for (uint32_t index = 0; index < expressions.size(); ++index) {
      const bool matches = posix_matches(expressions[index], text);
      EXPECT_EQ(Pattern(expressions[index]).matches(text), matches)
          << expressions[index] << " on " << text;
      if (matches) expected.push_back(index);
    }
    std::vector<uint32_t> found;
    set.find(text, found);
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected)) << text;
  }
}

TEST(Patterns, LookingForKeywordsFirstMissesNoMatch) {
  const std::array atoms = {"a",    "a",    "b",     "aab",   "aba",     ".",
                            "[ab]", "[(|]", R"(\.)", R"(\()", "(aba|b)", "(a(bab)?)"};
  const std::array repeats = {"", "", "", "*", "+", "?", "{0,2}", "{2}", "+?"};
  std::mt19937_64 random(2);
  std::vector<std::string> expressions(200);
  for (std::string& expression : expressions) {
    for (uint64_t size = 1 + random() % 5; size > 0; --size) {
      if (!expression.empty() && random() % 10 == 0) expression += '|';
      expression += atoms.at(random() % atoms.size());
      expression += repeats.at(random() % repeats.size());
    }
  }
  const std::vector<Pattern> each(expressions.begin(), expressions.end());
  const PatternSet set(expressions);
  for (int i = 0; i < 300; ++i) {
    std::string text;
    for (uint64_t size = random() % 12; size > 0; --size) text += "aaaabbb.("[random() % 9];
    std::vector<uint32_t> found;
    set.find(text, found);
    for (uint32_t index = 0; index < each.size(); ++index)
      EXPECT_EQ(std::ranges::count(found, index) == 1, each[index].matches(text))
          << expressions[index] << " on " << text;
  }
}

TEST(Patterns, WhatPosixLeavesUndefinedIsRefused) {
  for (const char* expression :
       {"foo|", "|foo", "a||b", "(|a)", "(a|)", R"(\t)", R"(\x41)", R"((a)\1)", R"(a\)", "^*", "[a",
        "[[.space.]]", "[[:^alpha:]]", "(a"}) {
    EXPECT_THROW(Pattern{expression}, UsageError) << expression;
  }
}

TEST(Patterns, AnExactPatternGivesItsTextBack) {
  const std::string text = R"(a.b$(c)[\]*)";
  EXPECT_EQ(exact_text_of(exact_pattern(text)), text);
  EXPECT_TRUE(Pattern(exact_pattern(text)).matches(text));
  for (const char* expression : {"a$", "^a", R"(^a\$)", "^a.$", "^a$|^b$"})
    EXPECT_EQ(exact_text_of(expression), std::nullopt) << expression;
}

}  // namespace
}  // namespace profmill::test
