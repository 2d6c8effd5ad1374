#include "names/redaction.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <xxhash.h>

#include "io/file.h"
#include "names/demangle.h"
#include "names/stand_ins.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Instrumentation calls a local function `file.c;name`, and before LLVM 18 `file.c:name`. Returns
/// the position of that separator.
size_t file_separator_in(std::string_view name) {
  if (!may_have_file_prefix(name)) return npos;
  if (const size_t semicolon = name.rfind(';'); semicolon != npos) return semicolon;
  const size_t colon = name.rfind(':');
  return colon != npos && name.find('.') < colon && name[colon - 1] != ':' ? colon : npos;
}

/// "2", "2 and 5", or the first few "and 1,990 more".
std::string numbers_text(std::span<const uint64_t> numbers) {
  constexpr size_t most = 10;
  if (numbers.size() == 1) return fmt::to_string(numbers.front());
  if (numbers.size() > most) {
    return fmt::format("{} and {} more", fmt::join(numbers.first(most), ", "),
                       with_commas(numbers.size() - most));
  }
  return fmt::format("{} and {}", fmt::join(numbers.first(numbers.size() - 1), ", "),
                     numbers.back());
}

std::string describe(const PatternLabel& first, std::span<const uint64_t> numbers) {
  const char* const plural = numbers.size() == 1 ? "" : "s";
  if (!first.is_in_list)
    return fmt::format("{} pattern{} {}", first.origin, plural, numbers_text(numbers));
  return fmt::format("the pattern{0} on line{0} {1} of {2}", plural, numbers_text(numbers),
                     first.origin);
}

void add_rule(RedactionRule rule, std::vector<RedactionRule>& rules) {
  // Taking it as "off" would let an unset variable publish everything.
  if (rule.pattern.empty()) fail<UsageError>("{} is empty", describe(rule.label));
  check_pattern(rule.pattern, describe(rule.label));
  rules.push_back(std::move(rule));
}

}  // namespace

std::string describe(const PatternLabel& label) {
  return describe(label, {&label.number, 1});
}

std::vector<RedactionRule> rules_from(std::string_view option,
                                      std::span<const std::string> patterns,
                                      std::span<const std::string> lists) {
  std::vector<RedactionRule> rules;
  for (const std::string& pattern : patterns)
    add_rule({pattern, {std::string(option), rules.size() + 1}}, rules);
  for (const std::string& list : lists) {
    const std::vector<io::ListLine> lines = io::read_list(list);
    if (lines.empty()) fail("{}: the list has no pattern", list);
    for (const auto& [number, pattern] : lines) add_rule({pattern, {list, number, true}}, rules);
  }
  return rules;
}

std::vector<RedactionRule> rules_from(const Passes& passes, bool reads_lists) {
  std::vector<RedactionRule> rules = rules_from(
      "--redact", passes.redact_patterns,
      std::span(passes.redact_lists).first(reads_lists ? passes.redact_lists.size() : 0));
  if (!passes.drop_everywhere) return rules;
  for (const bool allows : {false, true}) {
    const std::vector<std::string>& patterns = allows ? passes.keep_patterns : passes.drop_patterns;
    for (size_t i = 0; i < patterns.size(); ++i) {
      // For these two options an empty pattern is off, as in llvm-profdata.
      if (!patterns[i].empty())
        add_rule({patterns[i], {allows ? "--function" : "--no-function", i + 1}, allows}, rules);
    }
  }
  return rules;
}

Redaction::Redaction(std::vector<RedactionRule> rules, bool demangle)
    : rules_(std::move(rules)), demangle_(demangle), unmatched_(rules_.empty() ? 0 : 1 << 20) {
  std::vector<std::string> expressions;
  for (uint32_t rule = 0; rule < rules_.size(); ++rule) {
    expressions.push_back(rules_[rule].pattern);
    has_allow_list_ |= rules_[rule].allows;
    if (can_judge_hashes()) add_hashes_of(rule);
  }
  patterns_ = PatternSet(expressions);
}

