#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profmill/job.h"
#include "util/pattern.h"

namespace profmill {

/// Decides by name what `--function` and `--no-function` keep. Thread-safe.
class NameFilter {
 public:
  /// Throws UsageError for a pattern that is not valid.
  explicit NameFilter(const Passes& passes);

  bool empty() const { return rules_.empty(); }

  /// A name as the filter sees it.
  struct Subject {
    std::string_view text;
    /// The text is an MD5 hash in decimal.
    bool is_hash = false;
  };

  bool keeps(Subject name) const;

  /// Throws UsageError unless every pattern is a plain name, which is all that a hash can match.
  void require_plain_names() const;

 private:
  struct Rule {
    Pattern pattern;
    bool drops = false;
    /// The name that the pattern spells, and its hash in decimal; empty if it is a real pattern.
    std::string plain_name;
    std::string plain_hash;

    bool matches(Subject name) const;
  };

  void add_rules(const std::vector<std::string>& patterns, bool drops);

  std::vector<Rule> rules_;
};

}  // namespace profmill
