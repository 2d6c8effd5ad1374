// All but a few lines of a text profile have one of two shapes:
//
//     12.3: 450            a count without call targets
//     12.3: name:450       an inlinee
//
// They alternate at random, at random depths and with numbers of random lengths, so a parser that
// branches on any of that spends its time on wrong guesses. Both shapes end in a number, and so the
// same steps read both, from the two ends of the line.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sample/formats/text_syntax.h"
#include "sample/model/tree.h"
#include "util/byte_masks.h"
#include "util/memory.h"
#include "util/strings.h"

namespace profmill::sample {

struct PlainLine {
  size_t depth = 0;
  Location location;
  bool is_inlinee = false;
  /// Empty unless it is an inlinee.
  std::string_view name;
  uint64_t count = 0;
};

class PlainLineScanner {
 public:
  /// How many bytes before and after a line must be readable.
  static constexpr size_t margin = mask_width;

  /// `end` is at the newline, and no byte below that comes before it. Returns false for a line of
  /// any other shape, valid or not: that is for the full parser to judge.
  [[gnu::always_inline]] bool scan(const char* begin, const char* end, PlainLine& line) {
    const char* next = begin;
    for (size_t spaces = mask_width; spaces == mask_width; next += spaces)
      spaces = leading_run(mask_of_byte(next, ' '));
    line.depth = static_cast<size_t>(next - begin);
    if (!take_location(next, end, line.location)) [[unlikely]]
      return false;

    end -= end[-1] == '\r' ? 1 : 0;
    const size_t digits = trailing_run(mask_of_range(end - mask_width, '0', '9'));
    line.count = number_before(end, digits);
    if (digits == 0 || digits > 8) [[unlikely]] {
      if (digits == 0) return false;
      line.count += number_before(end - 8, digits - 8) * 100'000'000;
    }

    const char* const separator = end - digits - 1;
    line.is_inlinee = separator >= next;
    line.name = {next, static_cast<size_t>(std::max<ptrdiff_t>(separator - next, 0))};
    const int mismatch = end_of_name_from[static_cast<uint8_t>(*next)] ^ *separator;
    return mismatch * static_cast<int>(line.is_inlinee) == 0;
  }

 private:
  /// What must follow a name that starts with each byte. A newline stands for "cannot": signs,
  /// digits and the `v` of `vtables` may start something else.
  static constexpr std::array<char, 256> end_of_name_from = [] {
    std::array<char, 256> ends{};
    for (size_t first = 0; first < ends.size(); ++first)
      ends[first] = first > ':' && first != 'v' ? ':' : '\n';
    return ends;
  }();

  /// The value of the last 8 or fewer of the `digits` before `end`.
  static uint64_t number_before(const char* end, size_t digits) {
    static constexpr auto digit_bits = [] {
      std::array<uint64_t, mask_width + 1> masks{};
      for (size_t i = 1; i < masks.size(); ++i) masks[i] = masks[i - 1] >> 8 | uint64_t{15} << 56;
      return masks;
    }();
    // Neighbours are joined into numbers of 2, 4 and then 8 digits.
    uint64_t word = word_at(end - 8) & digit_bits[digits];
    word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return (word * (uint64_t{10000} << 32 | 1)) >> 32;
  }

  /// Moves `next` past a location and its `: `. Few are common, so each is parsed once and then
  /// known by its bytes.
  [[gnu::always_inline]] bool take_location(const char*& next, const char* end,
                                            Location& location) {
    constexpr uint64_t each_byte = 0x0101010101010101;
    const uint64_t word = word_at(next);
    // The lowest bit that is set lies in the first byte that is a space or below it.
    const uint64_t blanks = (word - each_byte * (' ' + 1)) & ~word & each_byte * 0x80;
    const uint64_t spelling = word & (blanks ^ (blanks - 1));
    Known& known = known_[spread(spelling, known_bits)];
    if (known.spelling == spelling) [[likely]] {
      location = known.location;
      next += static_cast<size_t>(__builtin_ctzll(blanks)) / 8 + 1;
      return true;
    }
    std::string_view rest(next, end);
    const std::optional<Location> parsed = try_take_location(rest);
    if (!parsed || !consume(rest, ": ") || parsed->line() > max_line_offset) return false;
    if (blanks != 0) known = {spelling, *parsed};
    location = *parsed;
    next = rest.begin();
    return true;
  }

  struct Known {
    /// It starts as a NUL, which matches no line.
    uint64_t spelling = 0;
    Location location;
  };

  static constexpr unsigned known_bits = 11;
  std::array<Known, size_t{1} << known_bits> known_{};
};

}  // namespace profmill::sample
