#include "names/renamed.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "io/file.h"
#include "names/demangle.h"
#include "names/stand_ins.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

std::string without_numbered_suffixes(std::string_view name) {
  std::string text(name);
  for (const std::string_view suffix : {".llvm.", ".__uniq."}) {
    for (size_t at = text.find(suffix, 1); at != npos; at = text.find(suffix, at)) {
      // rustc once wrote these numbers in hexadecimal.
      const size_t end =
          std::min(text.find_first_not_of("0123456789ABCDEF", at + suffix.size()), text.size());
      if (end > at + suffix.size() && (end == text.size() || text[end] == '.')) {
        text.erase(at, end - at);
      } else {
        ++at;
      }
    }
  }
  return text;
}

/// The older Rust mangling ends in `17h`, sixteen hexadecimal digits and `E`.
std::optional<std::string> without_legacy_hash(std::string_view name) {
  constexpr size_t hash_size = 19;
  const size_t at = name.rfind("17h");
  if (!name.starts_with("_ZN") || at == npos ||
      name.find_first_not_of("0123456789abcdef", at + 3) != at + hash_size ||
      name[at + hash_size] != 'E') {
    return std::nullopt;
  }
  return std::string(name).replace(at, hash_size, "17h");
}

/// A name in Rust's newer mangling may end with the crate that instantiated it, as in
/// `Cs4vFX9CKMywW_5tokio`. Demanglers leave that out, but each crate's copy is a symbol of its own.
std::string_view instantiating_crate(std::string_view name) {
  for (size_t at = name.rfind("Cs"); at != npos && at > 0; at = name.rfind("Cs", at - 1)) {
    std::string_view crate = name.substr(at);
    take_until(crate, "_");
    const std::string_view length = crate.substr(0, crate.find_first_not_of(digits));
    if (parse_number(length) == crate.size() - length.size()) return crate;
  }
  return {};
}

/// Back references shift with the length of each hash, so only the readable form is stable.
std::optional<std::string> without_crate_hashes(std::string_view name) {
  const std::string_view mangled = name.substr(0, name.find('.'));
  const std::optional<std::string> readable = demangle_rust(mangled);
  if (!readable) return std::nullopt;
  return fmt::format("_R {} {}{}", *readable, instantiating_crate(mangled),
                     name.substr(mangled.size()));
}

/// The size of the token at the start of an Itanium name, where it holds digits that are no length:
/// `S1_`, `T0_`, `A16_`, `Li42`, `C2`. Otherwise 1.
size_t opaque_token_size(std::string_view rest) {
  const auto up_to_underscore = [&](size_t from, std::string_view allowed) {
    const size_t end = rest.find_first_not_of(allowed, from);
    return end != npos && rest[end] == '_' ? end + 1 : 1;
  };
  if (rest.size() < 3) return 1;
  switch (rest[0]) {
    case 'S':
      return up_to_underscore(1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    case 'T':
      return up_to_underscore(1, "0123456789hnvL");
    case 'A':
      return up_to_underscore(1, digits);
    case 'U':
      return rest[1] == 't' ? up_to_underscore(2, digits) : 1;
    case 'f':
      return rest[1] == 'p' ? up_to_underscore(2, digits) : 1;
    case 'C':
    case 'D':
      return is_digit(rest[1]) ? 2 : 1;
    case 'L':
      return rest[1] >= 'a' && rest[1] <= 'z' ? std::min(rest.find('E'), rest.size()) : 1;
    default:
      return 1;
  }
}

/// A tag is `B`, a length and that many letters. A demangler would be surer, but libiberty rejects
/// much of today's libc++, and prints different constructors alike.
std::string without_abi_tags(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const size_t start = rest[0] == 'B' ? 1 : 0;
    const std::string_view length =
        rest.substr(start, rest.find_first_not_of(digits, start) - start);
    const size_t letters = parse_number<uint32_t>(length).value_or(0);
    const std::string_view word = rest.substr(start + length.size(), letters);
    // After `E`, digits are often the number of a lambda or the value of an enumerator.
    const bool is_number =
        text.ends_with('E') && letters < 3 && (word.starts_with('E') || word.starts_with('_'));
    const bool is_word = letters > 0 && word.size() == letters && !is_number;
    const size_t size = is_word ? start + length.size() + letters : opaque_token_size(rest);
    if (!is_word || start == 0) text += rest.substr(0, size);
    rest.remove_prefix(size);
  }
  return text;
}

}  // namespace

std::string stable_name(std::string_view name) {
  const std::string_view file = file_prefix_of(name);
  const std::string symbol = without_numbered_suffixes(name.substr(file.size()));
  std::optional<std::string> stable = without_legacy_hash(symbol);
  if (!stable && symbol.starts_with("_Z")) stable = without_abi_tags(symbol);
  if (symbol.starts_with("_R")) stable = without_crate_hashes(symbol);
  return std::string(file) + stable.value_or(symbol);
}

Respellings match_renamed(const std::vector<NameId>& used, std::vector<NameId> latest,
                          const NameTable& names) {
  std::ranges::sort(latest);
  latest.erase(std::ranges::unique(latest).begin(), latest.end());
  const auto is_concealed = [&](NameId name) { return is_stand_in(names.text(name)); };
  const auto key_of =
      std::ranges::any_of(used, is_concealed) || std::ranges::any_of(latest, is_concealed)
          ? stable_digest
          : stable_name;
  std::vector<std::string> stable(latest.size());
  for_each_index(latest.size(), 64, [&](size_t i) { stable[i] = key_of(names.text(latest[i])); });
  // None where several have the same stable name.
  std::unordered_map<std::string_view, std::optional<NameId>> by_stable;
  for (size_t i = 0; i < latest.size(); ++i) {
    if (const auto [place, is_new] = by_stable.emplace(stable[i], latest[i]); !is_new)
      place->second.reset();
  }

  std::vector<const std::optional<NameId>*> matches(used.size());
  for_each_index(used.size(), 64, [&](size_t i) {
    if (std::ranges::binary_search(latest, used[i])) return;
    if (const auto match = by_stable.find(key_of(names.text(used[i]))); match != by_stable.end())
      matches[i] = &match->second;
  });
  Respellings result;
  for (size_t i = 0; i < used.size(); ++i) {
    if (matches[i] == nullptr) continue;
    if (const std::optional<NameId>& match = *matches[i]) {
      result.new_names.emplace(used[i], *match);
    } else {
      ++result.ambiguous;
    }
  }
  return result;
}

NameId Remapping::apply(NameId name, NameTable& names) const {
  const auto rule = rules.find(names.text(name));
  return rule == rules.end() || names.is_hash(name) ? name : names.intern(rule->second);
}

Remapping read_remapping(const std::string& path) {
  constexpr std::string_view blanks = " \t";
  Remapping remapping;
  for (const auto& [number, text] : io::read_list(path)) {
    const std::string_view line = text;
    const std::string_view old_name = line.substr(0, line.find_first_of(blanks));
    const std::string_view new_name = trim(line.substr(old_name.size()));
    if (new_name.empty() || new_name.find_first_of(blanks) != std::string_view::npos) {
      fail("{}: line {}: expected two names, OLD NEW, found {}", path, number, quote(line));
    }
    remapping.rules.emplace(old_name, new_name);
  }
  return remapping;
}

}  // namespace profmill
