#include "io/input_stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {

std::string size_limit_message(uint64_t limit) {
  return fmt::format(
      "the input is over the limit of {} bytes after decompression; raise --max-input-size",
      with_commas(limit));
}

void InputStream::limit_size(uint64_t bytes) {
  size_limit_ = bytes;
  if (std::max(size_read_, size_hint()) > size_limit_) {
    throw Error(size_limit_message(size_limit_));
  }
}

bool InputStream::fill(size_t bytes) {
  if (exhausted()) return false;
  drop_consumed();
  // One byte more than is expected finds the end without a larger buffer.
  const uint64_t expected = producer_->size_hint();
  if (expected > size_read_) {
    const uint64_t rest = expected - size_read_ + 1;
    // A file that is read in one step needs no copy to join its parts, nor one from zstd's window.
    const bool is_start = size_read_ == buffer_.size();
    if (rest <= (is_start ? 8 : 1) * bytes) bytes = rest;
  }

  char* const to = buffer_.spare(bytes);
  size_t filled = 0;
  while (producer_ && filled < bytes) {
    const size_t size = producer_->read(to + filled, bytes - filled);
    filled += size;
    if (size == 0) producer_.reset();
  }
  buffer_.commit(filled);
  size_read_ += filled;
  limit_size(size_limit_);
  return filled > 0;
}

std::string_view InputStream::peek(size_t bytes) {
  // In steps, since `bytes` may be a size that a damaged file claims.
  while (buffered().size() < bytes &&
         fill(std::min(bytes - buffered().size(), std::max(block_size, buffer_.size())))) {
  }
  return buffered();
}

size_t InputStream::read(char* to, size_t size) {
  if (!buffered().empty() || exhausted()) {
    size = buffered().copy(to, size);
    consume(size);
    return size;
  }
  size = producer_->read(to, size);
  if (size == 0) producer_.reset();
  size_read_ += size;
  limit_size(size_limit_);
  return size;
}

Buffer InputStream::take(size_t bytes) {
  drop_consumed();
  Buffer rest;
  if (!exhausted()) rest.spare(buffer_.size() - bytes + block_size);
  rest.append(buffer_.view().substr(bytes));
  buffer_.truncate(bytes);
  return std::exchange(buffer_, std::move(rest));
}

Buffer InputStream::take_all() {
  // Each step may be eight times the last: few copies, yet a false hint cannot claim much memory.
  while (producer_) {
    const size_t growth = producer_->size_hint() > size_read_ ? 8 : 1;
    fill(growth * std::max(block_size, buffer_.size()));
  }
  return take(buffered().size());
}

void InputStream::drop_consumed() {
  if (consumed_ == 0) return;
  const std::string_view rest = buffered();
  buffer_.truncate(0);
  std::memmove(buffer_.spare(rest.size()), rest.data(), rest.size());
  buffer_.commit(rest.size());
  consumed_ = 0;
}

}  // namespace profmill::io
