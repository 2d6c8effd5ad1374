#include <algorithm>
#include <numeric>
#include <optional>

#include "instr/formats/correlation.h"
#include "instr/formats/raw.h"
#include "instr/model/names.h"
#include "util/digest.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

/// No program counts this far, so a larger counter is memory that was overwritten.
constexpr uint64_t largest_plausible_counter = uint64_t{1} << 56;

/// Turns the addresses that value sites recorded into hashes of names; 0 if there is none.
class AddressBook {
 public:
  explicit AddressBook(const RawLayout& layout) : vtables_(layout.vtables()) {
    for (size_t i = 0; i < layout.record_count(); ++i) {
      if (const RawRecord record = layout.record(i); record.address != 0)
        functions_.emplace_back(record.address, record.name_hash);
    }
    std::ranges::sort(functions_);
    std::ranges::sort(vtables_, {}, &RawVtable::address);
  }

  uint64_t function_at(uint64_t address) const {
    const auto found = std::ranges::lower_bound(functions_, std::pair(address, uint64_t{0}));
    return found != functions_.end() && found->first == address ? found->second : 0;
  }

  uint64_t vtable_at(uint64_t address) const {
    const auto after = std::ranges::upper_bound(vtables_, address, {}, &RawVtable::address);
    return after != vtables_.begin() && address - (after - 1)->address < (after - 1)->size
               ? (after - 1)->name_hash
               : 0;
  }

 private:
  std::vector<std::pair<uint64_t, uint64_t>> functions_;
  std::vector<RawVtable> vtables_;
};

/// When a function was first called, by its module's clock.
struct FirstCall {
  uint64_t time = 0;
  uint64_t name_hash = 0;
  NameId name = NameId::empty;

  auto operator<=>(const FirstCall&) const = default;
};

/// Reads one profile of a file.
class RawReader {
 public:
  RawReader(ByteCursor& in, const ReadContext& context, std::vector<FirstCall>& first_calls)
      : in_(in),
        layout_(in),
        context_(context),
        names_(context.names()),
        first_calls_(first_calls) {}

  /// Appends the records and binary ids, and returns the properties.
  Properties read_into(ParsedInput& parsed) && {
    const std::vector<std::string> ids = read_binary_ids(layout_.binary_ids, layout_.order);
    parsed.listed_binary_ids.insert(parsed.listed_binary_ids.end(), ids.begin(), ids.end());
    Properties properties = properties_of_header();
    properties.binary_ids = {ids.begin(), ids.end()};
    for (const NameId name : read_names(layout_.vtable_names)) properties.vtable_names.insert(name);
    if (layout_.has_uniform_counters) context_.warn_once({Warning::Kind::uniformity_lost});

    const std::shared_ptr<const Names> known =
        layout_.is_correlated() ? correlate(ids) : decode_names();
    read_records(*known, properties);
    parsed.lists.push_back(std::move(records_));
    return properties;
  }

 private:
  using Names = RawNameCache::Names;

  Properties properties_of_header() const {
    Properties properties{.flags = layout_.flags & ~flag::correlated,
                          .describes_counters = !layout_.counters.at_end(),
                          .front_end = (layout_.flags & flag::ir) == 0,
                          .format = Format::binary,
                          .file_format = "raw",
                          .file_version = layout_.version};
    constexpr std::array<unsigned, 4> indexed_versions_from_8 = {7, 11, 0, 14};
    const unsigned stated = indexed_versions_from_8.at(layout_.version - 8);
    properties.has_unstated_version = stated == 0;
    if (stated != 0) properties.stated_versions = {stated};
    return properties;
  }

  size_t record_count(const Names& known) const {
    return layout_.is_correlated() ? known.correlated.size() : layout_.record_count();
  }

  RawRecord record_at(size_t i, const Names& known) const {
    return known.correlated.empty() ? layout_.record(i) : known.correlated[i];
  }

