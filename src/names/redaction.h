// Decides which names must be in nothing that a job leaves behind.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "names/name_uses.h"
#include "profmill/job.h"
#include "profmill/ledger.h"
#include "util/pattern.h"

namespace profmill {

struct RedactionRule {
  std::string pattern;
  PatternLabel label;
  /// If any rule allows, then each name that none of those matches is redacted.
  bool allows = false;
};

/// One rule for each use of an option, and for each line of the lists. Throws UsageError for a
/// pattern that is empty or not valid, and Error for a list that is empty or cannot be read.
std::vector<RedactionRule> rules_from(std::string_view option,
                                      std::span<const std::string> patterns,
                                      std::span<const std::string> lists = {});

/// The rules of a job, without those of its lists if `reads_lists` is false.
std::vector<RedactionRule> rules_from(const Passes& passes, bool reads_lists);

/// "--redact pattern 2", or "the pattern on line 7 of names.txt".
std::string describe(const PatternLabel& label);

/// Thread-safe. No message shows a pattern, since that would give away the name.
class Redaction {
 public:
  struct Verdict {
    bool is_redacted = false;
    /// The rules that match, by rising index.
    std::vector<uint32_t> rules;
  };

  /// With `demangle`, the rules that allow see readable names. The others see both spellings.
  Redaction(std::vector<RedactionRule> rules, bool demangle);

  bool is_active() const { return !rules_.empty(); }
  const std::vector<RedactionRule>& rules() const { return rules_; }

  Verdict judge(std::string_view name) const;

  /// For a hash, that is possible only if `can_judge_hashes`.
  Verdict judge(NameId name, const NameTable& names) const;

  /// For a text that is no name, such as a whole context or a path: the rules that redact and that
  /// match it as it stands.
  std::vector<uint32_t> rules_against(std::string_view text) const;

  /// A hash can be compared only with that of a whole name, so every pattern must spell one.
  bool can_judge_hashes() const { return hash_obstacle_.empty(); }

  /// Why it cannot, and what would work.
  const std::string& hash_obstacle() const { return hash_obstacle_; }

  /// Throws Error if one of the names is redacted, or may be.
  void require_absent(std::span<const NameUse> uses, const NameTable& names) const;

  /// The message without what it quotes from a file, if anything is to be redacted.
  std::string discreet(std::string_view message) const;

  /// One warning for each option and list that has patterns without matches.
  Warnings unmatched_warnings(const std::map<uint32_t, uint64_t>& matches) const;

 private:
  Verdict verdict_of(std::vector<uint32_t> rules) const;
  void add_hashes_of(uint32_t rule);

  std::vector<RedactionRule> rules_;
  bool has_allow_list_ = false;
  bool demangle_;
  PatternSet patterns_;
  std::multimap<uint64_t, uint32_t> rules_by_hash_;
  std::string hash_obstacle_;
  /// 64-bit hashes of names that no rule matches. The outputs of a batch share most of their names,
  /// and the check before writing meets them all again. A collision in the table only costs time.
  mutable std::vector<std::atomic<uint64_t>> unmatched_;
};

}  // namespace profmill
