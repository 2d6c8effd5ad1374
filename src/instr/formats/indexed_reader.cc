#include <algorithm>
#include <atomic>

#include "instr/formats/indexed.h"
#include "instr/formats/memprof.h"
#include "instr/formats/pieces.h"
#include "util/digest.h"
#include "util/parallel.h"

namespace profmill::instr {
namespace {

/// A name in the table, and all its records.
struct Item {
  std::string_view name;
  std::string_view data;
};

class IndexedReader {
 public:
  IndexedReader(std::string_view bytes, const ReadContext& context)
      : file_(bytes), context_(context), names_(context.names()) {}

  ParsedInput read() && {
    ByteCursor in = file_;
    read_header(in);
    skip_summary(in);
    if (parsed_.properties.has(flag::context_sensitive)) skip_summary(in);
    const std::vector<Item> items = read_items(in);
    read_lists();
    const std::vector<StoredTrace> traces = read_traces();
    read_heap_profile();
    ByteCursor rest = at(end_of_data_, "the last section");
    rest.skip_zeros();
    if (!rest.at_end())
      rest.reject("{} bytes follow the last section; give each profile as a file of its own",
                  rest.remaining());

    const auto batches = split_by_cost(std::span(items), 1 << 20, [](const Item& item) {
      return item.name.size() + item.data.size();
    });
    parsed_.lists.resize(batches.size());
    for_each_index(batches.size(), 1,
                   [&](size_t i) { parsed_.lists[i] = read_records(batches[i]); });
    parsed_.properties.describes_counters = !items.empty();
    add_traces(traces, parsed_, names_);
    if (has_uniformity_) context_.warn_once({Warning::Kind::uniformity_lost});
    return std::move(parsed_);
  }

 private:
  void read_header(ByteCursor& in) {
    in.u64("the magic number");
    const ByteCursor at_version = in;
    Properties& properties = parsed_.properties;
    std::tie(version_, properties.flags) = read_version(in, {});
    if (version_ < oldest_indexed_version || version_ > newest_indexed_version) {
      at_version.reject("indexed version {} is not supported; {} to {} are", version_,
                        oldest_indexed_version, newest_indexed_version);
    }
    const bool has_memprof = properties.has(flag::memprof);
    properties.flags &= ~(flag::memprof | flag::correlated);
    properties.front_end = !properties.has(flag::ir);
    properties.format = Format::binary;
    properties.file_format = "indexed";
    properties.file_version = version_;
    properties.stated_versions = {version_};

    in.u64("the header");
    if (in.u64("the header") != 0) in.reject("the table's hash function is not MD5");
    table_offset_ = in.u64("the header");
    if (version_ >= first_version_with::memprof) memprof_offset_ = in.u64("the header");
    if (!has_memprof) memprof_offset_ = 0;
    if (version_ >= first_version_with::binary_ids) ids_offset_ = in.u64("the header");
    if (version_ >= first_version_with::traces) traces_offset_ = in.u64("the header");
    if (!properties.has(flag::temporal)) traces_offset_ = 0;
    if (version_ >= first_version_with::vtables) vtables_offset_ = in.u64("the header");
  }

  static void skip_summary(ByteCursor& in) {
    const size_t fields = in.plausible(in.u64("the summary"), 8, "the number of summary fields");
    in.bytes(
        8 * fields + 24 * in.plausible(in.u64("the summary"), 24, "the number of summary rows"),
        "the summary");
  }

  ByteCursor at(uint64_t offset, const char* section) const {
    ByteCursor in = file_;
    if (offset > in.remaining()) {
      in.bytes(in.remaining(), section);
      in.reject("the file ends before {}, at offset {}: it is cut short or damaged", section,
                offset);
    }
    in.bytes(offset, section);
    return in;
  }

  ByteCursor sized_section(uint64_t offset, const char* section) {
    ByteCursor in = at(offset, section);
    const ByteCursor content = in.slice(in.u64(section), section);
    in.bytes(padding_of(content.remaining()), section);
    end_of_data_ = std::max(end_of_data_, in.offset());
    return content;
  }

  void read_lists() {
    Properties& properties = parsed_.properties;
    if (ids_offset_ != 0) {
      parsed_.listed_binary_ids = read_binary_ids(sized_section(ids_offset_, "the binary ids"), {});
      properties.binary_ids = {parsed_.listed_binary_ids.begin(), parsed_.listed_binary_ids.end()};
    }
    if (vtables_offset_ == 0) return;
    for (const NameId name : read_name_blob(sized_section(vtables_offset_, "the vtable names"),
                                            names_, context_.setup.reading.max_input_size))
      properties.vtable_names.insert(name);
  }

  std::vector<StoredTrace> read_traces() {
    constexpr const char* what = "the temporal traces";
    if (traces_offset_ == 0) return {};
    ByteCursor in = at(traces_offset_, what);
    std::vector<StoredTrace> traces(in.plausible(in.u64(what), 16, "the number of traces"));
    parsed_.properties.trace_figures.runs = in.u64(what);
    for (auto& [weight, hashes] : traces) {
      weight = in.u64(what);
      hashes.resize(in.plausible(in.u64(what), 8, "the length of a trace"));
      for (uint64_t& hash : hashes) hash = in.u64(what);
    }
    end_of_data_ = std::max(end_of_data_, in.offset());
    return traces;
  }

