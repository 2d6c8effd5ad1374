#include <algorithm>
#include <bit>

#include "instr/formats/indexed.h"
#include "instr/formats/memprof.h"
#include "instr/formats/pieces.h"
#include "instr/model/summary.h"
#include "io/sink.h"
#include "util/parallel.h"
#include "util/parallel_sort.h"

namespace profmill::instr {
namespace {

struct Item {
  uint64_t bucket = 0;
  const Function* function = nullptr;
  uint64_t name_hash = 0;
  std::string_view name;
  uint64_t size = 0;
};

/// Where each section starts; 0 if there is none.
struct Offsets {
  uint64_t table = 0;
  uint64_t memprof = 0;
  uint64_t binary_ids = 0;
  uint64_t traces = 0;
  uint64_t vtables = 0;
};

class IndexedWriter {
 public:
  IndexedWriter(const Profile& profile, unsigned version)
      : profile_(profile),
        version_(version),
        items_(profile.functions.size()),
        // As in LLVM: the table is less than three quarters full.
        bucket_offsets_(items_.size() <= 2 ? 1 : std::bit_ceil(items_.size() * 4 / 3 + 1)) {
    // Both have steps that only one thread can do, during which the other uses the cores.
    side_by_side([&] { fill_items(); },
                 [&] {
                   write_summary(Records::plain, summaries_);
                   if (profile_.properties.has(flag::context_sensitive))
                     write_summary(Records::context_sensitive, summaries_);
                 });
  }

  void write(io::Sink& sink) {
    const size_t header_size = header({}).size();
    sink.write_header_last(header_size,
                           [&](io::Sink& body) { return write_body(header_size, body); });
  }

 private:
  void fill_items() {
    for_each_range(items_.size(), 256, [&](size_t begin, size_t end) {
      // All texts are found first, so that those waits for memory overlap.
      std::vector<std::string_view> texts;
      for (size_t i = begin; i < end; ++i)
        texts.push_back(profile_.names->text(profile_.functions[i].name));
      for (size_t i = begin; const std::string_view name : fetched_ahead(std::span(texts))) {
        const Function& function = profile_.functions[i];
        const uint64_t hash = md5_of(name);
        items_[i++] = {hash % bucket_offsets_.size(), &function, hash, name,
                       size_estimate(function)};
      }
    });
    sort_in_parallel(items_, [](const Item& a, const Item& b) {
      return std::tie(a.bucket, a.name_hash, a.function) <
             std::tie(b.bucket, b.name_hash, b.function);
    });
  }

  /// Returns the header.
  Buffer write_body(size_t header_size, io::Sink& sink) {
    io::CountingSink body(&sink);
    body.write(summaries_.view());
    write_chains(header_size + body.size(), body);
    const uint64_t offset = header_size + body.size();

    Buffer tail;
    tail.append('\0', padding_of(offset));
    const auto here = [&] { return offset + tail.size(); };
    const Properties& properties = profile_.properties;
    Offsets offsets{.table = here()};
    tail.append_u64(bucket_offsets_.size());
    tail.append_u64(items_.size());
    for (const uint64_t bucket : bucket_offsets_) tail.append_u64(bucket);
    if (!properties.memprof.empty()) {
      offsets.memprof = here();
      tail.append(memprof_at(properties.memprof, offsets.memprof));
    }
    offsets.binary_ids = here();
    if (version_ >= first_version_with::binary_ids)
      write_sized([&](Buffer& out) { write_binary_ids(properties.binary_ids, out); }, tail);
    offsets.vtables = here();
    if (version_ >= first_version_with::vtables)
      write_sized([&](Buffer& out) { write_vtable_names(out); }, tail);
    if (version_ >= first_version_with::traces && properties.has(flag::temporal)) {
      offsets.traces = here();
      write_traces(tail);
    }

    body.write(tail.view());
    return header(offsets);
  }

