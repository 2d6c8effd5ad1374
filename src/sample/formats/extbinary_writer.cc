#include <algorithm>
#include <utility>

#include "io/zlib_block.h"
#include "sample/formats/binary_encoder.h"
#include "sample/formats/binary_layout.h"
#include "sample/formats/extbinary.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

using binary::Pieces;
using binary::Section;
namespace flag = binary::flag;

struct EncodedSection {
  Section type;
  uint64_t flags = 0;
  Pieces pieces;
  /// Names that follow the pieces. They are most of a file, and are not copied before they are
  /// written.
  std::span<const NameId> strings;
  uint64_t offset = 0;
  uint64_t size = 0;

  void write(const NameTable& names, io::Sink& sink) const {
    for (const Buffer& piece : pieces) sink.write(piece.view());
    binary::write_strings(strings, names, sink);
  }
};

uint64_t flag_if(bool condition, uint64_t flag) {
  return condition ? flag : 0;
}

Pieces one_piece(Buffer bytes) {
  Pieces pieces;
  pieces.push_back(std::move(bytes));
  return pieces;
}

void compress(EncodedSection& section, const NameTable& names) {
  section.flags |= flag::compressed;
  io::BufferSink sink;
  section.write(names, sink);
  section.pieces.clear();
  section.strings = {};
  const Buffer& plain = sink.bytes;
  if (plain.size() == 0) return;
  Buffer stored = io::deflate_block(plain.view());
  Buffer& sizes = section.pieces.emplace_back();
  sizes.append_uleb(plain.size());
  sizes.append_uleb(stored.size());
  section.pieces.push_back(std::move(stored));
}

class ExtbinaryWriter {
 public:
  explicit ExtbinaryWriter(const Profile& profile)
      : profile_(profile),
        properties_(profile.properties),
        encoder_(profile, /*can_hold_vtables=*/true) {}

  /// The table lists offsets before their functions, and the file holds them after.
  void write(io::Sink& sink) {
    EncodedSection summary = summary_section();
    EncodedSection names = names_section();
    std::vector<NameId> symbol_list = profile_.symbols;
    EncodedSection symbols = symbols_section(symbol_list);
    EncodedSection metadata = metadata_section();
    if (properties_.split_layout) {
      auto [nested, nested_offsets] = function_sections(0);
      auto [flat, flat_offsets] = function_sections(flag::flat);
      write_file(
          {&summary, &names, &nested_offsets, &nested, &flat_offsets, &flat, &symbols, &metadata},
          {&summary, &names, &nested, &nested_offsets, &flat, &flat_offsets, &symbols, &metadata},
          sink);
    } else {
      EncodedSection contexts = contexts_section();
      auto [functions, offsets] = function_sections(0);
      write_file({&summary, &names, &contexts, &offsets, &functions, &symbols, &metadata},
                 {&summary, &names, &contexts, &functions, &symbols, &offsets, &metadata}, sink);
    }
  }

 private:
  void write_file(const std::vector<EncodedSection*>& table_order,
                  const std::vector<EncodedSection*>& file_order, io::Sink& sink) const {
    const NameTable& names = *profile_.names;
    for_each_index(file_order.size(), properties_.compressed_sections ? 1 : file_order.size(),
                   [&](size_t i) {
                     EncodedSection& section = *file_order[i];
                     section.size = binary::size_of_strings(section.strings, names);
                     if (properties_.compressed_sections) {
                       compress(section, names);
                       section.size = 0;
                     }
                     section.size += binary::size_of(section.pieces);
                   });
    Buffer header;
    header.append(binary::extbinary_magic);
    header.append_uleb(binary::version);
    header.append_u64(table_order.size());
    uint64_t offset = header.size() + 32 * table_order.size();
    for (EncodedSection* section : file_order) {
      section->offset = std::exchange(offset, offset + section->size);
    }
    for (const EncodedSection* section : table_order) {
      header.append_u64(static_cast<uint64_t>(section->type));
      header.append_u64(section->flags);
      header.append_u64(section->offset);
      header.append_u64(section->size);
    }
    sink.write(header.view());
    for (const EncodedSection* section : file_order) section->write(names, sink);
  }

