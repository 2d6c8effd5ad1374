// POSIX extended regular expressions over bytes, found anywhere in a text. One that starts with `?`
// is taken literally, because that is how Microsoft's mangled names start.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace profmill {

/// Thread-safe.
class Pattern {
 public:
  /// Throws UsageError if `expression` is not valid.
  explicit Pattern(const std::string& expression);
  /// An error calls it by this name, and does not quote it.
  Pattern(const std::string& expression, std::string_view name);

  bool matches(std::string_view text) const;

  /// What the first group matched or, without groups, the whole match.
  std::optional<std::string> capture(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

/// Many patterns, all tried in one pass over a text. Thread-safe.
class PatternSet {
 public:
  PatternSet() = default;

  /// Throws UsageError if one is not valid.
  explicit PatternSet(std::span<const std::string> expressions);

  /// Appends the index of each pattern that matches, in no order.
  void find(std::string_view text, std::vector<uint32_t>& indexes) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// Throws UsageError if the pattern is not valid. The message calls it `name`, and shows no other
/// part of it.
void check_pattern(std::string_view expression, std::string_view name);

/// A pattern that matches all of `text` and nothing else.
std::string exact_pattern(std::string_view text);

/// The reverse: the text that a pattern of the form `^text$` spells.
std::optional<std::string> exact_text_of(std::string_view expression);

}  // namespace profmill
