#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <utility>

#include "io/codecs/deflate.h"
#include "io/sink.h"
#include "sample/formats/binary_encoder.h"
#include "sample/formats/binary_layout.h"
#include "sample/formats/formats.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

using binary::Section;
namespace flag = binary::flag;

uint64_t flag_if(bool condition, uint64_t flag) {
  return condition ? flag : 0;
}

/// Lays sections out one after another, and describes them in the file's header.
class SectionTable {
 public:
  struct Row {
    Section type;
    uint64_t flags = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
    /// Only of a section that is still to be compressed.
    io::BufferSink held;
  };

  static size_t header_size(size_t sections) {
    return header_start(sections).size() + 32 * sections;
  }

  SectionTable(size_t sections, bool compressed, io::Sink& body)
      : compressed_(compressed), start_(header_size(sections)), body_(&body) {}

  /// `write` returns the section's flags.
  const Row* add(Section type, const std::function<uint64_t(io::Sink&)>& write) {
    Row& row = rows_.emplace_back(Row{type});
    if (compressed_) {
      row.flags = write(row.held) | flag::compressed;
    } else {
      place(row, [&] { row.flags = write(body_); });
    }
    return &row;
  }

  /// Returns the header, which lists the rows in the given order.
  Buffer finish(std::initializer_list<const Row*> listed) {
    if (compressed_) {
      for_each_index(rows_.size(), 1, [&](size_t i) { compress(rows_[i].held.bytes); });
      for (Row& row : rows_) place(row, [&] { body_.write(row.held.bytes.view()); });
    }
    Buffer header = header_start(listed.size());
    for (const Row* row : listed) {
      for (const uint64_t field :
           {static_cast<uint64_t>(row->type), row->flags, row->offset, row->size})
        header.append_u64(field);
    }
    return header;
  }

 private:
  static Buffer header_start(size_t sections) {
    Buffer header;
    header.append(binary::extbinary_magic);
    header.append_uleb(binary::version);
    header.append_u64(sections);
    return header;
  }

  static void compress(Buffer& bytes) {
    if (bytes.size() == 0) return;
    Buffer stored;
    stored.append_uleb(bytes.size());
    stored.append_string(io::deflate_block(bytes.view()).view());
    bytes = std::move(stored);
  }

  void place(Row& row, const std::function<void()>& write) const {
    row.offset = start_ + body_.size();
    write();
    row.size = start_ + body_.size() - row.offset;
  }

  bool compressed_;
  size_t start_;
  io::CountingSink body_;
  std::deque<Row> rows_;
};

class ExtbinaryWriter {
 public:
  explicit ExtbinaryWriter(const Profile& profile)
      : profile_(profile),
        properties_(profile.properties),
        encoder_(profile, /*can_hold_vtables=*/true) {}

  void write(io::Sink& sink) {
    const size_t sections = properties_.split_layout ? 8 : 7;
    sink.write_header_last(SectionTable::header_size(sections), [&](io::Sink& body) {
      SectionTable table(sections, properties_.compressed_sections, body);
      return write_sections(table);
    });
  }

 private:
  /// The table lists offsets before their functions, and the file holds them after.
  Buffer write_sections(SectionTable& table) {
    const auto add = [&](Section type, auto method, auto... arguments) {
      return table.add(type, std::bind_front(method, this, arguments...));
    };
    const auto* const summary = add(Section::summary, &ExtbinaryWriter::write_summary);
    const auto* const names = add(Section::names, &ExtbinaryWriter::write_names);
    if (properties_.split_layout) {
      const auto* const nested = add(Section::functions, &ExtbinaryWriter::write_functions, 0U);
      const auto* const nested_offsets = add(Section::offsets, &ExtbinaryWriter::write_offsets, 0U);
      const auto* const flat =
          add(Section::functions, &ExtbinaryWriter::write_functions, flag::flat);
      const auto* const flat_offsets =
          add(Section::offsets, &ExtbinaryWriter::write_offsets, flag::flat);
      const auto* const symbols = add(Section::symbols, &ExtbinaryWriter::write_symbols);
      const auto* const metadata = add(Section::metadata, &ExtbinaryWriter::write_metadata);
      return table.finish(
          {summary, names, nested_offsets, nested, flat_offsets, flat, symbols, metadata});
    }
    const auto* const contexts = add(Section::contexts, &ExtbinaryWriter::write_contexts);
    const auto* const functions = add(Section::functions, &ExtbinaryWriter::write_functions, 0U);
    const auto* const symbols = add(Section::symbols, &ExtbinaryWriter::write_symbols);
    const auto* const offsets = add(Section::offsets, &ExtbinaryWriter::write_offsets, 0U);
    const auto* const metadata = add(Section::metadata, &ExtbinaryWriter::write_metadata);
    return table.finish({summary, names, contexts, offsets, functions, symbols, metadata});
  }

