#include "util/pattern.h"

#include <array>
#include <cctype>
#include <deque>
#include <map>
#include <mutex>

#include <re2/re2.h>
#include <re2/set.h>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

constexpr std::string_view operators = R"(\^$.*+?|()[]{})";
constexpr std::string_view repeats = "*+?{";

RE2::Options posix_options() {
  RE2::Options options(RE2::POSIX);
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_one_line(true);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  // A set has no slower engine to fall back on. It takes this memory only as it needs it.
  options.set_max_mem(int64_t{512} << 20);
  return options;
}

bool is_alphanumeric(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

char take_byte(std::string_view& text) {
  const char byte = text.front();
  text.remove_prefix(1);
  return byte;
}

/// Takes what follows a `[`, up to its `]`. Within those, POSIX has no escapes, and it has
/// `[.a.]` and `[=a=]` for the letter a. RE2 reads both otherwise.
std::string translate_brackets(std::string_view& rest) {
  std::string out = consume(rest, "^") ? "[^" : "[";
  const auto add_literal = [&](char c) {
    out += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
  };
  if (consume(rest, "]")) add_literal(']');
  while (!consume(rest, "]")) {
    if (rest.empty()) fail("missing ]");
    if (consume(rest, "[:")) {
      const std::string_view name = take_while(rest, is_alphanumeric);
      if (!consume(rest, ":]")) fail("invalid character class");
      out += fmt::format("[:{}:]", name);
    } else if (rest.starts_with("[.") || rest.starts_with("[=")) {
      if (rest.size() < 5 || rest[3] != rest[1] || rest[4] != ']')
        fail("a collating element must be a single character");
      add_literal(rest[2]);
      rest.remove_prefix(5);
    } else if (consume(rest, "-")) {
      out += '-';
    } else {
      add_literal(take_byte(rest));
    }
  }
  return out + "]";
}

/// The same pattern in RE2's syntax. Throws Error for what POSIX leaves undefined and RE2 would
/// give a meaning that nobody intends: `foo|` would match every name.
std::string translate(std::string_view rest) {
  if (rest.starts_with('?')) return RE2::QuoteMeta({rest.data(), rest.size()});
  std::string out;
  char last = 0;
  while (!rest.empty()) {
    const char c = take_byte(rest);
    if ((c == '|' && (out.empty() || last == '|' || last == '(' || rest.empty())) ||
        (c == ')' && last == '|'))
      fail("an alternative is empty");
    if (last == '^' && (c == '*' || c == '+' || c == '?')) fail("^ cannot be repeated");
    last = c;
    if (c == '[') {
      out += translate_brackets(rest);
    } else if (c == '\\') {
      if (rest.empty()) fail("it ends in a backslash");
      if (is_alphanumeric(rest.front())) fail("a backslash before a letter or digit means nothing");
      out += fmt::format("\\x{:02x}", static_cast<uint8_t>(take_byte(rest)));
    } else {
      out += c;
    }
  }
  return out;
}

/// Runs of three or more bytes that every match of a valid pattern contains.
std::vector<std::string> required_texts(std::string_view rest) {
  std::vector<std::string> texts(1);
  for (int depth = 0; !rest.empty();) {
    const bool is_escaped = consume(rest, "\\");
    const char c = take_byte(rest);
    if (is_escaped || operators.find(c) == std::string_view::npos) {
      if (depth == 0) texts.back() += c;
      continue;
    }
    if (c == '|' && depth == 0) return {};
    if (c == '[') translate_brackets(rest);
    if (c == '{') take_while(rest, [](char next) { return is_digit(next) || next == ','; });
    if (repeats.find(c) != std::string_view::npos && !texts.back().empty()) texts.back().pop_back();
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    texts.emplace_back();
  }
  std::erase_if(texts, [](const std::string& text) { return text.size() < 3; });
  return texts;
}

/// For each pattern that has a repeat, the text to look for in its place: of those that it
/// requires, the one that the fewest patterns share. Empty for the others.
///
/// An automaton for thousands of `.*Name` has them all in each of its states. With 2,000 such
/// patterns, a job took over 13 s where it takes 0.6 s with their texts.
std::vector<std::string> keywords_of(std::span<const std::string> expressions) {
  std::vector<std::vector<std::string>> required(expressions.size());
  std::map<std::string_view, size_t> uses;
  for (size_t i = 0; i < expressions.size(); ++i) {
    if (expressions[i].starts_with('?') ||
        expressions[i].find_first_of(repeats) == std::string::npos)
      continue;
    check_pattern(expressions[i], quote(expressions[i]));
    required[i] = required_texts(expressions[i]);
    for (const std::string& text : required[i]) ++uses[text];
  }
  std::vector<std::string> keywords(expressions.size());
  for (size_t i = 0; i < expressions.size(); ++i) {
    if (required[i].empty()) continue;
    keywords[i] = *std::ranges::min_element(required[i], {}, [&](const std::string& text) {
      return std::pair(uses[text], std::string::npos - text.size());
    });
  }
  return keywords;
}

std::string escaped(std::string_view text) {
  std::string expression;
  for (const char c : text) {
    if (operators.find(c) != std::string_view::npos) expression += '\\';
    expression += c;
  }
  return expression;
}

void add_to(RE2::Set& set, std::string_view expression, std::string_view name) try {
  // After a colon, RE2's message quotes the pattern.
  if (std::string error; set.Add(translate(expression), &error) < 0)
    fail("{}", error.substr(0, error.find(':')));
} catch (const Error& error) {
  fail<UsageError>("{} is not a POSIX extended regular expression: {}", name, error.what());
}

}  // namespace

