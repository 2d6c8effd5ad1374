#include <algorithm>

#include "instr/formats/indexed.h"
#include "instr/formats/pieces.h"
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
  IndexedReader(std::string_view bytes, NameTable& names) : file_(bytes), names_(names) {}

  ParsedInput read() && {
    ByteCursor in = file_;
    read_header(in);
    skip_summary(in);
    if (parsed_.properties.has(flag::context_sensitive)) skip_summary(in);
    const std::vector<Item> items = read_items(in);
    if (version_ >= first_version_with::binary_ids && ids_offset_ != 0) {
      read_binary_ids(sized_section(ids_offset_, "the binary ids"), {},
                      parsed_.properties.binary_ids);
    }
    if (version_ >= first_version_with::vtables && vtables_offset_ != 0) {
      for (const NameId name :
           read_name_blob(sized_section(vtables_offset_, "the vtable names"), names_))
        parsed_.properties.vtable_names.insert(name);
    }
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
    properties.front_end = !properties.has(flag::ir);
    properties.format = Format::binary;
    properties.file_format = "indexed";
    properties.file_version = version_;
    properties.stated_versions = {version_};

    in.u64("the header");
    if (in.u64("the header") != 0) in.reject("the table's hash function is not MD5");
    table_offset_ = in.u64("the header");
    if (version_ >= first_version_with::memprof) in.u64("the header");
    if (version_ >= first_version_with::binary_ids) ids_offset_ = in.u64("the header");
    if (version_ >= first_version_with::traces) in.u64("the header");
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
      for (uint64_t left = version_ >= first_version_with::bitmaps ? in.u64("a bitmap's size") : 0;
           left > 0; --left) {
        records.bitmaps.push_back(static_cast<uint8_t>(in.u64("a bitmap")));
      }
      read_value_block(in, {}, records);
      records.end_record(name, hash);
    }
  }

  ByteCursor file_;
  NameTable& names_;
  ParsedInput parsed_;
  unsigned version_ = 0;
  uint64_t table_offset_ = 0;
  uint64_t ids_offset_ = 0;
  uint64_t vtables_offset_ = 0;
  uint64_t end_of_data_ = 0;
};

}  // namespace

ParsedInput read_indexed(std::string_view bytes, NameTable& names) {
  return IndexedReader(bytes, names).read();
}

}  // namespace profmill::instr
