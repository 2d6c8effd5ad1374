#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace profmill {

/// Finds the bytes from NUL to newline in a text. Unlike a search per line, this does not branch
/// on the length of a line, which the processor cannot guess.
class ControlBytes {
 public:
  /// Small enough to be in the first-level cache still when its lines are read.
  static constexpr size_t longest_window = 8192;

  explicit ControlBytes(std::string_view window);
  ControlBytes(const ControlBytes&) = delete;
  ControlBytes& operator=(const ControlBytes&) = delete;

  bool empty() const { return next_ == end_; }

  /// Removes and returns the first.
  const char* take() {
    Block& block = *next_;
    const char* const byte = block.start + __builtin_ctzll(block.found);
    block.found &= block.found - 1;
    next_ += block.found == 0 ? 1 : 0;
    return byte;
  }

 private:
  static constexpr size_t block_size = 64;

  struct Block {
    const char* start;
    uint64_t found;
  };

  /// Only those in which some were found.
  std::array<Block, longest_window / block_size> blocks_;
  Block* next_ = blocks_.data();
  Block* end_ = next_;
};

}  // namespace profmill
