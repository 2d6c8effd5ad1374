#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profmill/job.h"
#include "profmill/warning.h"
#include "util/pattern.h"

namespace profmill {

/// Decides by name what `--function` and `--no-function` keep. Thread-safe.
class NameFilter {
 public:
  /// Throws UsageError for a pattern that is not valid.
  explicit NameFilter(const Passes& passes);

  bool empty() const { return rules_.empty(); }

  /// A name as the patterns are to see it: readable, if that was asked for.
  std::string spell(std::string_view name) const;

  /// With `hashed`, the names in `spelling` are MD5 hashes in decimal.
  bool keeps(std::string_view spelling, bool hashed) const;
  bool excludes(std::string_view spelling, bool hashed) const;

  /// Throws UsageError unless every pattern is a plain name, which is all that a hash can match.
  void require_plain_names() const;

  /// One warning for each pattern that has matched nothing so far.
  Warnings unmatched_warnings() const;

 private:
  struct Rule {
    Rule(const std::string& source, bool is_exclusion);
    bool matches(std::string_view spelling, bool hashed) const;

    Pattern pattern;
    /// The same for hashes, if the pattern is a plain name.
    std::optional<Pattern> hash_pattern;
    bool drops;
    mutable std::atomic<bool> has_matched = false;
  };

  /// Tries every rule of that kind, so that each learns whether it matches anything.
  bool any_matches(bool drops, std::string_view spelling, bool hashed) const;

  std::deque<Rule> rules_;
  bool restricted_ = false;
  bool demangle_;
};

}  // namespace profmill
