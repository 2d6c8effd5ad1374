#include "io/archives/zip_directory.h"

#include <sys/stat.h>

#include <algorithm>

#include "io/codecs/deflate.h"
#include "util/byte_cursor.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::io::zip {
namespace {

Buffer read_at(const FileRange& file, uint64_t offset, uint64_t size) {
  if (offset > file.size || size > file.size - offset) reject(offset, "a record lies past its end");
  return file.slice(offset, size).open().take_all();
}

void expect_mark(ByteCursor& in, std::string_view mark, const char* record) {
  if (!in.rest().starts_with(mark)) reject(in.offset(), fmt::format("{} is missing", record));
  in.bytes(mark.size(), record);
}

struct End {
  uint32_t disk = 0;
  uint64_t entries = 0;
  /// Without zip64, some programs let the count wrap.
  uint64_t entries_mask = 0xffff;
  uint64_t directory_size = 0;
  uint64_t directory_offset = 0;
  /// Of the end record itself.
  uint64_t offset = 0;
};

End read_wide_end(const FileRange& file, ByteCursor locator) {
  locator.bytes(8, "the zip64 locator");
  End end{.entries_mask = max_count, .offset = locator.u64("the offset of the zip64 record")};
  const Buffer bytes = read_at(file, end.offset, wide_end_size);
  ByteCursor in(bytes.view(), {}, end.offset);
  expect_mark(in, wide_end_mark, "the zip64 record");
  in.bytes(12, "the size and versions");
  end.disk = in.u32("the number of the disk");
  in.bytes(12, "the fields about disks");
  end.entries = in.u64("the number of entries");
  end.directory_size = in.u64("the size of the directory");
  end.directory_offset = in.u64("the offset of the directory");
  return end;
}

/// A comment or padding may follow the end record.
End read_end(const FileRange& file) {
  const uint64_t start = file.size - std::min(file.size, locator_size + end_size + 0xffff);
  const Buffer bytes = read_at(file, start, file.size - start);
  const std::string_view tail = bytes.view();
  const size_t at = tail.size() < end_size ? std::string_view::npos
                                           : tail.rfind(end_mark, tail.size() - end_size);
  if (at == std::string_view::npos) reject(file.size, "its end mark is missing");
  ByteCursor in(tail.substr(at + end_mark.size()));
  End end{.disk = in.u16("the number of the disk"), .offset = start + at};
  in.bytes(4, "the fields about disks");
  end.entries = in.u16("the number of entries");
  end.directory_size = in.u32("the size of the directory");
  end.directory_offset = in.u32("the offset of the directory");
  if (end.disk == 0 && at >= locator_size &&
      tail.substr(at - locator_size).starts_with(locator_mark))
    return read_wide_end(file, ByteCursor(tail.substr(at - locator_size)));
  return end;
}

/// The fields that a local and a central header share.
struct CommonFields {
  explicit CommonFields(ByteCursor& in) {
    in.u16("the version needed");
    flags = in.u16("the flags");
    method = Method{in.u16("the method")};
    in.u32("the time");
    crc = in.u32("the CRC");
    stored_size = in.u32("the compressed size");
    plain_size = in.u32("the size");
    name_size = in.u16("the size of the name");
    extra_size = in.u16("the size of the extra fields");
  }

