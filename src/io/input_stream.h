#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "util/buffer.h"
#include "util/counts.h"

namespace profmill::io {

/// Where bytes come from: a file, a decoder, a member of an archive.
class Producer {
 public:
  virtual ~Producer() = default;

  /// Reads up to `size` bytes, and returns 0 only at a proper end. Throws Error otherwise.
  virtual size_t read(char* to, size_t size) = 0;

  /// How many bytes to expect in all, or 0 if that is not known. Never trusted.
  virtual uint64_t size_hint() const { return 0; }
};

/// A producer with a buffer that readers can look into and take over without a copy.
class InputStream {
 public:
  static constexpr size_t block_size = size_t{2} << 20;
  /// For bytes that are used once and dropped.
  static constexpr size_t cache_sized = size_t{256} << 10;

  explicit InputStream(std::unique_ptr<Producer> producer) : producer_(std::move(producer)) {}

  /// A stream of bytes that are already in memory.
  explicit InputStream(Buffer bytes) : buffer_(std::move(bytes)), size_read_(buffer_.size()) {}

  /// Makes it an error for the stream to be longer than `bytes`.
  void limit_size(uint64_t bytes);

  std::string_view buffered() const { return buffer_.view().substr(consumed_); }

  /// How many bytes the producer expects to give in all; 0 if it does not know or has ended.
  uint64_t size_hint() const { return producer_ ? producer_->size_hint() : 0; }

  /// Whether everything that is left is buffered.
  bool exhausted() const { return producer_ == nullptr; }

  /// Buffers `bytes` more, or all that is left if that is not much more. Returns false if there was
  /// nothing.
  bool fill(size_t bytes = block_size);

  /// The buffered bytes, after reading on if there are fewer than `bytes`.
  std::string_view peek(size_t bytes);

  /// The buffered bytes, after reading on if there are none. Empty only at the end.
  std::string_view next_bytes() { return buffered().empty() ? peek(cache_sized) : buffered(); }

  /// How many bytes have been consumed.
  uint64_t position() const { return size_read_ - buffered().size(); }

  void consume(size_t bytes) { consumed_ += bytes; }

  /// Consumes and copies up to `size` bytes. Returns 0 only at the end.
  size_t read(char* to, size_t size);

  /// Consumes all that is left, and calls `visit` with it a block at a time.
  template <class Visit>
  void for_each_block(const Visit& visit) {
    for (std::string_view block; !(block = next_bytes()).empty(); consume(block.size()))
      visit(block);
  }

  /// Consumes and hands over the first `bytes` that are buffered.
  Buffer take(size_t bytes);
  Buffer take_all();

 private:
  void drop_consumed();

  std::unique_ptr<Producer> producer_;
  Buffer buffer_;
  size_t consumed_ = 0;
  uint64_t size_read_ = 0;
  uint64_t size_limit_ = max_count;
};

std::string size_limit_message(uint64_t limit);

}  // namespace profmill::io
