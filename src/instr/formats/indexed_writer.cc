#include <algorithm>
#include <bit>

#include <tbb/parallel_sort.h>

#include "instr/formats/indexed.h"
#include "instr/formats/pieces.h"
#include "instr/summary.h"
#include "util/parallel.h"

namespace profmill::instr {
namespace {

struct Item {
  uint64_t bucket = 0;
  const Function* function = nullptr;
  uint64_t name_hash = 0;
};

class IndexedWriter {
 public:
  IndexedWriter(const Profile& profile, unsigned version)
      : profile_(profile),
        version_(version),
        items_(profile.functions.size()),
        // As in LLVM: the table is less than three quarters full.
        bucket_offsets_(items_.size() <= 2 ? 1 : std::bit_ceil(items_.size() * 4 / 3 + 1)) {
    for_each_index(items_.size(), 256, [&](size_t i) {
      const uint64_t hash = profile.names->md5(profile.functions[i].name);
      items_[i] = {hash % bucket_offsets_.size(), &profile.functions[i], hash};
    });
    tbb::parallel_sort(items_, [](const Item& a, const Item& b) {
      return std::tie(a.bucket, a.name_hash, a.function) <
             std::tie(b.bucket, b.name_hash, b.function);
    });
  }

  void write(io::Sink& sink) {
    Buffer summaries;
    write_summary(Records::plain, summaries);
    if (profile_.properties.has(flag::context_sensitive))
      write_summary(Records::context_sensitive, summaries);
    uint64_t offset = header(0, 0, 0).size() + summaries.size();
    const std::vector<Buffer> chains = encode_chains(offset);

    Buffer tail;
    tail.append('\0', padding_of(offset));
    const uint64_t table_offset = offset + tail.size();
    tail.append_u64(bucket_offsets_.size());
    tail.append_u64(items_.size());
    for (const uint64_t bucket : bucket_offsets_) tail.append_u64(bucket);
    const uint64_t ids_offset = offset + tail.size();
    if (version_ >= first_version_with::binary_ids)
      write_sized([&](Buffer& out) { write_binary_ids(profile_.properties.binary_ids, out); },
                  tail);
    const uint64_t vtables_offset = offset + tail.size();
    if (version_ >= first_version_with::vtables)
      write_sized([&](Buffer& out) { write_vtable_names(out); }, tail);

    sink.write(header(table_offset, ids_offset, vtables_offset).view());
    sink.write(summaries.view());
    for (const Buffer& piece : chains) sink.write(piece.view());
    sink.write(tail.view());
  }

 private:
  Buffer header(uint64_t table_offset, uint64_t ids_offset, uint64_t vtables_offset) const {
    Buffer out;
    out.append(indexed_magic);
    for (const uint64_t field :
         {version_ | profile_.properties.flags, uint64_t{0}, uint64_t{0}, table_offset})
      out.append_u64(field);
    if (version_ >= first_version_with::memprof) out.append_u64(0);
    if (version_ >= first_version_with::binary_ids) out.append_u64(ids_offset);
    if (version_ >= first_version_with::traces) out.append_u64(0);
    if (version_ >= first_version_with::vtables) out.append_u64(vtables_offset);
    return out;
  }

  void write_summary(Records which, Buffer& out) const {
    const Summary summary = summarize(profile_, which);
    out.append_u64(summary.fields().size());
    out.append_u64(summary.rows.size());
    for (const uint64_t field : summary.fields()) out.append_u64(field);
    for (const CutoffRow& row : summary.rows) {
      for (const uint64_t field : {uint64_t{row.cutoff}, row.minimum, row.counts})
        out.append_u64(field);
    }
  }

  template <class Write>
  static void write_sized(const Write& write_content, Buffer& out) {
    Buffer content;
    write_content(content);
    out.append_u64(content.size());
    out.append(content.view());
    out.append('\0', padding_of(content.size()));
  }

  void write_vtable_names(Buffer& out) const {
    std::vector<NameId> names(profile_.properties.vtable_names.begin(),
                              profile_.properties.vtable_names.end());
    profile_.names->sort(names);
    write_name_blob(names, *profile_.names, out);
  }

  /// Fills in the buckets' offsets, and moves `offset` from the start of the chains to their end.
  std::vector<Buffer> encode_chains(uint64_t& offset) {
    const auto batches = split_by_cost(std::span(items_), counters_per_task, [](const Item& item) {
      return size_estimate(*item.function);
    });
    std::vector<Buffer> pieces(batches.size());
    for_each_index(batches.size(), 1, [&](size_t i) {
      Buffer out;
      Buffer data;
      for (const Item& item : batches[i]) {
        if (starts_chain(item)) {
          bucket_offsets_[item.bucket] = out.size();
          const auto* const end =
              std::find_if(&item, std::as_const(items_).data() + items_.size(),
                           [&](const Item& other) { return other.bucket != item.bucket; });
          out.append_u16(static_cast<uint16_t>(end - &item));
        }
        write_item(item, data, out);
      }
      pieces[i] = std::move(out);
    });
    for (size_t i = 0; i < batches.size(); offset += pieces[i++].size()) {
      for (const Item& item : batches[i]) {
        if (starts_chain(item)) bucket_offsets_[item.bucket] += offset;
      }
    }
    return pieces;
  }

  bool starts_chain(const Item& item) const {
    return &item == items_.data() || (&item - 1)->bucket != item.bucket;
  }

  void write_item(const Item& item, Buffer& data, Buffer& out) const {
    data.truncate(0);
    for (const Record& record : item.function->records) {
      data.append_u64(record.hash);
      data.append_u64(record.counters.size());
      for (const uint64_t counter : record.counters) data.append_u64(counter);
      if (version_ >= first_version_with::bitmaps) data.append_u64(record.bitmap.size());
      for (const uint8_t byte : record.bitmap) data.append_u64(byte);
      write_value_block(record, data);
    }
    const std::string_view name = profile_.names->text(item.function->name);
    for (const uint64_t field : {item.name_hash, name.size(), data.size()}) out.append_u64(field);
    out.append(name);
    out.append(data.view());
  }

  const Profile& profile_;
  unsigned version_;
  std::vector<Item> items_;
  std::vector<uint64_t> bucket_offsets_;
};

}  // namespace

void write_indexed(const Profile& profile, unsigned version, io::Sink& sink) {
  IndexedWriter(profile, version).write(sink);
}

}  // namespace profmill::instr
