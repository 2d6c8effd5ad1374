#include "instr/formats/raw_layout.h"

namespace profmill::instr {
namespace {

constexpr unsigned oldest_version = 8;
constexpr unsigned version_with_bitmaps = 9;
constexpr unsigned version_with_vtables = 10;
constexpr unsigned version_with_uniformity = 11;

/// For pointers of 64 and 32 bits.
constexpr uint64_t magic_64 = 0xff6c70726f667281;
constexpr uint64_t magic_32 = 0xff6c70726f665281;

}  // namespace

bool is_raw(std::string_view start) {
  if (start.size() < sizeof magic_64) return false;
  const uint64_t word = ByteCursor(start).u64("the magic number");
  const uint64_t reversed = ByteOrder{true}(word);
  return word == magic_64 || word == magic_32 || reversed == magic_64 || reversed == magic_32;
}

RawLayout::RawLayout(ByteCursor& in)
    : binary_ids(in),
      counters(in),
      bitmaps(in),
      names(in),
      vtable_names(in),
      records_(in),
      vtables_(in) {
  if (!is_raw(in.rest()))
    in.reject("expected the end of the file, or the start of another raw profile");
  order.reversed = in.rest().front() == '\xff';
  pointer_size_ = order(in.u64("the magic number")) == magic_64 ? 8 : 4;
  const ByteCursor at_version = in;
  std::tie(version, flags) = read_version(in, order);
  if (version < oldest_version || version > version_with_uniformity) {
    at_version.reject("raw version {} is not supported; {} to {} are, from Clang 14 to 23", version,
                      oldest_version, version_with_uniformity);
  }
  if ((flags & flag::memprof) != 0) at_version.reject("raw MemProf profiles are not supported");
  const size_t pointers = 3U + (version >= version_with_bitmaps ? 1U : 0U) +
                          (version >= version_with_uniformity ? 1U : 0U);
  record_size_ = (version >= version_with_bitmaps ? 32 : 24) + pointers * pointer_size_;
  record_size_ += padding_of(record_size_);
  read_sections(in);
}

void RawLayout::read_sections(ByteCursor& in) {
  const auto field = [&](unsigned since = oldest_version) {
    return version >= since ? order(in.u64("the header")) : 0;
  };
  const uint64_t ids_size = field();
  const uint64_t record_total = field();
  const uint64_t before_counters = field();
  const uint64_t counter_total = field();
  const uint64_t after_counters = field();
  const uint64_t bitmaps_size = field(version_with_bitmaps);
  const uint64_t after_bitmaps = field(version_with_bitmaps);
  const uint64_t uniform_total = field(version_with_uniformity);
  const uint64_t after_uniform = field(version_with_uniformity);
  field(version_with_uniformity);  // the address of the uniform counters
  const uint64_t names_size = field();
  counter_delta_ = field();
  bitmap_delta_ = field(version_with_bitmaps);
  field();  // the address of the names
  const uint64_t vtable_total = field(version_with_vtables);
  const uint64_t vtable_names_size = field(version_with_vtables);
  field();  // the last value kind

  const auto section = [&](uint64_t items, size_t item_size, uint64_t padding, const char* name) {
    const ByteCursor content = in.slice(saturate(Uint128{items} * item_size), name);
    in.bytes(padding, name);
    return content;
  };
  binary_ids = section(ids_size, 1, 0, "the binary ids");
  records_ = section(record_total, record_size_, before_counters, "the records");
  counters = section(counter_total, (flags & flag::byte_coverage) != 0 ? 1 : 8, after_counters,
                     "the counters");
  bitmaps = section(bitmaps_size, 1, after_bitmaps, "the bitmaps");
  has_uniform_counters = !section(uniform_total, 8, after_uniform, "the uniform counters").at_end();
  names = section(names_size, 1, padding_of(names_size), "the names");
  vtables_ = section(vtable_total, 8 + 2 * pointer_size_, 0, "the vtables");
  vtable_names = section(vtable_names_size, 1, padding_of(vtable_names_size), "the vtable names");
}

uint64_t RawLayout::pointer(ByteCursor& in) const {
  return pointer_size_ == 8 ? order(in.u64("a pointer")) : order(in.u32("a pointer"));
}

RawRecord RawLayout::record(size_t index) const {
  ByteCursor in = records_;
  in.bytes(index * record_size_, "a record");
  // A pointer is relative to its own record.
  return decode_record(in, counter_delta_ - index * record_size_,
                       bitmap_delta_ - index * record_size_);
}

std::vector<RawRecord> RawLayout::records_in(std::string rows, uint64_t counters_address,
                                             uint64_t bitmaps_address) const {
  rows.append(padding_of(rows.size()), '\0');  // the last row may lack its padding
  std::vector<RawRecord> records;
  for (ByteCursor in(rows, "the binary's records"); !in.at_end();) {
    records.push_back(
        decode_record(in.slice(record_size_, "a record"), counters_address, bitmaps_address));
  }
  return records;
}

[[gnu::always_inline]] inline RawRecord RawLayout::decode_record(ByteCursor in,
                                                                 uint64_t counters_base,
                                                                 uint64_t bitmaps_base) const {
  constexpr const char* field = "a record";
  // A pointer wraps at its width.
  const auto offset = [&](uint64_t base) {
    return (pointer(in) - base) & (max_count >> (64 - 8 * pointer_size_));
  };
  RawRecord record{.name_hash = order(in.u64(field)),
                   .hash = order(in.u64(field)),
                   .counters_offset = offset(counters_base)};
  if (version >= version_with_uniformity) pointer(in);
  if (version >= version_with_bitmaps) record.bitmap_offset = offset(bitmaps_base);
  record.address = pointer(in);
  pointer(in);
  record.counters = order(in.u32(field));
  record.has_sites = in.u32(field) != 0;
  if (version >= version_with_vtables) {
    record.has_sites |= in.u16(field) != 0;
    in.u16(field);
  }
  if (version >= version_with_bitmaps) record.bitmap_size = order(in.u32(field));
  return record;
}

std::vector<RawVtable> RawLayout::vtables() const {
  std::vector<RawVtable> rows;
  for (ByteCursor in = vtables_; !in.at_end(); in.bytes(pointer_size_ - 4, "a vtable")) {
    RawVtable& row = rows.emplace_back();
    row.name_hash = order(in.u64("a vtable"));
    row.address = pointer(in);
    row.size = order(in.u32("a vtable"));
  }
  return rows;
}

}  // namespace profmill::instr