void Redaction::add_hashes_of(uint32_t rule) {
  const std::optional<std::string> name = exact_text_of(rules_[rule].pattern);
  // These occur in readable names, and what was hashed is the mangled one.
  if (!name || name->find_first_of("(< ") != npos || name->find("::") != npos) {
    hash_obstacle_ = fmt::format(
        "{} cannot be applied to MD5 hashes; only a whole mangled name can, written as ^name$ with "
        "a backslash before each dot",
        describe(rules_[rule].label));
    return;
  }
  rules_by_hash_.emplace(md5_of(*name), rule);
  if (const std::optional<uint64_t> hash = parse_number(*name)) rules_by_hash_.emplace(*hash, rule);
}

Redaction::Verdict Redaction::verdict_of(std::vector<uint32_t> rules) const {
  std::ranges::sort(rules);
  rules.erase(std::ranges::unique(rules).begin(), rules.end());
  const bool is_redacted =
      rules.empty()
          ? has_allow_list_
          : std::ranges::any_of(rules, [&](uint32_t rule) { return !rules_[rule].allows; });
  return {is_redacted, std::move(rules)};
}

std::vector<uint32_t> Redaction::rules_against(std::string_view text) const {
  std::vector<uint32_t> rules;
  patterns_.find(text, rules);
  std::erase_if(rules, [&](uint32_t rule) { return rules_[rule].allows; });
  return rules;
}

Redaction::Verdict Redaction::judge(std::string_view name) const {
  if (is_stand_in(name)) return {true, rules_in_stand_in(name)};
  const uint64_t hash = XXH3_64bits(name.data(), name.size());
  std::atomic<uint64_t>& remembered = unmatched_[hash % unmatched_.size()];
  if (hash != 0 && remembered.load(std::memory_order_relaxed) == hash) return verdict_of({});

  // A name is allowed only by the spelling that was asked for: `int` is in many readable names.
  const std::string readable = demangle(name);
  const std::string_view asked_for = demangle_ ? readable : name;
  std::vector<uint32_t> rules;
  patterns_.find(asked_for, rules);
  const auto also_try = [&](std::string_view spelling) {
    std::ranges::copy(rules_against(spelling), std::back_inserter(rules));
  };
  if (readable != name) also_try(demangle_ ? name : readable);
  if (const size_t separator = file_separator_in(name); separator != npos) {
    also_try(name.substr(0, separator));
    also_try(name.substr(separator + 1));
    if (readable != name) also_try(demangle(name.substr(separator + 1)));
  }
  if (rules.empty()) remembered.store(hash, std::memory_order_relaxed);
  return verdict_of(std::move(rules));
}

Redaction::Verdict Redaction::judge(NameId name, const NameTable& names) const {
  if (!names.is_hash(name)) return judge(names.text(name));
  if (!can_judge_hashes()) throw Error(hash_obstacle_);
  std::vector<uint32_t> rules;
  for (auto [match, end] = rules_by_hash_.equal_range(names.md5(name)); match != end; ++match)
    rules.push_back(match->second);
  return verdict_of(std::move(rules));
}

void Redaction::require_absent(std::span<const NameUse> uses, const NameTable& names) const {
  for_each_index(uses.size(), 256, [&](size_t i) {
    const auto [is_redacted, rules] = judge(uses[i].name, names);
    if (!is_redacted) return;
    fail("the result still has a name that {} (in: {})",
         rules.empty() ? "no pattern allows" : describe(rules_[rules.front()].label) + " matches",
         uses[i].places_text());
  });
}

std::string Redaction::discreet(std::string_view message) const {
  return is_active() ? without_quotation(message) : std::string(message);
}

Warnings Redaction::unmatched_warnings(const std::map<uint32_t, uint64_t>& matches) const {
  Warnings warnings;
  std::vector<uint64_t> numbers;
  for (uint32_t rule = 0; rule < rules_.size(); ++rule) {
    const PatternLabel& label = rules_[rule].label;
    if (!matches.contains(rule)) numbers.push_back(label.number);
    const bool ends_origin =
        rule + 1 == rules_.size() || rules_[rule + 1].label.origin != label.origin;
    if (!ends_origin || numbers.empty()) continue;
    warnings.push_back(
        {Warning::Kind::matched_nothing, {}, describe(label, numbers) + " matched nothing"});
    numbers.clear();
  }
  return warnings;
}

}  // namespace profmill