  uint64_t write_summary(io::Sink& sink) const {
    Buffer out;
    binary::write_summary(encoder_.summary(), out);
    sink.write(out.view());
    return flag_if(properties_.partial, flag::summary_partial) |
           flag_if(properties_.contexts, flag::summary_contexts) |
           flag_if(properties_.flow_sensitive, flag::summary_flow_sensitive) |
           flag_if(properties_.preinlined, flag::summary_preinlined) |
           flag_if(encoder_.has(EntryKind::vtable), flag::summary_vtables);
  }

  uint64_t write_names(io::Sink& sink) const {
    const NameTable& names = *profile_.names;
    const std::vector<NameId>& table = encoder_.names();
    Buffer out;
    out.append_uleb(table.size());
    std::atomic<bool> unique_suffixes = properties_.hashed_unique_suffixes;
    if (properties_.hashed) {
      std::vector<uint64_t> hashes(table.size());
      for_each_index(table.size(), 1024, [&](size_t i) {
        hashes[i] = names.md5(table[i]);
        if (has_unique_suffix(names.text(table[i]))) unique_suffixes = true;
      });
      for (const uint64_t hash : hashes) out.append_u64(hash);
    }
    sink.write(out.view());
    if (!properties_.hashed && binary::write_strings(table, names, sink)) unique_suffixes = true;
    // Without the last flag the compiler cuts the suffix from its own names, and finds no match.
    return flag_if(properties_.hashed, flag::names_md5 | flag::names_fixed_length) |
           flag_if(unique_suffixes, flag::names_unique_suffixes);
  }

  uint64_t write_contexts(io::Sink& sink) const {
    Buffer out;
    out.append_uleb(encoder_.contexts().size());
    for (const Function* function : encoder_.contexts()) encoder_.write_context(*function, out);
    sink.write(out.view());
    return 0;
  }

  /// In the split layout, `flags` says which half.
  uint64_t write_functions(uint64_t flags, io::Sink& sink) {
    functions_ = binary::pointers_to(profile_.functions);
    if (properties_.split_layout) {
      std::erase_if(functions_, [&](const Function* function) {
        return Body(function->root()).inlinees.empty() != (flags == flag::flat);
      });
    }
    offsets_ = encoder_.write_functions(functions_, sink);
    return flags;
  }

  uint64_t write_offsets(uint64_t flags, io::Sink& sink) const {
    Buffer count;
    count.append_uleb(functions_.size());
    sink.write(count.view());
    constexpr size_t rows_per_task = 4096;
    const auto encode = [&](size_t task, Buffer& out) {
      for (size_t row = task * rows_per_task;
           row < std::min((task + 1) * rows_per_task, functions_.size()); ++row) {
        const size_t i =
            properties_.contexts
                ? static_cast<size_t>(encoder_.contexts()[row] - profile_.functions.data())
                : row;
        encoder_.write_key(*functions_[i], out);
        out.append_uleb(offsets_[i]);
      }
    };
    io::write_in_order((functions_.size() + rows_per_task - 1) / rows_per_task, encode, sink);
    return flags | flag_if(properties_.contexts, flag::offsets_in_context_order);
  }

  uint64_t write_symbols(io::Sink& sink) const {
    std::vector<NameId> symbols = profile_.symbols;
    profile_.names->sort(symbols);
    symbols.erase(std::ranges::unique(symbols).begin(), symbols.end());
    binary::write_strings(symbols, *profile_.names, sink);
    return 0;
  }

  uint64_t write_metadata(io::Sink& sink) const {
    const bool with_attributes =
        properties_.contexts || properties_.preinlined || encoder_.has(EntryKind::attributes);
    if (properties_.probes || with_attributes) {
      const std::vector<std::span<const Function>> batches = batches_of(profile_.functions);
      const auto encode = [&](size_t i, Buffer& out) {
        for (const Function& function : fetched_ahead(batches[i])) {
          encoder_.write_key(function, out);
          encoder_.write_metadata(function.root(), with_attributes, out);
        }
      };
      io::write_in_order(batches.size(), encode, sink);
    }
    return flag_if(properties_.probes, flag::metadata_checksums) |
           flag_if(with_attributes, flag::metadata_attributes);
  }

  const Profile& profile_;
  const Properties& properties_;
  binary::Encoder encoder_;
  /// Those of the last function section, and where each starts in it.
  std::vector<const Function*> functions_;
  std::vector<uint64_t> offsets_;
};

}  // namespace

void write_extbinary(const Profile& profile, io::Sink& sink) {
  ExtbinaryWriter(profile).write(sink);
}

}  // namespace profmill::sample