  EncodedSection summary_section() const {
    Buffer out;
    binary::write_summary(summarize(profile_), out);
    return {Section::summary,
            flag_if(properties_.partial, flag::summary_partial) |
                flag_if(properties_.contexts, flag::summary_contexts) |
                flag_if(properties_.flow_sensitive, flag::summary_flow_sensitive) |
                flag_if(properties_.preinlined, flag::summary_preinlined) |
                flag_if(encoder_.has(Kind::vtable), flag::summary_vtables),
            one_piece(std::move(out))};
  }

  EncodedSection names_section() const {
    const NameTable& names = *profile_.names;
    const std::vector<NameId>& table = encoder_.names();
    Buffer out;
    out.append_uleb(table.size());
    EncodedSection section{Section::names};
    if (properties_.hashed) {
      std::vector<uint64_t> hashes(table.size());
      for_each_index(table.size(), 1024, [&](size_t i) { hashes[i] = names.md5(table[i]); });
      for (const uint64_t hash : hashes) out.append_u64(hash);
      section.flags = flag::names_md5 | flag::names_fixed_length;
    } else {
      section.strings = table;
    }
    section.pieces.insert(section.pieces.begin(), std::move(out));
    // Without this flag the compiler cuts the suffix from its own names, and finds no match.
    section.flags |=
        flag_if(properties_.hashed_unique_suffixes ||
                    std::ranges::any_of(
                        table, [&](NameId name) { return has_unique_suffix(names.text(name)); }),
                flag::names_unique_suffixes);
    return section;
  }

  EncodedSection contexts_section() const {
    Buffer out;
    out.append_uleb(encoder_.contexts().size());
    for (const Function* function : encoder_.contexts()) encoder_.write_context(*function, out);
    return {Section::contexts, 0, one_piece(std::move(out))};
  }

  /// A function section and its offset table. In the split layout, `flags` says which half.
  std::pair<EncodedSection, EncodedSection> function_sections(uint64_t flags) const {
    std::vector<const Function*> functions = binary::pointers_to(profile_.functions);
    if (properties_.split_layout) {
      std::erase_if(functions, [&](const Function* function) {
        return Body(function->root()).inlinees.empty() != (flags == flag::flat);
      });
    }
    binary::EncodedFunctions encoded = encoder_.encode_functions(functions);

    Buffer offsets;
    offsets.append_uleb(functions.size());
    for (size_t row = 0; row < functions.size(); ++row) {
      const size_t i =
          properties_.contexts
              ? static_cast<size_t>(encoder_.contexts()[row] - profile_.functions.data())
              : row;
      encoder_.write_key(*functions[i], offsets);
      offsets.append_uleb(encoded.offsets[i]);
    }
    return {EncodedSection{Section::functions, flags, std::move(encoded.pieces)},
            EncodedSection{Section::offsets,
                           flags | flag_if(properties_.contexts, flag::offsets_in_context_order),
                           one_piece(std::move(offsets))}};
  }

  EncodedSection symbols_section(std::vector<NameId>& symbols) const {
    profile_.names->sort(symbols);
    symbols.erase(std::ranges::unique(symbols).begin(), symbols.end());
    return {Section::symbols, 0, {}, symbols};
  }

  EncodedSection metadata_section() const {
    const bool with_attributes =
        properties_.contexts || properties_.preinlined || encoder_.has(Kind::attributes);
    Buffer out;
    if (properties_.probes || with_attributes) {
      for (const Function& function : profile_.functions) {
        encoder_.write_key(function, out);
        encoder_.write_metadata(function.root(), with_attributes, out);
      }
    }
    return {Section::metadata,
            flag_if(properties_.probes, flag::metadata_checksums) |
                flag_if(with_attributes, flag::metadata_attributes),
            one_piece(std::move(out))};
  }

  const Profile& profile_;
  const Properties& properties_;

  binary::Encoder encoder_;
};

}  // namespace

void write_extbinary(const Profile& profile, io::Sink& sink) {
  ExtbinaryWriter(profile).write(sink);
}

}  // namespace profmill::sample
