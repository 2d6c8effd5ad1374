#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace profmill {

/// A POSIX extended regular expression over bytes, found anywhere in a text. Thread-safe.
class Pattern {
 public:
  /// Throws UsageError if `source` is not valid. One that starts with `?` is taken literally,
  /// because that is how Microsoft's mangled names start.
  explicit Pattern(std::string source);

  const std::string& source() const { return source_; }
  bool matches(std::string_view text) const;

  /// What the first group matched or, without groups, the whole match.
  std::optional<std::string> capture(std::string_view text) const;

 private:
  std::string source_;
  std::shared_ptr<const re2::RE2> compiled_;
};

/// A pattern that matches all of `text` and nothing else.
std::string exact_pattern(std::string_view text);

}  // namespace profmill
