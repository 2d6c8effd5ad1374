#include <algorithm>
#include <numeric>
#include <optional>

#include "instr/formats/raw.h"
#include "instr/formats/raw_layout.h"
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

/// Reads one profile of a file.
class RawReader {
 public:
  RawReader(ByteCursor& in, NameTable& names) : in_(in), layout_(in), names_(names) {}

  RecordList read(RawNameCache& cache, Properties& properties) && {
    properties = {.flags = layout_.flags,
                  .front_end = (layout_.flags & flag::ir) == 0,
                  .format = Format::binary,
                  .file_format = "raw",
                  .file_version = layout_.version};
    properties.has_unstated_version = layout_.version >= 10;
    if (!properties.has_unstated_version)
      properties.stated_versions = {layout_.version == 8 ? 7U : 11U};
    read_binary_ids(layout_.binary_ids, layout_.order, properties.binary_ids);
    for (const NameId name : read_name_blob(layout_.vtable_names, names_))
      properties.vtable_names.insert(name);

    const std::shared_ptr<const RawNameCache::Names> known = decode_names(cache);
    records_.reserve(layout_.record_count());
    records_.counters.reserve(layout_.counters.remaining() / 8);
    for (size_t i = 0; i < layout_.record_count(); ++i) {
      const RawRecord record = layout_.record(i);
      const bool as_before =
          i < known->by_record.size() && known->by_record[i].first == record.name_hash;
      const NameId name = as_before ? known->by_record[i].second : name_of(record, *known);
      read_counts(record, name);
      if (record.has_sites) read_values();
      records_.end_record(name, record.hash);
      if (properties.has_unstated_version && properties.front_end)
        properties.note_hash(record.hash, name, names_);
    }
    properties.end_hashes();
    return std::move(records_);
  }

 private:
  std::shared_ptr<const RawNameCache::Names> decode_names(RawNameCache& cache) const {
    Digest digest;
    digest.add_bytes(layout_.names.rest());
    if (auto known = cache.find(digest.hex())) return known;
    auto decoded = std::make_shared<RawNameCache::Names>();
    for (const NameId name : read_name_blob(layout_.names, names_))
      decoded->by_hash.emplace(names_.md5(name), name);
    for (size_t i = 0; i < layout_.record_count(); ++i) {
      const RawRecord record = layout_.record(i);
      decoded->by_record.emplace_back(record.name_hash, name_of(record, *decoded));
    }
    cache.add(digest.hex(), decoded);
    return decoded;
  }

  NameId name_of(const RawRecord& record, const RawNameCache::Names& known) const {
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
    if (record.counters == 0) in.reject("{} has no counters", quote(names_.text(name)));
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
      read_counters(in, record.counters, layout_.order, records_.counters);
      const uint64_t largest =
          *std::max_element(records_.counters.end() - record.counters, records_.counters.end());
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
  NameTable& names_;
  RecordList records_;
  uint64_t counter_bytes_ = 0;
  std::optional<AddressBook> addresses_;
};

}  // namespace

std::shared_ptr<const RawNameCache::Names> RawNameCache::find(const std::string& digest) const {
  const std::scoped_lock lock(mutex_);
  const auto found = programs_.find(digest);
  return found == programs_.end() ? nullptr : found->second;
}

void RawNameCache::add(const std::string& digest, std::shared_ptr<const Names> names) {
  const std::scoped_lock lock(mutex_);
  programs_.emplace(digest, std::move(names));
}

ParsedInput read_raw(std::string_view bytes, NameTable& names, RawNameCache& cache) {
  ParsedInput parsed;
  for (ByteCursor in(bytes); !in.at_end(); in.skip_zeros()) {
    const size_t offset = in.offset();
    Properties properties;
    parsed.lists.push_back(RawReader(in, names).read(cache, properties));
    if (offset == 0) parsed.properties = properties;
    parsed.properties.require_mixable("the first profile in the file", properties,
                                      fmt::format("the one at offset {}", offset));
    parsed.properties.join(properties);
  }
  return parsed;
}

}  // namespace profmill::instr