  void read_records(const Names& known, Properties& properties) {
    const size_t count = record_count(known);
    records_.reserve(count);
    records_.counters.reserve(layout_.counters.remaining() / 8);
    for (size_t i = 0; i < count; ++i) {
      const RawRecord record = record_at(i, known);
      const bool as_before =
          i < known.by_record.size() && known.by_record[i].first == record.name_hash;
      const NameId name = as_before ? known.by_record[i].second : name_of(record, known);
      read_counts(record, name);
      if (record.has_sites) read_values();
      records_.end_record(name, record.hash);
      if (properties.has_unstated_version && properties.front_end)
        properties.note_hash(record.hash, name, names_);
    }
    properties.end_hashes();
  }

  std::shared_ptr<const Names> remember(const std::string& key, std::span<const NameId> listed,
                                        std::vector<RawRecord> correlated = {}) const {
    auto decoded = std::make_shared<Names>(
        Names{.by_hash = by_hash(listed, names_), .correlated = std::move(correlated)});
    for (size_t i = 0; i < record_count(*decoded); ++i) {
      const RawRecord record = record_at(i, *decoded);
      decoded->by_record.emplace_back(record.name_hash, name_of(record, *decoded));
    }
    context_.cache.add(key, decoded);
    return decoded;
  }

  std::shared_ptr<const Names> decode_names() const {
    const std::string key = digest_of_bytes(layout_.names.rest());
    if (auto known = context_.cache.find(key)) return known;
    return remember(key, read_names(layout_.names));
  }

  std::shared_ptr<const Names> correlate(std::span<const std::string> binary_ids) const {
    if (context_.setup.skips_uncorrelated) {
      context_.warn_once({Warning::Kind::uncorrelated});
      // The names of unused functions may still be there, and `check` must find them.
      read_names(layout_.names);
      return std::make_shared<Names>();
    }
    const Correlation& binary =
        find_correlation(context_.setup.binaries, binary_ids, layout_.counters.remaining());
    const std::string key = fmt::format("{} {}", layout_.version, binary.path);
    std::shared_ptr<const Names> known = context_.cache.find(key);
    if (!known) {
      std::vector<NameId> listed = read_names(ByteCursor(binary.name_blob, "the binary's names"));
      for (const std::string& name : binary.described_names) listed.push_back(names_.intern(name));
      known = remember(key, listed, binary.records_for(layout_));
    }
    if (known->correlated.empty()) fail("{} describes none of its counters", binary.path);
    if (!layout_.bitmaps.at_end() &&
        std::ranges::none_of(known->correlated, std::identity(), &RawRecord::bitmap_size))
      context_.warn_once({Warning::Kind::bitmaps_undescribed, {}, binary.path});
    return known;
  }

  NameId name_of(const RawRecord& record, const Names& known) const {
    const auto found = known.by_hash.find(record.name_hash);
    if (found == known.by_hash.end() || found->second == NameId::empty) {
      layout_.names.reject("the names lack the one with the hash '{:#x}': the file is damaged",
                           record.name_hash);
    }
    return found->second;
  }

  ByteCursor within(ByteCursor section, uint64_t offset, uint64_t size, NameId name,
                    const char* what) const {
    if (saturating_add(offset, size) > section.remaining()) [[unlikely]] {
      section.reject("{} of {} lie outside their section: the file is damaged", what,
                     quote(names_.text(name)));
    }
    section.bytes(offset, what);
    return section.slice(size, what);
  }

