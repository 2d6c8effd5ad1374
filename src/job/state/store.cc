#include "job/state/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <boost/pfr/core.hpp>

#include "io/codec.h"
#include "io/file_digest.h"
#include "io/output_file.h"
#include "io/place.h"
#include "job/destination.h"
#include "job/plan/runs.h"
#include "util/byte_cursor.h"
#include "util/digest.h"
#include "util/strings.h"

namespace profmill {
namespace {

using enum StoreContent::Condition;

constexpr uint64_t format_version = 2;

std::string_view title_of(StoreKind kind) {
  return kind == StoreKind::state ? "profmill resume state " : "profmill part ";
}

std::string checksum_of(std::string_view bytes) {
  Digest digest;
  digest.add_bytes(bytes);
  return digest.hex();
}

Buffer encode(const StoredResult& result) {
  Buffer fields;
  boost::pfr::for_each_field(result,
                             [&](const std::string& field) { fields.append_string(field); });
  Buffer record;
  record.append_string(fields.view());
  record.append_string(checksum_of(fields.view()));
  return record;
}

StoredResult decode(ByteCursor fields) {
  StoredResult result;
  boost::pfr::for_each_field(result,
                             [&](std::string& field) { field = fields.string("a record"); });
  return result;
}

/// Version 1 of the state starts with the same three fields, but has both digests in the third.
StoredResult decode_version_1(ByteCursor fields) {
  constexpr size_t digest_size = 32;
  StoredResult result{.name = std::string(fields.string("a name")),
                      .file = std::string(fields.string("a file"))};
  const std::string_view digests = fields.string("a digest");
  result.content = digests.substr(0, digest_size);
  result.imports = digests.substr(result.content.size());
  const bool is_group = result.name != result.file;
  result.origin = origin_of(is_group, result.name);
  return result;
}

void read_records(std::string_view bytes, StoreKind kind, StoreContent& content) {
  content.version =
      consume(bytes, title_of(kind)) ? parse_number(take_until(bytes, "\n")).value_or(0) : 0;
  if (content.version == 0) fail("no title");
  content.condition = content.version < format_version ? older : whole;
  if (content.version > format_version) content.condition = newer;
  if (content.condition == newer || (content.condition == older && kind == StoreKind::part)) return;
  for (ByteCursor in(bytes); !in.at_end();) {
    const std::string_view fields = in.string("a record");
    if (in.string("a checksum") != checksum_of(fields)) fail("a wrong checksum");
    content.results.push_back(
        (content.condition == older ? decode_version_1 : decode)(ByteCursor(fields)));
  }
}

}  // namespace

bool StoredResult::is_as_written(const std::string& folder) const {
  const std::string path = io::join_path(folder, file);
  return digest_of_profile(path) == content &&
         (imports.empty() || digest_of_profile(imports_path(path)) == imports);
}

std::string origin_of(bool is_group, std::string_view name) {
  return fmt::format("{} {}", is_group ? "group" : "file", name);
}

StoreContent read_store(const std::string& path, StoreKind kind) {
  StoreContent content;
  if (!io::exists(path)) return content;
  try {
    read_records(io::decode(io::open_file(path)).stream.take_all().view(), kind, content);
  } catch (const Error&) {
    content.condition = damaged;
  }
  return content;
}

void write_store(const std::string& path, StoreKind kind, std::span<const StoredResult> results) {
  io::create_parent_folders(path);
  io::OutputFile file(path);
  // A part may hold a whole profile. State stays plain, so that a journal can append to it.
  io::CompressingSink sink(kind == StoreKind::part ? Codec::zstd : Codec::none, file);
  Buffer pending;
  pending.append(fmt::format("{}{}\n", title_of(kind), format_version));
  for (const StoredResult& result : results) {
    pending.append(encode(result).view());
    if (pending.size() >= io::InputStream::block_size)
      sink.write(std::exchange(pending, {}).view());
  }
  sink.write(pending.view());
  sink.finish();
  file.commit();
}

Journal::Journal(std::string path) : path_(std::move(path)) {
  const StoreContent old = read_store(path_, StoreKind::state);
  if (old.condition != whole) write_store(path_, StoreKind::state, old.results);
  file_ = io::Descriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file_.get() < 0) fail("{}: cannot open it: {}", path_, io::system_error_text(path_));
}

void Journal::append(const StoredResult& result, bool sync) {
  const Buffer record = encode(result);
  {
    const std::scoped_lock lock(mutex_);
    if (error_.empty() && !io::write_all(file_, record.view()))
      error_ = io::system_error_text(path_);
    if (!error_.empty()) fail("{}: cannot write it: {}", path_, error_);
  }
  if (sync && !io::sync_to_disk(file_))
    fail("{}: cannot write it: {}", path_, io::system_error_text(path_));
}

std::string state_folder_of(const Batch& batch) {
  return io::join_path(batch.folder, ".profmill");
}

std::string state_path_of(const Batch& batch) {
  return io::join_path(state_folder_of(batch), "state");
}

std::string part_path(const Sharding& sharding, size_t index) {
  return io::join_path(sharding.parts_folder, fmt::format("{}-of-{}.part", index, sharding.count));
}

std::string part_outputs_path(const Sharding& sharding, size_t index) {
  return part_path(sharding, index) + ".tar";
}

bool is_state_name(std::string_view name) {
  const std::string_view word = take_until(name, "-");
  return (word == "state" || word == "journal" || word == "lock") &&
         name.find('.') == std::string_view::npos;
}

bool is_part_name(std::string_view name) {
  return is_digits(take_until(name, "-of-")) && is_digits(take_until(name, ".")) &&
         (name == "part" || name == "part.tar");
}

}  // namespace profmill