  Buffer header(const Offsets& offsets) const {
    const uint64_t flags = (profile_.properties.flags & ~flag::temporal) |
                           (offsets.memprof != 0 ? flag::memprof : 0) |
                           (offsets.traces != 0 ? flag::temporal : 0);
    Buffer out;
    out.append(indexed_magic);
    for (const uint64_t field : {version_ | flags, uint64_t{0}, uint64_t{0}, offsets.table})
      out.append_u64(field);
    if (version_ >= first_version_with::memprof) out.append_u64(offsets.memprof);
    if (version_ >= first_version_with::binary_ids) out.append_u64(offsets.binary_ids);
    if (version_ >= first_version_with::traces) out.append_u64(offsets.traces);
    if (version_ >= first_version_with::vtables) out.append_u64(offsets.vtables);
    return out;
  }

  void write_traces(Buffer& out) const {
    out.append_u64(profile_.traces.size());
    out.append_u64(profile_.properties.trace_figures.runs);
    if (profile_.traces.empty()) return;
    std::vector<uint64_t> hashes(profile_.names->size());
    for (const Item& item : items_) hashes[index_of(item.function->name)] = item.name_hash;
    for (const Trace& trace : profile_.traces) {
      out.append_u64(trace.weight);
      out.append_u64(trace.functions.size());
      for (const NameId name : trace.functions) {
        const uint64_t hash = hashes[index_of(name)];
        out.append_u64(hash != 0 ? hash : profile_.names->md5(name));
      }
    }
  }

  void write_bitmap(const std::vector<uint8_t>& bitmap, Buffer& out) const {
    out.append_u64(bitmap.size());
    if (version_ < first_version_with::packed_bitmaps) {
      for (const uint8_t byte : bitmap) out.append_u64(byte);
      return;
    }
    for (const uint8_t byte : bitmap) out.append(static_cast<char>(byte));
    out.append('\0', padding_of(bitmap.size()));
    out.append_u64(0);  // the size of the uniformity bits, which only GPUs have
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

  /// Fills in the buckets' offsets. The chains start at `offset`.
  void write_chains(uint64_t offset, io::Sink& sink) {
    const auto batches =
        split_by_cost(std::span(items_), 2 * counters_per_task, std::mem_fn(&Item::size));
    const auto encode = [&](size_t i, Buffer& out) {
      Buffer data;
      const std::span<const Item> batch = batches[i];
      for (size_t place = 0; const Item& item : batch) {
        const auto ahead = [&](size_t turns) -> const Item& {
          return batch[std::min(place + turns, batch.size() - 1)];
        };
        prefetch(ahead(9).function, sizeof(Function));
        prefetch_pointers(*ahead(6).function);
        prefetch_contents(*ahead(3).function);
        prefetch(ahead(3).name.data(), ahead(3).name.size());
        ++place;
        if (starts_chain(item)) {
          bucket_offsets_[item.bucket] = out.size();
          const auto* const end =
              std::find_if(&item, std::as_const(items_).data() + items_.size(),
                           [&](const Item& other) { return other.bucket != item.bucket; });
          out.append_u16(static_cast<uint16_t>(end - &item));
        }
        write_item(item, data, out);
      }
    };
    const std::vector<uint64_t> starts = io::write_in_order(batches.size(), encode, sink);
    for (size_t i = 0; i < batches.size(); ++i) {
      for (const Item& item : batches[i]) {
        if (starts_chain(item)) bucket_offsets_[item.bucket] += offset + starts[i];
      }
    }
  }

  bool starts_chain(const Item& item) const {
    return &item == items_.data() || (&item - 1)->bucket != item.bucket;
  }

  void write_item(const Item& item, Buffer& data, Buffer& out) const {
    data.truncate(0);
    for (const Record& record : item.function->records) {
      data.append_u64(record.hash);
      data.append_u64(record.counters.size());
      data.append(
          {reinterpret_cast<const char*>(record.counters.data()), 8 * record.counters.size()});
      if (version_ >= first_version_with::bitmaps) write_bitmap(record.bitmap, data);
      write_value_block(record, data);
    }

    for (const uint64_t field : {item.name_hash, item.name.size(), data.size()})
      out.append_u64(field);
    out.append(item.name);
    out.append(data.view());
  }

  const Profile& profile_;
  unsigned version_;
  Buffer summaries_;
  std::vector<Item> items_;
  std::vector<uint64_t> bucket_offsets_;
};

}  // namespace

void write_indexed(const Profile& profile, unsigned version, io::Sink& sink) {
  IndexedWriter(profile, version).write(sink);
}

}  // namespace profmill::instr