  void read_counts(const RawRecord& record, NameId name) {
    const bool bytes = (layout_.flags & flag::byte_coverage) != 0;
    ByteCursor in = within(layout_.counters, record.counters_offset,
                           uint64_t{record.counters} * (bytes ? 1 : 8), name, "the counters");
    if ((layout_.flags & flag::temporal) != 0) {
      // Both 0 and the largest number mean that it was never called.
      const uint64_t time = layout_.order(in.u64("a function's timestamp"));
      if (time != 0 && time != max_count) first_calls_.push_back({time, record.name_hash, name});
    }
    if (in.at_end()) in.reject("{} has no counters", quote(names_.text(name)));
    // Records that shared counters could claim memory without end.
    counter_bytes_ += in.remaining() + record.bitmap_size;
    if (counter_bytes_ >
        most_sharing * (layout_.counters.remaining() + layout_.bitmaps.remaining())) {
      in.reject("the counters of {} overlap those of other functions: the file is damaged",
                quote(names_.text(name)));
    }
    if (bytes) {
      // The program clears a byte when it runs the block.
      for (const char byte : in.rest()) records_.counters.push_back(byte == 0 ? 1 : 0);
    } else {
      const auto count = static_cast<uint32_t>(in.remaining() / 8);
      read_counters(in, count, layout_.order, records_.counters);
      const uint64_t largest =
          *std::max_element(records_.counters.end() - count, records_.counters.end());
      if (largest > largest_plausible_counter) [[unlikely]] {
        in.reject("{} has the counter {}, above 2^56: the file is damaged",
                  quote(names_.text(name)), largest);
      }
    }
    if (record.bitmap_size == 0) return;
    const std::string_view bitmap =
        within(layout_.bitmaps, record.bitmap_offset, record.bitmap_size, name, "the bitmap bytes")
            .rest();
    records_.bitmaps.insert(records_.bitmaps.end(), bitmap.begin(), bitmap.end());
  }

  void read_values() {
    if (in_.at_end())
      in_.reject(
          "the value blocks are missing: the file is cut short, or was written in continuous mode");
    auto site = static_cast<std::ptrdiff_t>(records_.site_sizes.size());
    size_t next = records_.values.size();
    read_value_block(in_, layout_.order, records_);
    if (next == records_.values.size()) return;
    const AddressBook& addresses = addresses_ ? *addresses_ : addresses_.emplace(layout_);
    for (const ValueKind kind : {call_target, memory_size, vtable}) {
      const auto sizes =
          records_.site_sizes.begin() + std::exchange(site, site + records_.site_counts[kind]);
      for (const size_t end = std::accumulate(sizes, sizes + records_.site_counts[kind], next);
           next < end; ++next) {
        uint64_t& value = records_.values[next].value;
        if (kind != memory_size)
          value = kind == call_target ? addresses.function_at(value) : addresses.vtable_at(value);
      }
    }
  }

  /// Weak symbols can leave a few records that point at the same counters.
  static constexpr uint64_t most_sharing = 64;

  ByteCursor& in_;
  RawLayout layout_;
  std::vector<NameId> read_names(const ByteCursor& blob) const {
    return read_name_blob(blob, names_, context_.setup.reading.max_input_size);
  }

  const ReadContext& context_;
  NameTable& names_;
  std::vector<FirstCall>& first_calls_;
  RecordList records_;
  uint64_t counter_bytes_ = 0;
  std::optional<AddressBook> addresses_;
};

}  // namespace

std::shared_ptr<const RawNameCache::Names> RawNameCache::find(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = programs_.find(key);
  return found == programs_.end() ? nullptr : found->second;
}

void RawNameCache::add(const std::string& key, std::shared_ptr<const Names> names) {
  const std::scoped_lock lock(mutex_);
  programs_.emplace(key, std::move(names));
}

ParsedInput read_raw(std::string_view bytes, const ReadContext& context) {
  ParsedInput parsed;
  std::vector<FirstCall> first_calls;
  for (ByteCursor in(bytes); !in.at_end(); in.skip_zeros()) {
    const size_t offset = in.offset();
    const Properties properties = RawReader(in, context, first_calls).read_into(parsed);
    if (offset == 0) parsed.properties = properties;
    parsed.properties.require_mixable("an earlier profile in the file", properties,
                                      fmt::format("the one at offset {}", offset));
    parsed.properties.join(properties);
  }
  if (first_calls.empty()) return parsed;
  // Each module has a clock of its own, so their functions come out interleaved, as in LLVM.
  std::ranges::sort(first_calls);
  std::vector<NameId>& traced = parsed.traces.emplace_back().functions;
  for (const FirstCall& call : first_calls) traced.push_back(call.name);
  parsed.properties.trace_figures.runs = 1;
  return parsed;
}

}  // namespace profmill::instr
