#include "perf/header.h"

#include "perf/features.h"
#include "util/counts.h"

namespace profmill::perf {
namespace {

constexpr std::string_view magic = "PERFILE2";
constexpr std::string_view big_endian_magic = "2ELIFREP";
constexpr size_t header_size = 104;
constexpr size_t pipe_header_size = 16;
constexpr size_t span_size = 16;

}  // namespace

bool is_recording(std::string_view start) {
  return (start.starts_with(magic) || start.starts_with(big_endian_magic)) &&
         start.substr(0, pipe_header_size).find('\0') != std::string_view::npos;
}

void Header::add_event(ByteCursor attr, ByteCursor ids) {
  constexpr const char* field = "an event";
  Event& event = events.emplace_back();
  event.type = attr.u32(field);
  attr.u32(field);
  for (uint64_t* value :
       {&event.config, &event.period, &event.sample_type, &event.read_format, &event.flags})
    *value = attr.u64(field);
  // The oldest recordings end before this field.
  constexpr size_t fields_between = 24;
  if (attr.remaining() >= fields_between + 8) {
    attr.bytes(fields_between, field);
    event.branch_filter = attr.u64(field);
  }
  while (!ids.at_end())
    events_by_id[ids.u64("an event's id")] = static_cast<uint32_t>(events.size() - 1);
}

uint32_t Header::event_of(uint64_t id) const {
  const auto found = events_by_id.find(id);
  return found == events_by_id.end() ? 0 : found->second;
}

std::string Header::build_id_of(const Mapping& mapping) const {
  if (!mapping.build_id.empty()) return mapping.build_id;
  if (!mapping.is_kernel_itself()) {
    const auto listed = build_ids.find(mapping.path);
    return listed == build_ids.end() ? "" : listed->second;
  }
  for (const auto& [path, id] : build_ids) {
    if (path.starts_with(kernel_name) || path.ends_with("vmlinux")) return id;
  }
  return "";
}

Container::Container(io::InputStream& stream, Header& header) : stream_(stream), header_(header) {
  ByteCursor in(stream.peek(header_size));
  if (!is_recording(in.rest())) {
    if (in.at_end()) fail("the file is empty");
    in.reject(
        "not a perf.data recording; for a compiler profile, use 'profmill merge' or 'profmill "
        "show'");
  }
  if (in.rest().starts_with(big_endian_magic)) in.reject("big-endian recordings are not supported");
  in.u64("the magic number");
  if (in.u64("the header") == pipe_header_size) {
    header.is_linux = true;
    stream.consume(data_offset_ = pipe_header_size);
    return;
  }

  const uint64_t entry_size = in.u64("the header");
  const uint64_t events_offset = in.u64("the header");
  const uint64_t events_size = in.u64("the header");
  data_offset_ = in.u64("the header");
  data_size_ = in.u64("the header");
  in.bytes(span_size, "the header");
  for (size_t bit = 0; const char byte : in.bytes(features_.size() / 8, "the header")) {
    for (int i = 0; i < 8; ++i) features_[bit++] = (byte >> i & 1) != 0;
  }
  header.is_linux = features_[feature::event_descriptions];
  if (features_[feature::directory])
    in.reject(
        "it is a part of a folder from 'perf record --threads'; make one file of the folder with "
        "'perf inject -i FOLDER -o - >FILE'");
  if (data_size_ == 0 && header.is_linux)
    in.reject("the recording has no data: perf did not finish it");

  read_events(entry_size, events_offset, events_size);
  span_at(data_offset_, 0, "the records");
  stream.consume(data_offset_);
}

/// Nothing has been consumed yet. Events nearly always precede the records, so little is buffered.
ByteCursor Container::span_at(uint64_t offset, uint64_t size, const char* what) {
  ByteCursor file(stream_.peek(saturating_add(offset, size)));
  file.bytes(offset, what);
  return file.slice(size, what);
}

void Container::read_events(uint64_t entry_size, uint64_t offset, uint64_t size) {
  if (entry_size < 64 || size == 0 || size % entry_size != 0)
    fail("offset 16: the events take {} bytes at {} each: the file is damaged", size, entry_size);
  span_at(offset, size, "the events");
  uint64_t all_ids = 0;
  for (uint64_t entry = offset; entry < offset + size; entry += entry_size) {
    ByteCursor span = span_at(entry + entry_size - span_size, span_size, "an event");
    const uint64_t ids_offset = span.u64("an event");
    const uint64_t ids_size = span.u64("an event");
    // This may move the buffer, so the attr is looked up after it.
    const ByteCursor ids = span_at(ids_offset, ids_size, "an event's ids");
    all_ids += ids_size;
    if (all_ids > stream_.buffered().size())
      ids.reject("the events' ids overlap: the file is damaged");
    header_.add_event(span_at(entry, entry_size - span_size, "an event"), ids);
  }
}

void Container::read_features() {
  const Buffer tail = stream_.take_all();
  const uint64_t base = data_offset_ + data_size_.value_or(0);
  const ByteCursor after_data(tail.view(), {}, base);
  ByteCursor spans = after_data;
  for (size_t number = 0; number < features_.size(); ++number) {
    if (!features_[number]) continue;
    const uint64_t offset = spans.u64("the table of features");
    const uint64_t size = spans.u64("the table of features");
    if (size == 0) continue;
    if (offset < base)
      spans.reject("feature {} lies before the end of the records: the file is damaged", number);
    ByteCursor in = after_data;
    in.bytes(offset - base, "a feature");
    const ByteCursor payload = in.slice(size, "a feature");
    if (number != feature::files_protobuf || !features_[feature::files])
      read_feature(number, payload, header_);
  }
}

}  // namespace profmill::perf