  uint16_t flags;
  Method method;
  uint32_t crc;
  uint32_t stored_size;
  uint32_t plain_size;
  uint16_t name_size;
  uint16_t extra_size;
};

struct CentralHeader {
  CommonFields fields;
  std::string_view name;
  uint64_t local_offset = 0;
};

void apply_extra_fields(ByteCursor extras, CentralHeader& header, Entry& entry) {
  constexpr uint16_t unicode_path_tag = 0x7075;
  // Some programs pad the fields, so what is no whole field ends them.
  while (extras.remaining() >= 4) {
    const uint16_t tag = extras.u16("the tag of an extra field");
    const uint16_t size = extras.u16("the size of an extra field");
    if (size > extras.remaining()) return;
    ByteCursor field = extras.slice(size, "an extra field");
    if (tag == wide_field_tag) {
      for (uint64_t* value : {&entry.plain_size, &entry.stored_size, &header.local_offset}) {
        if (*value == see_wide_field) *value = field.u64("the zip64 field");
      }
    } else if (tag == unicode_path_tag && size > 5) {
      field.bytes(1, "the version of the Unicode path");
      if (field.u32("the CRC of the name") == crc32_of(header.name)) entry.path = field.rest();
    }
  }
}

CentralHeader read_central_header(ByteCursor& in, Entry& entry) {
  expect_mark(in, central_mark, "a header of the directory");
  const bool is_from_unix = in.u16("the version made by") >> 8 == made_on_unix;
  CentralHeader header{CommonFields(in)};
  const CommonFields& fields = header.fields;
  const uint16_t comment_size = in.u16("the size of the comment");
  in.u32("the disk and the internal attributes");
  const uint32_t mode = in.u32("the attributes") >> 16;
  header.local_offset = in.u32("the offset of the local header");
  header.name = in.bytes(fields.name_size, "a name");
  entry = {.path = std::string(header.name),
           .is_link = is_from_unix && S_ISLNK(mode),
           .is_encrypted = (fields.flags & encrypted_flag) != 0,
           .method = fields.method,
           .crc = fields.crc,
           .plain_size = fields.plain_size,
           .stored_size = fields.stored_size};
  apply_extra_fields(in.slice(fields.extra_size, "the extra fields"), header, entry);
  in.bytes(comment_size, "a comment");
  // Windows programs write their own separator.
  if (!is_from_unix) std::ranges::replace(entry.path, '\\', '/');
  if (entry.path.find('\0') != std::string::npos) reject(in.offset(), "a name has a NUL byte");
  return header;
}

/// Returns where the stored bytes start.
uint64_t check_local_header(const FileRange& file, const CentralHeader& central) {
  const Buffer bytes = read_at(file, central.local_offset, local_header_size + central.name.size());
  ByteCursor in(bytes.view(), {}, central.local_offset);
  expect_mark(in, local_mark, "a local header");
  const CommonFields local(in);
  const bool has_crc = (local.flags & sizes_follow_flag) == 0;
  if (local.name_size != central.name.size() || in.rest() != central.name ||
      local.method != central.fields.method || (has_crc && local.crc != central.fields.crc))
    reject(central.local_offset, "a local header differs from the directory");
  return central.local_offset + bytes.size() + local.extra_size;
}

/// Entries that share bytes let a small file unpack to any size. unzip refuses them too.
void refuse_overlaps(const std::vector<CentralHeader>& headers, const std::vector<Entry>& entries,
                     uint64_t directory_offset) {
  std::vector<std::pair<uint64_t, Uint128>> spans = {{directory_offset, 0}};
  for (size_t i = 0; i < entries.size(); ++i)
    spans.emplace_back(headers[i].local_offset,
                       Uint128{entries[i].offset} + entries[i].stored_size);
  std::ranges::sort(spans);
  const auto overlap = std::ranges::adjacent_find(
      spans, [](const auto& first, const auto& second) { return first.second > second.first; });
  if (overlap != spans.end()) reject(overlap->first, "an entry reaches into the next");
}

}  // namespace

void reject(uint64_t offset, std::string_view cause) {
  fail("offset {}: the zip archive is cut short or damaged: {}", offset, cause);
}

std::vector<Entry> read_directory(const FileRange& file) {
  const End end = read_end(file);
  if (end.disk != 0) fail("the zip archive is split into parts; join them with zip -s 0");
  if (Uint128{end.directory_offset} + end.directory_size != end.offset)
    reject(end.offset, "the directory is not where its end record says");
  const Buffer directory = read_at(file, end.directory_offset, end.directory_size);

  std::vector<Entry> entries;
  std::vector<CentralHeader> headers;
  for (ByteCursor in(directory.view(), {}, end.directory_offset); !in.at_end();)
    headers.push_back(read_central_header(in, entries.emplace_back()));
  if ((entries.size() & end.entries_mask) != end.entries)
    reject(end.offset, "the directory has another number of entries than its end record says");
  for_each_index(entries.size(), 64,
                 [&](size_t i) { entries[i].offset = check_local_header(file, headers[i]); });
  refuse_overlaps(headers, entries, end.directory_offset);
  return entries;
}

}  // namespace profmill::io::zip
