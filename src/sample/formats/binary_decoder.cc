#include "sample/formats/binary_decoder.h"

#include "sample/formats/binary_layout.h"
#include "util/parallel.h"

namespace profmill::sample::binary {

uint64_t read_preamble(ByteCursor& in) {
  in.uleb("the magic number");
  const ByteCursor at_version = in;
  const uint64_t found = in.uleb("the version");
  if (found == version || found == newest_version) return found;
  at_version.reject("format version {}{} is not supported; {} and {} are", found,
                    found == 105 ? " (composite profiles)" : "", version, newest_version);
}

uint64_t read_summary(ByteCursor& in) {
  for (int field = 0; field < 4; ++field) in.uleb("the summary");
  const uint64_t functions = in.uleb("the summary");
  const size_t rows = in.plausible(in.uleb("the summary"), 3, "the number of summary rows");
  for (size_t field = 0; field < 3 * rows; ++field) in.uleb("the summary");
  return functions;
}

std::vector<NameId> read_strings(ByteCursor& in, size_t limit, NameTable& names) {
  std::vector<std::string_view> texts;
  while (texts.size() < limit && !in.at_end()) {
    const ByteCursor start = in;
    texts.push_back(in.c_string("a name"));
    if (texts.back().size() > NameTable::longest_name)
      start.reject("a name is over the limit of 1 MiB");
  }
  std::vector<NameId> ids(texts.size());
  for_each_range(ids.size(), 4096, [&](size_t begin, size_t end) {
    names.intern_all(std::span(texts).subspan(begin, end - begin), std::span(ids).subspan(begin));
  });
  return ids;
}

std::vector<NameId> read_names(ByteCursor& in, NameTable& names) {
  const size_t count = in.plausible(in.uleb("the number of names"), 1, "the number of names");
  std::vector<NameId> ids = read_strings(in, count, names);
  if (ids.size() < count) in.c_string("the name table");
  return ids;
}

[[gnu::always_inline]] inline NameId Decoder::read_name() {
  const uint64_t index = in_.uleb("a name index");
  if (index >= tables_.names.size()) [[unlikely]] {
    in_.reject("name index {} is outside the table of {} names", index, tables_.names.size());
  }
  return tables_.names[index];
}

NameId Decoder::read_key(std::vector<Frame>& callers) {
  if (!tables_.has_contexts) return read_name();
  const uint64_t index = in_.uleb("a context index");
  if (index >= tables_.contexts.size()) {
    in_.reject("context index {} is outside the table of {} contexts", index,
               tables_.contexts.size());
  }
  const std::vector<Frame>& frames = tables_.contexts[index];
  if (tables_.frames_left.fetch_sub(std::ssize(frames)) < std::ssize(frames))
    fail("its contexts are used again and again, which no compiler does: the file is damaged");
  callers.assign(frames.begin(), frames.end() - 1);
  return frames.back().name;
}

[[gnu::always_inline]] inline Location Decoder::read_location() {
  const uint32_t line = in_.uleb32("a line offset");
  return {line, in_.uleb32("a discriminator")};
}

[[gnu::always_inline]] inline Location Decoder::read_short_location() {
  const Location location = read_location();
  if (location.line() > max_line_offset) [[unlikely]] {
    in_.reject("the line offset {} is above {}", location.line(), max_line_offset);
  }
  return location;
}

std::vector<Frame> Decoder::read_context() {
  std::vector<Frame> frames(in_.plausible(in_.uleb("a context"), 3, "the number of frames"));
  if (frames.empty()) in_.reject("a context has no frames");
  for (Frame& frame : frames) {
    frame.name = read_name();
    frame.call = read_short_location();
  }
  return frames;
}

[[gnu::always_inline]] inline void Decoder::open_function(Location location, NameId name,
                                                          uint64_t total) {
  if (builder_.depth() > max_inline_depth) [[unlikely]] {
    in_.reject("{}", depth_limit_message);
  }
  builder_.open({EntryKind::function, location, name, total});
}

Function Decoder::read_function() {
  Function function;
  function.head = in_.uleb("a head count");
  const NameId name = read_key(function.callers);
  open_function({}, name, in_.uleb("a total"));
  read_body();
  function.tree = builder_.finish(function.account);
  return function;
}

void Decoder::read_body() {
  for (uint64_t lines = in_.uleb("a number of lines"); lines > 0; --lines) read_line();
  for (uint64_t inlinees = in_.uleb("a number of inlinees"); inlinees > 0; --inlinees) {
    const Location location = read_location();
    const NameId name = read_name();
    open_function(location, name, in_.uleb("a total"));
    read_body();
    builder_.close();
  }
  if (!tables_.has_vtables) return;
  for (uint64_t sites = in_.uleb("a number of vtable sites"); sites > 0; --sites) {
    const Location location = read_short_location();
    read_named_counts(in_.uleb("a number of vtables"), {EntryKind::vtable, location, {}, 0});
  }
}

[[gnu::always_inline]] inline void Decoder::read_line() {
  const Location location = read_short_location();
  const Entry line{EntryKind::line, location, {}, in_.uleb("a count")};
  const uint64_t targets = in_.uleb("a number of call targets");
  if (targets == 0) return builder_.add(line);
  builder_.open(line);
  read_named_counts(targets, {EntryKind::target, {}, {}, 0});
  builder_.close();
}

void Decoder::read_named_counts(size_t count, Entry entry) {
  for (; count > 0; --count) {
    entry.name = read_name();
    entry.count = in_.uleb("a target's count");
    builder_.add(entry);
  }
}

Function Decoder::read_metadata(MetadataFields fields) {
  Function function;
  open_function({}, read_key(function.callers), 0);
  read_metadata_body(fields);
  function.tree = builder_.finish(function.account);
  return function;
}

void Decoder::read_metadata_body(MetadataFields fields) {
  const uint64_t checksum = fields.checksums ? in_.uleb("a checksum") : 0;
  const uint64_t attributes = fields.attributes ? in_.uleb32("attributes") : 0;
  const uint64_t inlinees = tables_.has_contexts ? 0 : in_.uleb("a number of inlinees");
  for (uint64_t i = 0; i < inlinees; ++i) {
    const Location location = read_location();
    open_function(location, read_name(), 0);
    read_metadata_body(fields);
    builder_.close();
  }
  if (checksum != 0) builder_.add({EntryKind::checksum, {}, {}, checksum});
  if (attributes != 0) builder_.add({EntryKind::attributes, {}, {}, attributes});
}

}  // namespace profmill::sample::binary
