#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "profmill/job.h"
#include "profmill/warning.h"
#include "util/pattern.h"

namespace profmill {

/// Decides which top-level functions `--function` and `--no-function` keep. Thread-safe.
class NameFilter {
 public:
  /// A function's name or context. In a merge of named and hashed inputs it may have both.
  struct Spellings {
    std::optional<std::string> named;
    /// With each name as its MD5 hash in decimal.
    std::optional<std::string> hashed;
  };

  struct Choice {
    /// For each function, not 0 if it goes.
    std::vector<uint8_t> dropped;
    /// See `Ledger::matched_filters`.
    std::set<uint32_t> matched;
  };

  /// It is empty if the patterns are to redact. Throws UsageError for one that is not valid.
  explicit NameFilter(const Passes& passes);

  bool empty() const { return expressions_.empty(); }

  /// A name as the patterns are to see it: readable, if that was asked for.
  std::string spell(std::string_view name) const;

  /// Throws UsageError for a hashed function, unless every pattern is a plain name, which is all
  /// that a hash can match.
  Choice choose(size_t functions, const std::function<Spellings(size_t)>& spellings_of) const;

  /// One warning for each of the other patterns.
  Warnings unmatched_warnings(const std::set<uint32_t>& matched, bool may_quote = true) const;

 private:
  const PatternSet& hash_patterns() const;
  bool keeps(const std::vector<uint32_t>& matches) const;

  /// Those that keep come first.
  std::vector<std::string> expressions_;
  size_t keeping_ = 0;
  bool demangle_;
  PatternSet patterns_;
  mutable std::mutex mutex_;
  mutable std::optional<PatternSet> hash_patterns_;
};

}  // namespace profmill
