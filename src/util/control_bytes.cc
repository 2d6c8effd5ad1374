#include "util/control_bytes.h"

#include "util/byte_masks.h"

namespace profmill {

ControlBytes::ControlBytes(std::string_view window) {
  Block* end = blocks_.data();
  const auto add_block = [&](const char* bytes) {
    uint64_t found = 0;
    for (size_t i = 0; i < block_size; i += mask_width)
      found |= uint64_t{mask_of_range(bytes + i, '\0', '\n')} << i;
    *end = {window.begin(), found};
    end += found != 0 ? 1 : 0;
  };
  for (; window.size() >= block_size; window.remove_prefix(block_size)) {
    add_block(window.begin());
  }
  if (!window.empty()) {
    std::array<char, block_size> padded{};
    padded.fill(' ');
    window.copy(padded.data(), padded.size());
    add_block(padded.data());
  }
  end_ = end;
}

}  // namespace profmill
