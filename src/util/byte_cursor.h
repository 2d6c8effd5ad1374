#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "util/fail.h"
#include "util/memory.h"

namespace profmill {

/// Reads binary data, checking every length. Each read names its field for the error message.
class ByteCursor {
 public:
  /// For errors, `bytes` lie at the offset `base` of the file, or of what `region` names.
  explicit ByteCursor(std::string_view bytes, std::string_view region = {}, uint64_t base = 0)
      : origin_(bytes.data()),
        next_(origin_),
        end_(origin_ + bytes.size()),
        region_(region),
        base_(base) {}

  bool at_end() const { return next_ == end_; }
  size_t offset() const { return base_ + static_cast<size_t>(next_ - origin_); }
  size_t remaining() const { return static_cast<size_t>(end_ - next_); }
  std::string_view rest() const { return {next_, remaining()}; }

  std::string_view bytes(uint64_t size, const char* field) {
    if (size > remaining()) [[unlikely]]
      ends_inside(field);
    next_ += size;
    return {next_ - size, size};
  }

  /// For a walk that hops from one length to the next, and would wait for memory at each.
  void prefetch_ahead() const {
    constexpr size_t distance = 2048;
    constexpr size_t typical_hop = 256;
    if (remaining() >= distance + typical_hop) prefetch(next_ + distance, typical_hop);
  }

  void skip_zeros() {
    while (!at_end() && *next_ == '\0') ++next_;
  }

  /// The next `size` bytes as a cursor of their own, which reports the same offsets.
  ByteCursor slice(uint64_t size, const char* field) {
    const size_t start = offset();
    return ByteCursor(bytes(size, field), region_, start);
  }

  uint8_t u8(const char* field) { return stored<uint8_t>(field); }
  uint16_t u16(const char* field) { return stored<uint16_t>(field); }
  uint32_t u32(const char* field) { return stored<uint32_t>(field); }
  uint64_t u64(const char* field) { return stored<uint64_t>(field); }

  [[gnu::always_inline]] uint64_t uleb(const char* field) {
    if (!at_end() && static_cast<uint8_t>(*next_) < 0x80) [[likely]]
      return static_cast<uint8_t>(*next_++);
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      if (at_end()) [[unlikely]]
        ends_inside(field);
      const uint64_t byte = static_cast<uint8_t>(*next_);
      if (shift == 63 && byte > 1) [[unlikely]]
        reject("{} does not fit in 64 bits", field);
      ++next_;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  /// A signed number, as its two's complement.
  uint64_t sleb(const char* field) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      if (shift > 63) [[unlikely]]
        reject("{} does not fit in 64 bits", field);
      const uint64_t byte = u8(field);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80)
        return (byte & 0x40) != 0 && shift < 57 ? value | ~uint64_t{0} << (shift + 7) : value;
    }
  }

  uint32_t uleb32(const char* field) {
    const uint64_t value = uleb(field);
    if (value > std::numeric_limits<uint32_t>::max()) [[unlikely]] {
      reject("{} does not fit in 32 bits", field);
    }
    return static_cast<uint32_t>(value);
  }

  /// Checks that `items` of at least `item_size` bytes each can follow, so they are safe to
  /// reserve.
  size_t plausible(uint64_t items, size_t item_size, const char* field) const {
    if (items > remaining() / item_size) [[unlikely]] {
      reject("{} is {}, but only {} bytes follow: the file is cut short or damaged", field, items,
             remaining());
    }
    return items;
  }

  /// The size as ULEB128, and the bytes.
  std::string_view string(const char* field) { return bytes(uleb(field), field); }

  std::string_view c_string(const char* field) {
    const size_t size = rest().find('\0');
    if (size == std::string_view::npos) [[unlikely]]
      ends_inside(field);
    return bytes(size + 1, field).substr(0, size);
  }

  template <class... Args>
  [[noreturn, gnu::cold, gnu::noinline]] void reject(fmt::format_string<Args...> cause,
                                                     Args&&... args) const {
    fail("offset {}{}{}: {}", offset(), region_.empty() ? "" : " of ", region_,
         fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  template <class T>
  T stored(const char* field) {
    T value{};
    std::memcpy(&value, bytes(sizeof value, field).begin(), sizeof value);
    return value;
  }

  [[noreturn, gnu::cold, gnu::noinline]] void ends_inside(const char* field) const {
    reject("the data ends inside {}: the file is cut short or damaged", field);
  }

  const char* origin_;
  const char* next_;
  const char* end_;
  std::string_view region_;
  uint64_t base_;
};

}  // namespace profmill
