// All of a .gcda file but its counts. It is what tells one build from another.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profmill::gcda {

/// The values are those in the file.
enum class CounterKind : uint8_t {
  arcs,
  interval,
  pow2,
  topn,
  indirect_call,
  average,
  ior,
  time_profiler,
  conditions,
  paths,
};

constexpr std::string_view name_of(CounterKind kind) {
  return std::array{"arcs",    "interval", "pow2",          "topn",       "indirect_call",
                    "average", "ior",      "time_profiler", "conditions", "paths"}
      .at(static_cast<size_t>(kind));
}

constexpr bool has_sites(CounterKind kind) {
  return kind == CounterKind::topn || kind == CounterKind::indirect_call;
}

/// The word that says which release wrote a file, such as `B22*` for GCC 12.2.
struct Version {
  uint32_t word = 0;

  /// Whether it starts with a letter, as it has since GCC 7.
  bool is_lettered() const { return character(0) >= 'A' && character(0) <= 'Z'; }
  int major() const { return 10 * (character(0) - 'A') + character(1) - '0'; }
  /// "12.2", or else the four characters.
  std::string text() const;

  bool has_checksum() const { return major() >= 12; }
  /// How many bytes one unit of a record's length stands for.
  uint32_t length_unit() const { return major() >= 12 ? 1 : 4; }
  /// Whether a negative length stands for so many zeros.
  bool shortens_zeros() const { return major() >= 11; }
  /// Whether a site says how many values it has. Before, it always had all its slots.
  bool has_site_sizes() const { return major() >= 11; }
  size_t values_per_site() const {
    if (has_site_sizes()) return 32;
    return major() == 10 ? 4 : 1;
  }
  CounterKind last_kind() const;

 private:
  int character(int place) const { return static_cast<uint8_t>(word >> (24 - 8 * place)); }
};

struct FunctionHead {
  uint32_t ident = 0;
  uint32_t line_checksum = 0;
  uint32_t flow_checksum = 0;
  /// A bit for each kind of counter. There are none if the program did not hold the function.
  uint32_t kinds = 0;

  bool is_placeholder() const { return kinds == 0; }
};

struct Outline {
  Version version;
  uint32_t checksum = 0;
  std::vector<FunctionHead> functions;
  /// For each function and each of its kinds, the number of counters or sites.
  std::vector<uint32_t> sizes;
  /// Clang puts the summary last, writes zeros out, and ends the file with two zero words.
  bool is_from_clang = false;

  // These may differ between files that can be merged.

  bool is_big_endian = false;
  /// It ties the file to the .gcno file of one compilation.
  uint32_t stamp = 0;
  bool had_other_stamps = false;
};

/// Calls `visit(function, kind, size)` for each of the sizes.
template <class Visit>
void for_each_size(const Outline& outline, const Visit& visit) {
  auto size = outline.sizes.begin();
  for (uint32_t function = 0; function < outline.functions.size(); ++function) {
    for (uint32_t kinds = outline.functions[function].kinds; kinds != 0; kinds &= kinds - 1)
      visit(function, static_cast<CounterKind>(std::countr_zero(kinds)), *size++);
  }
}

/// What shows that `theirs` is from another build, as in "it has 5 functions, not 4".
std::optional<std::string> first_difference(const Outline& ours, const Outline& theirs);

/// For outlines without a difference: fills in our placeholders, and notes another stamp.
void complete(Outline& ours, const Outline& theirs);

}  // namespace profmill::gcda
