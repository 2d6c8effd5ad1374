#include "gcda/outline.h"

#include <cstring>
#include <span>

#include <fmt/format.h>

#include "util/strings.h"

namespace profmill::gcda {
namespace {

using Sizes = std::span<const uint32_t>;

Sizes take_sizes(Sizes& rest, const FunctionHead& function) {
  const Sizes own = rest.first(static_cast<size_t>(std::popcount(function.kinds)));
  rest = rest.subspan(own.size());
  return own;
}

bool has_equal_heads(const Outline& a, const Outline& b) {
  return a.functions.empty() || std::memcmp(a.functions.data(), b.functions.data(),
                                            std::span(a.functions).size_bytes()) == 0;
}

std::optional<std::string> difference_of(const FunctionHead& ours, Sizes our_sizes,
                                         const FunctionHead& theirs, Sizes their_sizes) {
  for (const auto& [field, name] : {std::pair(&FunctionHead::ident, "ident"),
                                    {&FunctionHead::line_checksum, "line checksum"},
                                    {&FunctionHead::flow_checksum, "flow checksum"}}) {
    if (ours.*field != theirs.*field)
      return fmt::format("the {} {:#010x}, not {:#010x}", name, theirs.*field, ours.*field);
  }
  if (ours.kinds != theirs.kinds) return "other kinds of counter";
  size_t i = 0;
  for (uint32_t kinds = ours.kinds; kinds != 0; kinds &= kinds - 1, ++i) {
    const auto kind = static_cast<CounterKind>(std::countr_zero(kinds));
    if (our_sizes[i] == their_sizes[i]) continue;
    return fmt::format("{} of the kind {}, not {}",
                       count_of(their_sizes[i], has_sites(kind) ? "site" : "counter"),
                       name_of(kind), our_sizes[i]);
  }
  return std::nullopt;
}

std::optional<std::string> difference_in_functions(const Outline& ours, const Outline& theirs) {
  if (ours.functions.size() != theirs.functions.size()) {
    return fmt::format("it has {}, not {}", count_of(theirs.functions.size(), "function"),
                       with_commas(ours.functions.size()));
  }
  if (has_equal_heads(ours, theirs) && ours.sizes == theirs.sizes) return std::nullopt;
  Sizes our_rest = ours.sizes;
  Sizes their_rest = theirs.sizes;
  for (size_t i = 0; i < ours.functions.size(); ++i) {
    const FunctionHead& our_head = ours.functions[i];
    const FunctionHead& their_head = theirs.functions[i];
    const Sizes our_sizes = take_sizes(our_rest, our_head);
    const Sizes their_sizes = take_sizes(their_rest, their_head);
    if (our_head.is_placeholder() || their_head.is_placeholder()) continue;
    if (const auto difference = difference_of(our_head, our_sizes, their_head, their_sizes))
      return fmt::format("function {} has {}", i + 1, *difference);
  }
  return std::nullopt;
}

}  // namespace

std::string Version::text() const {
  if (is_lettered()) return fmt::format("{}.{:c}", major(), character(2));
  return quote(fmt::format("{:c}{:c}{:c}{:c}", character(0) & 0x7f, character(1) & 0x7f,
                           character(2) & 0x7f, character(3) & 0x7f));
}

CounterKind Version::last_kind() const {
  if (major() >= 15) return CounterKind::paths;
  return major() == 14 ? CounterKind::conditions : CounterKind::time_profiler;
}

std::optional<std::string> first_difference(const Outline& ours, const Outline& theirs) {
  if (ours.is_from_clang != theirs.is_from_clang)
    return theirs.is_from_clang ? "it is from Clang, not GCC" : "it is from GCC, not Clang";
  if (ours.version.word != theirs.version.word)
    return fmt::format("it has the version {}, not {}", theirs.version.text(), ours.version.text());
  if (auto difference = difference_in_functions(ours, theirs)) return difference;
  if (ours.checksum == theirs.checksum) return std::nullopt;
  return fmt::format("it has the checksum {:#010x}, not {:#010x}", theirs.checksum, ours.checksum);
}

void complete(Outline& ours, const Outline& theirs) {
  ours.had_other_stamps |= theirs.had_other_stamps || ours.stamp != theirs.stamp;
  if (std::ranges::none_of(ours.functions, &FunctionHead::is_placeholder)) return;
  std::vector<uint32_t> sizes;
  Sizes our_rest = ours.sizes;
  Sizes their_rest = theirs.sizes;
  for (size_t i = 0; i < ours.functions.size(); ++i) {
    Sizes own = take_sizes(our_rest, ours.functions[i]);
    const Sizes their_sizes = take_sizes(their_rest, theirs.functions[i]);
    if (ours.functions[i].is_placeholder()) {
      ours.functions[i] = theirs.functions[i];
      own = their_sizes;
    }
    sizes.insert(sizes.end(), own.begin(), own.end());
  }
  ours.sizes = std::move(sizes);
}

}  // namespace profmill::gcda
