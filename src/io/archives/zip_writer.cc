// libarchive would deflate the members itself, on one thread. Ours come deflated already.

#include <sys/stat.h>

#include <algorithm>

#include "io/archives/writer.h"
#include "io/archives/zip_layout.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

using namespace zip;

/// The versions of the format that brought deflate and zip64.
constexpr uint16_t plain_version = 20;
constexpr uint16_t wide_version = 45;
/// `member_time`, as MS-DOS counts.
constexpr uint32_t dos_time = 0x0021'0000;

uint32_t narrow(uint64_t value) {
  return static_cast<uint32_t>(std::min<uint64_t>(value, see_wide_field));
}

/// A member's local and central header.
class Headers {
 public:
  Headers(const std::string& path, const PackedMember& member, uint64_t offset)
      : path_(path),
        member_(member),
        offset_(offset),
        is_wide_(std::max(member.plain_size, offset) >= see_wide_field) {}

  void append_local(Buffer& out) const {
    out.append(local_mark);
    append_common_fields(out, 2);
    out.append(path_);
    append_wide_field(out, {member_.plain_size, member_.stored.size});
  }

  void append_central(Buffer& out) const {
    out.append(central_mark);
    out.append_u16(made_on_unix << 8 | wide_version);
    append_common_fields(out, 3);
    out.append('\0', 6);  // no comment, the first disk, no internal attributes
    out.append_u32((S_IFREG | member_mode) << 16);
    out.append_u32(in_header(offset_));
    out.append(path_);
    append_wide_field(out, {member_.plain_size, member_.stored.size, offset_});
  }

 private:
  uint32_t in_header(uint64_t value) const { return is_wide_ ? see_wide_field : narrow(value); }

  void append_common_fields(Buffer& out, size_t wide_values) const {
    out.append_u16(is_wide_ ? wide_version : plain_version);
    out.append_u16(as_utf8(path_) == path_ ? utf8_flag : 0);
    out.append_u16(static_cast<uint16_t>(member_.is_deflated ? Method::deflate : Method::store));
    out.append_u32(dos_time);
    out.append_u32(member_.crc);
    out.append_u32(in_header(member_.stored.size));
    out.append_u32(in_header(member_.plain_size));
    out.append_u16(static_cast<uint16_t>(path_.size()));
    out.append_u16(static_cast<uint16_t>(is_wide_ ? 4 + 8 * wide_values : 0));
  }

  void append_wide_field(Buffer& out, std::initializer_list<uint64_t> values) const {
    if (!is_wide_) return;
    out.append_u16(wide_field_tag);
    out.append_u16(static_cast<uint16_t>(8 * values.size()));
    for (const uint64_t value : values) out.append_u64(value);
  }

  const std::string& path_;
  const PackedMember& member_;
  uint64_t offset_;
  bool is_wide_;
};

/// Appends the end records to the directory, which will lie at `offset`.
void append_end(Buffer& directory, uint64_t offset, uint64_t entries) {
  constexpr uint64_t most_entries = 0xffff;
  const uint64_t size = directory.size();
  if (entries >= most_entries || std::max(size, offset) >= see_wide_field) {
    directory.append(wide_end_mark);
    directory.append_u64(wide_end_size - 12);
    directory.append_u16(made_on_unix << 8 | wide_version);
    directory.append_u16(wide_version);
    directory.append_u64(0);  // the numbers of two disks
    for (const uint64_t value : {entries, entries, size, offset}) directory.append_u64(value);
    directory.append(locator_mark);
    directory.append_u32(0);
    directory.append_u64(offset + size);
    directory.append_u32(1);  // one disk in all
  }
  directory.append(end_mark);
  directory.append_u32(0);  // the numbers of two disks
  const auto count = static_cast<uint16_t>(std::min(entries, most_entries));
  directory.append_u16(count);
  directory.append_u16(count);
  directory.append_u32(narrow(size));
  directory.append_u32(narrow(offset));
  directory.append_u16(0);  // no comment
}

}  // namespace

void write_zip(const PackedMembers& members, Sink& sink) {
  CountingSink written(&sink);
  Buffer pending;
  const auto flush = [&] {
    written.write(pending.view());
    pending.truncate(0);
  };
  Buffer directory;
  for (const auto& [path, member] : members) {
    const Headers headers(path, member, written.size() + pending.size());
    headers.append_local(pending);
    headers.append_central(directory);
    member.stored.open().for_each_block([&](std::string_view block) {
      pending.append(block);
      if (pending.size() >= InputStream::cache_sized) flush();
    });
  }
  flush();
  append_end(directory, written.size(), members.size());
  sink.write(directory.view());
}

}  // namespace profmill::io
