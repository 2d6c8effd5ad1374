#include "perf/features.h"

#include "util/counts.h"

namespace profmill::perf {
namespace {

std::string read_padded_string(ByteCursor& in) {
  const std::string_view stored = in.bytes(in.u32("a string"), "a string");
  return std::string(stored.substr(0, stored.find('\0')));
}

void read_build_ids(ByteCursor in, Header& header) {
  constexpr const char* field = "a build id";
  constexpr size_t longest = 20;
  constexpr uint16_t has_size = 0x8000;
  while (!in.at_end()) {
    in.u32(field);
    const uint16_t misc = in.u16(field);
    const uint16_t size = in.u16(field);
    if (size < 8) in.reject("a build id's entry has the size {}", size);
    ByteCursor entry = in.slice(size - 8U, field);
    entry.u32(field);
    const std::string_view id = entry.bytes(longest + 4, field);
    header.build_ids[std::string(entry.c_string(field))] = id.substr(
        0, (misc & has_size) != 0 ? std::min<size_t>(longest, static_cast<uint8_t>(id[longest]))
                                  : longest);
  }
}

void read_event_descriptions(ByteCursor in, Header& header) {
  constexpr const char* field = "an event's description";
  const uint32_t count = in.u32(field);
  const uint32_t attr_size = in.u32(field);
  for (uint32_t i = 0; i < count; ++i) {
    in.bytes(attr_size, field);
    const uint64_t ids = in.u32(field);
    header.described_names.push_back(read_padded_string(in));
    in.bytes(8 * ids, field);
  }
}

void read_meta_info(ByteCursor in, Header& header) {
  while (!in.at_end()) {
    const std::string_view key = in.c_string("the meta info");
    const std::string_view value = in.c_string("the meta info");
    if (key == "event_type_info") header.event_type_info = value;
  }
}

std::pair<std::string, Binary> read_file_entry(ByteCursor in) {
  constexpr const char* field = "a file's symbols";
  const std::string_view path = in.c_string(field);
  Binary binary{.type = static_cast<Binary::Type>(in.u32(field)), .first_address = in.u64(field)};
  for (uint32_t left = in.u32(field); left > 0; --left) {
    const uint64_t address = in.u64(field);
    const uint32_t size = in.u32(field);
    binary.symbols.add(address, size, in.c_string(field));
  }
  // Older entries end here.
  if ((binary.type == Binary::Type::elf || binary.type == Binary::Type::module) &&
      in.remaining() >= 8) {
    if (const uint64_t offset = in.u64(field); offset != max_count) binary.first_offset = offset;
  }
  return {std::string(path), std::move(binary)};
}

/// Calls `visit(field, number, bytes)` for each field of a protobuf message.
template <class Visit>
void for_each_field(ByteCursor in, const Visit& visit) {
  constexpr const char* what = "a file's symbols";
  while (!in.at_end()) {
    const uint64_t tag = in.uleb(what);
    switch (tag & 7) {
      case 0:
        visit(tag >> 3, in.uleb(what), ByteCursor({}));
        break;
      case 1:
        in.u64(what);
        break;
      case 2:
        visit(tag >> 3, 0, in.slice(in.uleb(what), what));
        break;
      case 5:
        in.u32(what);
        break;
      default:
        in.reject("a protobuf field has the unknown type {}", tag & 7);
    }
  }
}

void read_protobuf_symbol(ByteCursor in, SymbolTable& symbols) {
  uint64_t address = 0;
  uint64_t size = 0;
  std::string_view name;
  for_each_field(in, [&](uint64_t field, uint64_t number, ByteCursor bytes) {
    if (field == 1) address = number;
    if (field == 2) size = number;
    if (field == 3) name = bytes.rest();
  });
  symbols.add(address, size, name);
}

std::pair<std::string, Binary> read_protobuf_entry(ByteCursor in) {
  std::string path;
  Binary binary{.type = Binary::Type::kernel};
  for_each_field(in, [&](uint64_t field, uint64_t number, ByteCursor bytes) {
    if (field == 1) path = bytes.rest();
    if (field == 2) binary.type = static_cast<Binary::Type>(number);
    if (field == 3) binary.first_address = number;
    if (field == 4) read_protobuf_symbol(bytes, binary.symbols);
    if (field != 6 && field != 7) return;
    binary.first_offset = 0;  // protobuf leaves zeros out
    for_each_field(bytes, [&](uint64_t inner, uint64_t offset, ByteCursor) {
      if (inner == 1)
        binary.first_offset = offset == max_count ? std::nullopt : std::optional(offset);
    });
  });
  return {std::move(path), std::move(binary)};
}

void read_binaries(ByteCursor in, std::pair<std::string, Binary> (*read_entry)(ByteCursor),
                   Header& header) {
  while (!in.at_end()) {
    auto [path, binary] = read_entry(in.slice(in.u32("a file's entry"), "a file's entry"));
    binary.symbols.sort();
    header.binaries.insert_or_assign(std::move(path), std::move(binary));
  }
}

}  // namespace

void read_feature(uint64_t number, ByteCursor in, Header& header) {
  switch (number) {
    case feature::build_ids:
      return read_build_ids(in, header);
    case feature::architecture:
      header.architecture = read_padded_string(in);
      return;
    case feature::event_descriptions:
      return read_event_descriptions(in, header);
    case feature::files:
      return read_binaries(in, read_file_entry, header);
    case feature::meta_info:
      return read_meta_info(in, header);
    case feature::files_protobuf:
      return read_binaries(in, read_protobuf_entry, header);
    default:
      return;
  }
}

}  // namespace profmill::perf
