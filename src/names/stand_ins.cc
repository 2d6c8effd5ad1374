#include "names/stand_ins.h"

#include <fmt/ranges.h>

#include "names/renamed.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {
namespace {

/// It differs from the name's own MD5 hash, which other profiles and compilers know it by.
std::string name_digest(uint64_t md5) {
  return fmt::format("{:016x}", md5_of(fmt::format("name {}", md5)));
}

std::string make_stand_in(uint64_t md5, std::string_view stable, std::span<const uint32_t> rules) {
  return fmt::format("{}{} {} {}{}", stand_in_start, name_digest(md5), stable,
                     fmt::join(rules, " "), '\0');
}

/// What follows the first `fields` fields.
std::string_view after_fields(std::string_view stand_in, size_t fields) {
  stand_in.remove_prefix(stand_in_start.size());
  for (; fields > 0; --fields) take_until(stand_in, " ");
  return stand_in.substr(0, stand_in.find('\0'));
}

std::string_view field_of(std::string_view stand_in, size_t field) {
  std::string_view rest = after_fields(stand_in, field);
  return take_until(rest, " ");
}

bool names_a_function(const NameUse& use) {
  return std::ranges::any_of(std::array{NamePlace::function, NamePlace::context, NamePlace::inlinee,
                                        NamePlace::call_target},
                             [&](NamePlace place) { return use.is_in(place); });
}

Redaction::Verdict judge_spellings(const Redaction& redaction, const NameUse& use,
                                   std::string_view name, const StandIns::Options& options) {
  Redaction::Verdict verdict = redaction.judge(name);
  if (verdict.is_redacted || !options.spelling_in_output || !names_a_function(use)) return verdict;
  Redaction::Verdict in_output = redaction.judge(options.spelling_in_output(name));
  return in_output.is_redacted ? in_output : verdict;
}

}  // namespace

std::vector<uint32_t> rules_in_stand_in(std::string_view stand_in) {
  std::vector<uint32_t> rules;
  for (std::string_view rest = after_fields(stand_in, 2); !rest.empty();) {
    if (const auto rule = parse_number<uint32_t>(take_until(rest, " "))) rules.push_back(*rule);
  }
  return rules;
}

std::string stable_digest(std::string_view name) {
  if (is_stand_in(name)) return std::string(field_of(name, 1));
  return fmt::format("{:016x}", md5_of("stable " + stable_name(name)));
}

std::string stand_in_for(std::string_view name, std::span<const uint32_t> rules,
                         bool may_be_renamed) {
  if (is_stand_in(name)) return std::string(name);
  return make_stand_in(md5_of(name), may_be_renamed ? stable_digest(name) : "", rules);
}

StandIns::StandIns(const Redaction& redaction, std::span<const NameUse> uses, NameTable& names,
                   const Options& options)
    : by_name_(names.size()) {
  std::vector<std::vector<uint32_t>> rules(uses.size());
  for_each_index(uses.size(), 256, [&](size_t i) {
    if (names.is_hash(uses[i].name)) return;
    const std::string_view name = names.text(uses[i].name);
    Redaction::Verdict verdict = judge_spellings(redaction, uses[i], name, options);
    if (verdict.is_redacted) {
      by_name_[index_of(uses[i].name)] =
          names.intern(stand_in_for(name, verdict.rules, options.may_be_renamed));
    }
    rules[i] = std::move(verdict.rules);
  });

  std::unordered_map<std::string_view, NameId> by_digest;
  for (const NameId stand_in : by_name_) {
    if (stand_in != NameId::empty) by_digest.emplace(field_of(names.text(stand_in), 0), stand_in);
  }
  for_each_index(uses.size(), 256, [&](size_t i) {
    const NameId hash = uses[i].name;
    if (!names.is_hash(hash)) return;
    NameId& stand_in = by_name_[index_of(hash)];
    if (const auto named = by_digest.find(name_digest(names.md5(hash))); named != by_digest.end()) {
      stand_in = named->second;
    } else if (redaction.can_judge_hashes()) {
      Redaction::Verdict verdict = redaction.judge(hash, names);
      if (verdict.is_redacted)
        stand_in = names.intern(make_stand_in(names.md5(hash), "", verdict.rules));
      rules[i] = std::move(verdict.rules);
    }
  });

  for (size_t i = 0; i < uses.size(); ++i) note(uses[i].name, rules[i], names);
  figures_.names = originals_.size();
}

/// A name, its hash and its stand-in may all be in one profile, and count as one.
void StandIns::note(NameId name, std::span<const uint32_t> rules, const NameTable& names) {
  const NameId stand_in = by_name_[index_of(name)];
  if (stand_in == NameId::empty) {
    for (const uint32_t rule : rules) ++figures_.matches[rule];
    return;
  }
  const auto [original, is_new] = originals_.emplace(names.text(stand_in), names.text(name));
  if (!is_new) {
    if (!names.is_hash(name) && name != stand_in) original->second = names.text(name);
    return;
  }
  for (const uint32_t rule : rules_in_stand_in(names.text(stand_in))) ++figures_.matches[rule];
}

void StandIns::learn_names_from(const StandIns& earlier) {
  for (const auto& [stand_in, name] : earlier.originals_) {
    if (!is_stand_in(name)) originals_[stand_in] = name;
  }
}

std::optional<std::string> StandIns::reveal(std::string_view text) const {
  std::string revealed;
  for (size_t start = 0; (start = text.find(stand_in_start)) != std::string_view::npos;) {
    const std::string_view stand_in = text.substr(start, text.find('\0', start + 1) + 1 - start);
    const auto original = originals_.find(stand_in);
    if (original == originals_.end() || is_stand_in(original->second)) return std::nullopt;
    revealed.append(text.substr(0, start)).append(original->second);
    text.remove_prefix(start + stand_in.size());
  }
  return revealed.append(text);
}

}  // namespace profmill
