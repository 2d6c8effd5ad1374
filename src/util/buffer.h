#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace profmill {

static_assert(std::endian::native == std::endian::little, "integers are copied as they are stored");

/// Growable bytes. Unlike std::string, it can be read into without being zeroed first.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  std::string_view view() const { return {data_.get(), size_}; }
  size_t size() const { return size_; }
  void truncate(size_t size) { size_ = size; }

  /// Room for `bytes` more at the end. They count once they are committed.
  char* spare(size_t bytes) {
    if (capacity_ - size_ < bytes) [[unlikely]]
      grow(bytes);
    return data_.get() + size_;
  }
  void commit(size_t bytes) { size_ += bytes; }

  void append(std::string_view bytes) {
    std::copy_n(bytes.data(), bytes.size(), spare(bytes.size()));
    commit(bytes.size());
  }
  void append(char byte, size_t times = 1) {
    std::fill_n(spare(times), times, byte);
    commit(times);
  }
  void append_u16(uint16_t value) { append_stored(value); }
  void append_u32(uint32_t value) { append_stored(value); }
  void append_u64(uint64_t value) { append_stored(value); }

  /// Several at once are faster: each store of a byte makes the compiler reload the buffer's
  /// fields.
  template <std::same_as<uint64_t>... More>
  [[gnu::always_inline]] void append_uleb(uint64_t first, More... more) {
    char* const start = spare(10 * (1 + sizeof...(more)));
    char* end = put_uleb(start, first);
    ((end = put_uleb(end, more)), ...);
    commit(static_cast<size_t>(end - start));
  }

  /// Leaves a place for a number that is known only once more has been appended.
  size_t leave_uleb() {
    append('\0');
    return size_ - 1;
  }
  void fill_uleb(size_t place, uint64_t value) {
    if (value >= 0x80) [[unlikely]] {
      const size_t extra = static_cast<size_t>(std::bit_width(value) - 1) / 7;
      char* const end = spare(extra);
      std::copy_backward(&data_[place + 1], end, end + extra);
      commit(extra);
    }
    put_uleb(&data_[place], value);
  }

  /// The size as ULEB128, and the bytes.
  void append_string(std::string_view bytes) {
    append_uleb(bytes.size());
    append(bytes);
  }

  void append_decimal(uint64_t value) {
    char* const start = spare(20);
    commit(static_cast<size_t>(std::to_chars(start, start + 20, value).ptr - start));
  }

 private:
  static char* put_uleb(char* to, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
    *to++ = static_cast<char>(value);
    return to;
  }

  template <class T>
  void append_stored(T value) {
    std::memcpy(spare(sizeof value), &value, sizeof value);
    commit(sizeof value);
  }

  [[gnu::noinline]] void grow(size_t bytes) {
    capacity_ = std::max(size_ + bytes, 2 * capacity_);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(data_.get(), size_, larger.get());
    data_ = std::move(larger);
  }

  std::unique_ptr<char[]> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace profmill