  /// It has no size of its own, and goes on to the next section.
  void read_heap_profile() {
    constexpr const char* what = "the MemProf section";
    if (memprof_offset_ == 0) return;
    ByteCursor in = at(memprof_offset_, what);
    uint64_t end = file_.remaining();
    for (const uint64_t other : {table_offset_, ids_offset_, traces_offset_, vtables_offset_}) {
      if (other > memprof_offset_) end = std::min(end, other);
    }
    end_of_data_ = std::max(end_of_data_, end);
    std::string section = read_memprof(in.slice(end - memprof_offset_, what));
    if (section.empty()) return;
    if (context_.setup.drops_opaque_data)
      return context_.warn_once({Warning::Kind::memprof_dropped});
    parsed_.properties.memprof_digest = digest_of_bytes(section);
    parsed_.properties.memprof = std::move(section);
  }

  /// The chains lie between the summaries and the table, and are walked in order.
  std::vector<Item> read_items(ByteCursor& in) {
    ByteCursor table = at(table_offset_, "the table");
    const uint64_t buckets = table.u64("the table");
    const uint64_t count = table.u64("the table");
    table.bytes(8 * table.plausible(buckets, 8, "the number of buckets"), "the table");
    end_of_data_ = table.offset();
    if (table_offset_ < in.offset()) in.reject("the table starts inside the header");

    ByteCursor chains = in.slice(table_offset_ - in.offset(), "the records");
    std::vector<Item> items;
    items.reserve(chains.plausible(count, 24, "the number of names"));
    while (items.size() < count) {
      for (uint16_t left = chains.u16("a chain"); left > 0; --left) {
        chains.prefetch_ahead();
        chains.u64("a name's hash");
        const uint64_t name_size = chains.u64("a name's size");
        const uint64_t data_size = chains.u64("a record's size");
        if (name_size == 0 || name_size > NameTable::longest_name)
          chains.reject("a name is empty or over the limit of 1 MiB");
        items.push_back({chains.bytes(name_size, "a name"), chains.bytes(data_size, "a record")});
      }
    }
    if (items.size() != count || chains.remaining() >= 8)
      chains.reject("the table counts {} names, but the records differ", count);
    return items;
  }

  RecordList read_records(std::span<const Item> items) const {
    RecordList records;
    records.reserve(items.size());

    // A few at a time, so that the records are still in the cache after their names.
    constexpr size_t group_size = 128;
    std::array<std::string_view, group_size> texts;
    std::array<NameId, group_size> ids{};
    while (!items.empty()) {
      const std::span<const Item> group = items.first(std::min(items.size(), group_size));
      items = items.subspan(group.size());
      std::ranges::transform(group, texts.begin(), &Item::name);
      names_.intern_all(std::span(texts).first(group.size()), ids);
      for (size_t i = 0; i < group.size(); ++i) read_versions(ids[i], group[i].data, records);
    }
    return records;
  }

  void read_versions(NameId name, std::string_view data, RecordList& records) const {
    ByteCursor in(data, {}, static_cast<uint64_t>(data.begin() - file_.rest().begin()));
    while (!in.at_end()) {
      const uint64_t hash = in.u64("a function's hash");
      read_counters(in, in.u64("a number of counters"), {}, records.counters);
      if (version_ >= first_version_with::bitmaps) read_bitmap(in, records.bitmaps);
      read_value_block(in, {}, records);
      records.end_record(name, hash);
    }
  }

  void read_bitmap(ByteCursor& in, std::vector<uint8_t>& bitmaps) const {
    const uint64_t size = in.u64("a bitmap's size");
    if (version_ < first_version_with::packed_bitmaps) {
      for (uint64_t i = 0; i < size; ++i)
        bitmaps.push_back(static_cast<uint8_t>(in.u64("a bitmap")));
      return;
    }
    const std::string_view bytes = in.bytes(size, "a bitmap");
    bitmaps.insert(bitmaps.end(), bytes.begin(), bytes.end());
    in.bytes(padding_of(size), "a bitmap");
    if (const uint64_t uniformity = in.u64("the uniformity bits")) {
      in.bytes(uniformity, "the uniformity bits");
      in.bytes(padding_of(uniformity), "the uniformity bits");
      has_uniformity_ = true;
    }
  }

  ByteCursor file_;
  const ReadContext& context_;
  NameTable& names_;
  ParsedInput parsed_;
  unsigned version_ = 0;
  uint64_t table_offset_ = 0;
  /// Each of these four is 0 if there is no such section.
  uint64_t memprof_offset_ = 0;
  uint64_t ids_offset_ = 0;
  uint64_t traces_offset_ = 0;
  uint64_t vtables_offset_ = 0;
  uint64_t end_of_data_ = 0;
  mutable std::atomic<bool> has_uniformity_ = false;
};

}  // namespace

ParsedInput read_indexed(std::string_view bytes, const ReadContext& context) {
  return IndexedReader(bytes, context).read();
}

}  // namespace profmill::instr
