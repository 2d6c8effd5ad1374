#include "support/raw_profile.h"

#include <initializer_list>

#include "names/name_table.h"

namespace profmill::test {

std::string raw_profile(const RawShape& shape) {
  std::string bytes;
  const auto put = [&](size_t size, std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) {
      for (size_t i = 0; i < size; ++i)
        bytes += static_cast<char>(value >> (8 * (shape.big_endian ? size - 1 - i : i)));
    }
  };
  const auto align = [&] { bytes.resize((bytes.size() + 7) / 8 * 8); };
  const std::string names = std::string("\x09\x00", 2) + "main\1leaf";
  constexpr uint64_t counter_delta = 0xffff'ffff'ffff'f000;

  put(8, {shape.pointer_size == 8 ? 0xff6c70726f667281 : 0xff6c70726f665281,
          shape.version | shape.flags, 0, 2, 0, 3, 0});
  if (shape.version >= 9) put(8, {0, 0});
  if (shape.version >= 11) put(8, {0, 0, 0});
  put(8, {names.size(), counter_delta});
  if (shape.version >= 9) put(8, {0});
  put(8, {0});
  if (shape.version >= 10) put(8, {0, 0});
  put(8, {shape.version >= 10 ? 2U : 1U});

  const size_t first_record = bytes.size();
  const auto record = [&](const char* name, uint64_t hash, uint64_t first_counter,
                          uint64_t counters, uint64_t sites) {
    const uint64_t own_offset = bytes.size() - first_record;
    put(8, {md5_of(name), hash});
    put(shape.pointer_size, {counter_delta + 8 * first_counter - own_offset});
    if (shape.version >= 11) put(shape.pointer_size, {0});
    if (shape.version >= 9) put(shape.pointer_size, {0});
    put(shape.pointer_size, {0x1000 * hash, 0});
    put(4, {counters});
    put(2, {sites, 0});
    if (shape.version >= 10) put(2, {0, 0});
    if (shape.version >= 9) put(4, {0});
    align();
  };
  record("main", 1, 0, 2, 1);
  record("leaf", 2, 2, 1, 0);
  put(8, {shape.first_counter, 6, 7});
  bytes += names;
  align();
  put(4, {56, 1, 0, 1});
  put(1, {2});
  align();
  put(8, {0x9999, 3, 0x2000, 7});
  return bytes;
}

}  // namespace profmill::test
