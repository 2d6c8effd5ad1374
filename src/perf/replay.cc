#include "perf/replay.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include "perf/features.h"
#include "util/counts.h"
#include "util/strings.h"

namespace profmill::perf {
namespace {

/// The bits of `sample_type`.
namespace has {
constexpr uint64_t ip = 0x1;
constexpr uint64_t thread = 0x2;
constexpr uint64_t time = 0x4;
constexpr uint64_t address = 0x8;
constexpr uint64_t counters = 0x10;
constexpr uint64_t id = 0x40;
constexpr uint64_t cpu = 0x80;
constexpr uint64_t period = 0x100;
constexpr uint64_t stream_id = 0x200;
constexpr uint64_t raw_data = 0x400;
constexpr uint64_t identifier = 0x10000;
}  // namespace has

/// The bits of `read_format`.
namespace reads {
constexpr uint64_t times = 0x3;
constexpr uint64_t id = 0x4;
constexpr uint64_t group = 0x8;
constexpr uint64_t lost = 0x10;
}  // namespace reads

/// How many records, and how many branches in those, may wait in a file that marks no rounds.
constexpr size_t most_waiting = size_t{1} << 19;
constexpr size_t most_waiting_branches = size_t{1} << 20;

size_t size_of_fields(uint64_t fields, uint64_t wanted) {
  return 8 * static_cast<size_t>(std::popcount(fields & wanted));
}

Thread read_thread(ByteCursor& in) {
  const uint32_t pid = in.u32("a process id");
  return {pid, in.u32("a thread id")};
}

void skip_counters(ByteCursor& in, const Event& event) {
  constexpr const char* field = "a sample's counters";
  const size_t member = 8 + size_of_fields(event.read_format, reads::id | reads::lost);
  const size_t members =
      (event.read_format & reads::group) != 0 ? in.plausible(in.u64(field), member, field) : 1;
  in.bytes(size_of_fields(event.read_format, reads::times) + members * member, field);
}

/// `in` is just after the sample's period.
std::vector<Branch> read_stack(ByteCursor in, const Event& event) {
  constexpr const char* field = "a branch stack";
  constexpr uint64_t has_hardware_index = 1 << 17;
  if ((event.sample_type & has::counters) != 0) skip_counters(in, event);
  if (event.has_call_stacks())
    in.bytes(8 * in.plausible(in.u64(field), 8, "a call stack's depth"), field);
  if ((event.sample_type & has::raw_data) != 0) in.bytes(in.u32(field), field);
  const uint64_t depth = in.u64(field);
  in.bytes(size_of_fields(event.branch_filter, has_hardware_index), field);
  std::vector<Branch> stack(in.plausible(depth, sizeof(Branch), "a branch stack's depth"));
  in.rest().copy(reinterpret_cast<char*>(stack.data()), stack.size() * sizeof(Branch));
  return stack;
}

}  // namespace

size_t Hit::Hash::operator()(const Hit& hit) const noexcept {
  size_t hash = hit.address;
  boost::hash_combine(hash, hit.mapping);
  boost::hash_combine(hash, uint64_t{hit.event} << 32 | hit.pid);
  return hash;
}

void Total::add(const Total& other) {
  saturated |= other.saturated;
  count = saturating_add(count, other.count, saturated);
  first = std::min(first, other.first);
  samples += other.samples;
}

void Replay::take(const Record& record) {
  using enum RecordType;
  if (record.type >= first_of_the_tool) return take_own_record(record);
  if (header_.events.empty()) record.whole.reject("a record comes before any event is described");
  if (record.type == sample) return take_sample(record);
  if (record.type == lost || record.type == RecordType::lost_samples) {
    take_loss(record);
  } else if (!header_.is_linux) {
    change_process(record);
  } else if (record.type == mmap || record.type == mmap2 || record.type == fork) {
    const uint64_t time = time_of(record);
    out_of_order_ |= time != 0 && time < released_until_ && !has_rounds_;
    schedule({time, std::string(record.whole.rest())});
  }
}

void Replay::take_loss(Record record) {
  constexpr uint16_t was_filtered_out = 1 << 15;
  ByteCursor& in = record.body;
  if (record.type == RecordType::lost) {
    in.u64("a loss record");
    lost_records_ = saturating_add(lost_records_, in.u64("a loss record"));
  } else if ((record.misc & was_filtered_out) == 0) {
    lost_samples_ = saturating_add(lost_samples_, in.u64("a loss record"));
  }
}

void Replay::take_own_record(Record record) {
  ByteCursor& in = record.body;
  switch (record.type) {
    case RecordType::attr: {
      ByteCursor at_size = in;
      at_size.u32("an event");
      const ByteCursor attr = in.slice(at_size.u32("an event"), "an event");
      return header_.add_event(attr, in);
    }
    case RecordType::feature: {
      const uint64_t number = in.u64("a feature");
      return read_feature(number, in, header_);
    }
    case RecordType::build_id:
      return read_feature(feature::build_ids, record.whole, header_);
    case RecordType::finished_round:
      // Nothing older than what the round before held can still come.
      has_rounds_ = true;
      return release(std::exchange(end_of_last_round_, latest_time_));
    case RecordType::auxtrace:
      has_trace_ = true;
      return;
    case RecordType::kernel_symbols:
      header_.kallsyms = in.bytes(in.u32("the kernel's symbols"), "the kernel's symbols");
      return;
    case RecordType::event_ids:
      for (uint64_t left = in.u64("event ids"); left > 0; --left) {
        const uint64_t event = in.u64("event ids");
        if (event >= header_.events.size())
          in.reject("an id belongs to event {}, but there are {}", event, header_.events.size());
        header_.events_by_id[in.u64("event ids")] = static_cast<uint32_t>(event);
      }
      return;
    default:
      return;
  }
}

/// All events keep their id at the same place, so the first one's layout finds it.
const Event& Replay::event_of_sample(ByteCursor body, uint32_t& index) const {
  const uint64_t fields = header_.events.front().sample_type;
  if (header_.events.size() > 1 && (fields & (has::identifier | has::id)) != 0) {
    if ((fields & has::identifier) == 0)
      body.bytes(size_of_fields(fields, has::ip | has::thread | has::time | has::address),
                 "a sample");
    index = header_.event_of(body.u64("a sample"));
  }
  return header_.events[index];
}

void Replay::take_sample(const Record& record) {
  Sample sample{.in_kernel = record.in_kernel()};
  const Event& event = event_of_sample(record.body, sample.event);
  const uint64_t fields = event.sample_type;
  ByteCursor in = record.body;
  in.bytes(size_of_fields(fields, has::identifier), "a sample");
  if ((fields & has::ip) != 0) sample.address = in.u64("a sample");
  if ((fields & has::thread) != 0) sample.thread = read_thread(in);
  const uint64_t time = (fields & has::time) != 0 ? in.u64("a sample") : 0;
  in.bytes(size_of_fields(fields, has::address | has::id | has::stream_id | has::cpu), "a sample");
  sample.period = (fields & has::period) != 0 ? in.u64("a sample") : event.period;

  ++samples_;
  sample.has_stack = counts_steps_ && event.has_branch_stacks();
  if (sample.has_stack) sample.stack = read_stack(in, event);

  if (!header_.is_linux) return count(sample);
  if (!counts_steps_ && (fields & has::counters) != 0 && (event.read_format & reads::id) != 0)
    return take_group(in, event, sample, time);
  waiting_branches_ += sample.stack.size();
  schedule({time, std::move(sample)});
}

/// With `{a,b}:S` only the leader has samples, and each member is charged its counter's growth.
void Replay::take_group(ByteCursor in, const Event& leader, Sample sample, uint64_t time) {
  const bool is_group = (leader.read_format & reads::group) != 0;
  const size_t times = size_of_fields(leader.read_format, reads::times);
  const uint64_t members = is_group ? in.u64("a sample's counters") : 1;
  in.bytes(is_group ? times : 0, "a sample's counters");
  for (uint64_t i = 0; i < members; ++i) {
    const uint64_t value = in.u64("a sample's counters");
    in.bytes(is_group ? 0 : times, "a sample's counters");
    const uint64_t id = in.u64("a sample's counters");
    in.bytes(size_of_fields(leader.read_format, reads::lost), "a sample's counters");
    const uint64_t previous =
        std::exchange(counters_[{id, leader.is_inherited() ? sample.thread.tid : 0}], value);
    sample.event = header_.event_of(id);
    sample.period = value - std::min(previous, value);
    if (sample.period != 0) schedule({time, sample});
  }
}

/// Other records end in a trailer of some of a sample's fields.
uint64_t Replay::time_of(const Record& record) const {
  const auto word_from_end = [&](size_t distance) {
    ByteCursor in = record.body;
    in.bytes(in.remaining() - distance, "a record's trailer");
    return in.u64("a record's trailer");
  };
  const Event* event = &header_.events.front();
  if (!event->has_trailers()) return 0;
  if ((event->sample_type & has::identifier) != 0)
    event = &header_.events[header_.event_of(word_from_end(8))];
  if ((event->sample_type & has::time) == 0) return 0;
  return word_from_end(size_of_fields(
      event->sample_type, has::time | has::id | has::stream_id | has::cpu | has::identifier));
}

void Replay::schedule(Waiting waiting) {
  // Without times on both samples and mappings, the file's order is all that there is.
  if (!header_.events.front().has_trailers()) waiting.time = 0;
  latest_time_ = std::max(latest_time_, waiting.time);
  waiting_.push_back(std::move(waiting));
  if (latest_time_ == 0) return release(0);
  if (has_rounds_ || (waiting_.size() < most_waiting && waiting_branches_ < most_waiting_branches))
    return;
  std::ranges::stable_sort(waiting_, {}, &Waiting::time);
  release(waiting_[waiting_.size() / 2].time);
}

void Replay::release(uint64_t until) {
  if (!std::ranges::is_sorted(waiting_, {}, &Waiting::time))
    std::ranges::stable_sort(waiting_, {}, &Waiting::time);
  const auto end = std::ranges::upper_bound(waiting_, until, {}, &Waiting::time);
  for (const Waiting& waiting : std::span(waiting_.begin(), end)) {
    if (const auto* const sample = std::get_if<Sample>(&waiting.item)) {
      count(*sample);
      waiting_branches_ -= sample->stack.size();
    } else {
      change_process(parse_record(
          ByteCursor(std::get<std::string>(waiting.item), "a mapping or fork record")));
    }
  }
  waiting_.erase(waiting_.begin(), end);
  released_until_ = until;
}

void Replay::count(const Sample& sample) {
  if (sample.has_stack)
    return step_counter_.add_stack(sample.stack, sample.thread, 1, steps_[sample.event]);
  Hit hit{processes_.find(sample.thread, sample.in_kernel, sample.address), sample.address,
          sample.event};
  if (hit.mapping == nullptr) {
    hit.pid = sample.in_kernel ? 0 : sample.thread.pid;
  } else if (header_.is_linux && hit.mapping->is_anonymous()) {
    hit.pid = sample.thread.pid;
  } else if (header_.is_linux && !hit.mapping->in_kernel) {
    // Each process has its files at other addresses, and their hits are to add up.
    hit.address -= hit.mapping->start;
    const Mapping*& rebased = rebased_[hit.mapping];
    if (rebased == nullptr)
      rebased = processes_.keep({.path = hit.mapping->path,
                                 .file_offset = hit.mapping->file_offset,
                                 .build_id = hit.mapping->build_id});
    hit.mapping = rebased;
  }
  Total& total = hits_.try_emplace(hit, Total{.first = hits_.size()}).first->second;
  ++total.samples;
  total.count = saturating_add(total.count, sample.period, total.saturated);
}

void Replay::change_process(Record record) {
  ByteCursor& in = record.body;
  if (record.type == RecordType::mmap || record.type == RecordType::mmap2) return map(record);
  if (record.type == RecordType::comm) return processes_.see(read_thread(in));
  if (record.type != RecordType::fork && record.type != RecordType::exit) return;
  const auto [pid, parent_pid] = read_thread(in);
  const auto [tid, parent_tid] = read_thread(in);
  record.type == RecordType::fork ? processes_.fork({pid, tid}, {parent_pid, parent_tid})
                                  : processes_.exit({pid, tid});
}

void Replay::map(Record record) {
  constexpr const char* field = "a mapping";
  constexpr uint16_t has_build_id = 0x4000;
  constexpr uint32_t jit_code = 0x4000;
  ByteCursor& in = record.body;
  const Thread thread = read_thread(in);
  Mapping mapping{.start = in.u64(field), .in_kernel = record.in_kernel()};
  const uint64_t size = in.u64(field);
  mapping.file_offset = in.u64(field);
  if (record.type == RecordType::mmap2) {
    const std::string_view identity = in.bytes(24, field);
    if ((record.misc & has_build_id) != 0)
      mapping.build_id = identity.substr(4, static_cast<uint8_t>(identity[0]));
    mapping.is_jit = (in.u32(field) & jit_code) != 0;
    in.u32(field);
  }
  mapping.path = in.c_string(field);
  processes_.map(thread, mapping, size);
}

void Replay::read(io::InputStream& stream, uint64_t max_size, Warnings& warnings) {
  stream.limit_size(max_size);
  Container container(stream, header_);
  for_each_record(stream, {container.data_offset(), container.data_size(), max_size},
                  [&](const Record& record) { take(record); });
  if (header_.events.empty())
    fail("offset {}: the recording describes no event: it is cut short", container.data_offset());
  release(max_count);
  container.read_features();
  if (const uint64_t lost = lost_samples())
    warnings.push_back({Warning::Kind::lost_records, {lost, saturating_add(lost, samples_)}});
  if (out_of_order_) warnings.push_back({Warning::Kind::late_mappings});
}

}  // namespace profmill::perf