void check_pattern(std::string_view expression, std::string_view name) {
  RE2::Set set(posix_options(), RE2::UNANCHORED);
  add_to(set, expression, name);
}

Pattern::Pattern(const std::string& expression)
    : Pattern(expression, "the pattern " + quote(expression)) {}

Pattern::Pattern(const std::string& expression, std::string_view name) {
  check_pattern(expression, name);
  compiled_ = std::make_shared<const RE2>(translate(expression), posix_options());
  if (!compiled_->ok()) fail<UsageError>("{} is too large", name);
}

bool Pattern::matches(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<std::string> Pattern::capture(std::string_view text) const {
  std::array<re2::StringPiece, 2> groups;
  const int wanted = compiled_->NumberOfCapturingGroups() > 0 ? 2 : 1;
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(),
                        wanted)) {
    return std::nullopt;
  }
  const re2::StringPiece& group = groups[static_cast<size_t>(wanted - 1)];
  return std::string(group.begin(), group.end());
}

struct PatternSet::Compiled {
  struct Member {
    /// Among all patterns.
    uint32_t index = 0;
    /// Not empty if `others` has only a keyword of the pattern. It is compiled once that is found.
    std::string expression;
    mutable std::once_flag once;
    mutable std::unique_ptr<const Pattern> pattern;

    bool confirms(std::string_view text) const {
      if (expression.empty()) return true;
      // An error must not quote it, since it may be a pattern of redaction.
      std::call_once(once,
                     [&] { pattern = std::make_unique<const Pattern>(expression, "a pattern"); });
      return pattern->matches(text);
    }
  };

  /// Long lists are mostly whole names, which need no automaton.
  std::multimap<std::string, uint32_t, std::less<>> exact_texts;
  RE2::Set others{posix_options(), RE2::UNANCHORED};
  /// One for each pattern in `others`.
  std::deque<Member> members;
};

PatternSet::PatternSet(std::span<const std::string> expressions) {
  if (expressions.empty()) return;
  const auto compiled = std::make_shared<Compiled>();
  const std::vector<std::string> keywords = keywords_of(expressions);
  for (uint32_t index = 0; index < expressions.size(); ++index) {
    const std::string& expression = expressions[index];
    if (std::optional<std::string> text = exact_text_of(expression)) {
      compiled->exact_texts.emplace(*std::move(text), index);
      continue;
    }
    Compiled::Member& member = compiled->members.emplace_back();
    member.index = index;
    if (!keywords[index].empty()) member.expression = expression;
    add_to(compiled->others, member.expression.empty() ? expression : escaped(keywords[index]),
           quote(expression));
  }
  if (!compiled->members.empty() && !compiled->others.Compile())
    fail<UsageError>("the patterns are too large");
  compiled_ = compiled;
}

void PatternSet::find(std::string_view text, std::vector<uint32_t>& indexes) const {
  if (!compiled_) return;
  for (auto [exact, end] = compiled_->exact_texts.equal_range(text); exact != end; ++exact)
    indexes.push_back(exact->second);
  if (compiled_->members.empty()) return;
  const auto match = [&](std::vector<int>* which) {
    RE2::Set::ErrorInfo error{};
    const bool found = compiled_->others.Match({text.data(), text.size()}, which, &error);
    if (error.kind != RE2::Set::kNoError) fail("the patterns are too complex to be matched");
    return found;
  };
  // Asking which patterns match allocates in proportion to their number, and most texts match none.
  std::vector<int> which;
  if (!match(nullptr) || !match(&which)) return;
  for (const int found : which) {
    const Compiled::Member& member = compiled_->members[static_cast<size_t>(found)];
    if (member.confirms(text)) indexes.push_back(member.index);
  }
}

std::string exact_pattern(std::string_view text) {
  return fmt::format("^{}$", escaped(text));
}

std::optional<std::string> exact_text_of(std::string_view expression) {
  if (!consume(expression, "^")) return std::nullopt;
  std::string text;
  while (expression.size() > 1) {
    const bool is_escaped = consume(expression, "\\");
    const char c = take_byte(expression);
    if (is_escaped ? is_alphanumeric(c) : operators.find(c) != std::string_view::npos)
      return std::nullopt;
    text += c;
  }
  return expression == "$" ? std::optional(text) : std::nullopt;
}

}  // namespace profmill
