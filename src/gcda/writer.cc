#include <algorithm>
#include <span>

#include "gcda/adding.h"
#include "gcda/format.h"

namespace profmill::gcda {
namespace {

class FileWriter {
 public:
  explicit FileWriter(const ObjectFile& object) : object_(object), outline_(object.outline) {}

  Buffer write() && {
    for (const uint32_t word : {file_magic, outline_.version.word, outline_.stamp}) put(word);
    if (outline_.version.has_checksum()) put(outline_.checksum);
    if (!outline_.is_from_clang) write_summary();
    for_each_record(object_,
                    [&](uint32_t function, CounterKind kind, uint32_t size, const Record* record) {
                      write_heads_before(function + size_t{1});
                      write_record(kind, size, record);
                    });
    write_heads_before(outline_.functions.size());
    if (outline_.is_from_clang) {
      write_summary();
      put(0);
    }
    put(0);
    return std::move(out_);
  }

 private:
  void put(uint32_t word) {
    out_.append_u32(outline_.is_big_endian ? __builtin_bswap32(word) : word);
  }

  uint32_t length_of(uint64_t words) const {
    return static_cast<uint32_t>(words * sizeof(uint32_t) / outline_.version.length_unit());
  }

  void write_summary() {
    put(summary_tag);
    put(length_of(2));
    for (const uint64_t count : {object_.summary.runs, object_.summary.sum_max})
      put(static_cast<uint32_t>(std::min(count, largest_in_summary)));
  }

  void write_heads_before(size_t end) {
    for (; heads_written_ < end; ++heads_written_) {
      const FunctionHead& head = outline_.functions[heads_written_];
      put(function_tag);
      put(length_of(head.is_placeholder() ? 0 : 3));
      if (head.is_placeholder()) continue;
      for (const uint32_t word : {head.ident, head.line_checksum, head.flow_checksum}) put(word);
    }
  }

  void write_record(CounterKind kind, uint32_t size, const Record* record) {
    put(first_counter_tag + static_cast<uint32_t>(kind) * counter_tag_step);
    if (has_sites(kind)) return write_counters(counters_of_sites(size, record));
    if (record != nullptr) return write_counters(record->counters);
    if (outline_.version.shortens_zeros() && !outline_.is_from_clang)
      return put(-length_of(2 * uint64_t{size}));
    write_counters(std::vector<uint64_t>(size));
  }

  void write_counters(const std::vector<uint64_t>& counters) {
    put(length_of(2 * counters.size()));
    for (const uint64_t counter : counters) {
      put(static_cast<uint32_t>(counter));
      put(static_cast<uint32_t>(counter >> 32));
    }
  }

  std::vector<uint64_t> counters_of_sites(uint32_t size, const Record* record) const {
    std::span<const Site> reached;
    if (record != nullptr) reached = record->sites;
    std::vector<uint64_t> counters;
    for (uint32_t index = 0; index < size; ++index) {
      const bool is_reached = !reached.empty() && reached.front().index == index;
      append_site(is_reached ? reached.front() : Site(), counters);
      if (is_reached) reached = reached.subspan(1);
    }
    return counters;
  }

  void append_site(const Site& site, std::vector<uint64_t>& counters) const {
    const Version version = outline_.version;
    std::vector<std::pair<uint64_t, uint64_t>> values = by_frequency(site);
    if (!version.has_site_sizes()) values.resize(version.values_per_site());
    const bool ends_with_total = version.values_per_site() == 1;
    if (!ends_with_total) counters.push_back(site.is_cut ? -site.total : site.total);
    if (version.has_site_sizes()) counters.push_back(values.size());
    for (const auto& [value, count] : values) counters.insert(counters.end(), {value, count});
    if (ends_with_total) counters.push_back(site.total);
  }

  const ObjectFile& object_;
  const Outline& outline_;
  Buffer out_;
  size_t heads_written_ = 0;
};

}  // namespace

Buffer write_file(const ObjectFile& object) {
  return FileWriter(object).write();
}

}  // namespace profmill::gcda
