#include <algorithm>
#include <iterator>
#include <utility>

#include "io/codecs/deflate.h"
#include "io/input_stream.h"
#include "sample/formats/binary_decoder.h"
#include "sample/formats/binary_layout.h"
#include "sample/formats/formats.h"
#include "sample/formats/section_table.h"
#include "sample/model/function_set.h"
#include "util/counts.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

using binary::Section;
using binary::SectionEntry;
namespace flag = binary::flag;

struct SectionRules {
  const char* name = nullptr;
  uint64_t known_flags = 0;
  /// A flag that LLVM added after 23, to refuse by name.
  uint64_t newer_flag = 0;
  const char* newer_feature = nullptr;
};

SectionRules rules_for(Section type) {
  switch (type) {
    case Section::summary:
      return {"the summary", flag::summary_partial | flag::summary_contexts |
                                 flag::summary_flow_sensitive | flag::summary_preinlined |
                                 flag::summary_vtables};
    case Section::names:
      return {"the name table",
              flag::names_md5 | flag::names_fixed_length | flag::names_unique_suffixes,
              flag::names_eytzinger, "Eytzinger tables (--md5-indexed-tables)"};
    case Section::symbols:
      return {"the symbol list", 0, flag::symbols_md5, "MD5 symbol lists (--md5-prof-sym-list)"};
    case Section::offsets:
      return {"the offset table", flag::offsets_in_context_order, flag::offsets_eytzinger,
              "Eytzinger tables (--md5-indexed-tables)"};
    case Section::metadata:
      return {"the metadata section", flag::metadata_checksums | flag::metadata_attributes};
    case Section::contexts:
      return {"the context table"};
    case Section::functions:
      return {"the function section"};
  }
  return {};
}

/// A row of the offset table: the compiler looks for this function there.
struct FunctionStart {
  uint64_t offset = 0;
  NameId name = NameId::empty;
};

class ExtbinaryReader {
 public:
  ExtbinaryReader(uint64_t max_size, Profile& profile, Warnings& warnings)
      : max_size_(max_size), profile_(profile), names_(*profile.names), warnings_(warnings) {}

  void read(std::string_view bytes) {
    plain_size_ = bytes.size();
    binary::SectionTable table = binary::read_section_table(bytes);
    profile_.properties.binary_version = table.version;
    for (SectionEntry& section : table.sections) {
      profile_.properties.split_layout |= section.has(flag::flat);
      if (!section.payload.at_end() && is_known(section)) read_section(section);
    }
    if (!starts_.empty() && profile_.functions.empty()) {
      ByteCursor(bytes).reject("the offset table lists functions that no section holds");
    }
  }

 private:
  bool is_known(const SectionEntry& section) {
    const SectionRules rules = rules_for(section.type);
    const auto number = static_cast<uint64_t>(section.type);
    if (rules.name == nullptr) {
      if (section.type > Section::functions) {
        section.row.reject("section type {}{} is newer than LLVM 23 and not supported", number,
                           number == 33 ? " (composite profiles)" : "");
      }
      warnings_.push_back({Warning::Kind::unknown_section, {}, std::to_string(number)});
      return false;
    }
    if (section.has(rules.newer_flag)) {
      section.row.reject("{} are newer than LLVM 23 and not supported", rules.newer_feature);
    }
    if (const uint64_t unknown =
            section.flags & ~(rules.known_flags | flag::compressed | flag::flat)) {
      section.row.reject("{} has the unknown flag bit {}; it may be newer than LLVM 23", rules.name,
                         std::countr_zero(unknown));
    }
    return true;
  }

  void read_section(SectionEntry& section) {
    const char* const name = rules_for(section.type).name;
    ByteCursor& stored = section.payload;
    if (section.has(flag::compressed)) {
      const uint64_t size = stored.uleb("a section's plain size");
      plain_size_ = saturating_add(plain_size_, size);
      if (plain_size_ > max_size_) stored.reject("{}", io::size_limit_message(max_size_));
      const Buffer plain =
          io::inflate_block(stored, stored.uleb("a section's compressed size"), size);
      const std::string region = fmt::format("{} after decompression", name);
      ByteCursor in(plain.view(), region);
      read_payload(section, in);
      profile_.properties.compressed_sections |= section.type == Section::functions;
    } else {
      read_payload(section, stored);
    }
    require_end(stored, name);
  }

  static void require_end(const ByteCursor& in, const char* name) {
    if (!in.at_end()) in.reject("{} has {} bytes left over", name, in.remaining());
  }

  void read_payload(const SectionEntry& section, ByteCursor& in) {
    switch (section.type) {
      case Section::summary:
        read_summary(section, in);
        break;
      case Section::names:
        read_names(section, in);
        break;
      case Section::contexts:
        read_contexts(in);
        break;
      case Section::offsets:
        read_offsets(in);
        break;
      case Section::functions:
        read_functions(in);
        break;
      case Section::metadata:
        read_metadata(section, in);
        break;
      case Section::symbols:
        std::ranges::copy(binary::read_strings(in, in.remaining(), names_),
                          std::back_inserter(profile_.symbols));
        break;
    }
    require_end(in, rules_for(section.type).name);
  }

  void read_summary(const SectionEntry& section, ByteCursor& in) {
    binary::read_summary(in);
    Properties& properties = profile_.properties;
    properties.partial = section.has(flag::summary_partial);
    properties.contexts = tables_.has_contexts = section.has(flag::summary_contexts);
    properties.flow_sensitive = section.has(flag::summary_flow_sensitive);
    properties.preinlined = section.has(flag::summary_preinlined);
    tables_.has_vtables = section.has(flag::summary_vtables);
  }

  void read_names(const SectionEntry& section, ByteCursor& in) {
    if (!section.has(flag::names_md5 | flag::names_fixed_length)) {
      tables_.names = binary::read_names(in, names_);
      return;
    }
    profile_.properties.hashed = true;
    profile_.properties.hashed_unique_suffixes = section.has(flag::names_unique_suffixes);
    std::vector<uint64_t> hashes(
        in.plausible(in.uleb("the number of names"), 1, "the number of names"));
    for (uint64_t& hash : hashes) {
      hash = section.has(flag::names_fixed_length) ? in.u64("a name's hash")
                                                   : in.uleb("a name's hash");
    }
    tables_.names.resize(hashes.size());
    for_each_index(hashes.size(), 4096,
                   [&](size_t i) { tables_.names[i] = names_.intern_hash(hashes[i]); });
  }

  void read_contexts(ByteCursor& in) {
    binary::Decoder decoder(in, tables_, names_);
    tables_.contexts.resize(
        in.plausible(in.uleb("the context table"), 4, "the number of contexts"));
    for (std::vector<Frame>& context : tables_.contexts) context = decoder.read_context();
    // A context has a function, an offset and metadata. The rest is room for repeats.
    constexpr int64_t most_uses = 16;
    tables_.frames_left = 1 << 16;
    for (const std::vector<Frame>& context : tables_.contexts)
      tables_.frames_left += most_uses * std::ssize(context);
  }

  void read_offsets(ByteCursor& in) {
    binary::Decoder decoder(in, tables_, names_);
    starts_.resize(in.plausible(in.uleb("the offset table"), 2, "the number of offsets"));
    std::vector<Frame> callers;
    for (FunctionStart& start : starts_) {
      start.name = decoder.read_key(callers);
      start.offset = in.uleb("a function's offset");
    }
    std::ranges::sort(starts_, {}, &FunctionStart::offset);
  }

  /// A stretch of a function section, with the rows of the offset table that point into it.
  struct Stretch {
    ByteCursor in;
    std::span<const FunctionStart> starts;
    std::vector<Function> functions;
  };

  void read_functions(ByteCursor& in) {
    constexpr size_t stretch_size = 256 << 10;
    const size_t base = in.offset();
    const std::vector<FunctionStart> starts = std::exchange(starts_, {});
    std::vector<Stretch> stretches;
    for (auto first = starts.begin(); !in.at_end();) {
      const size_t begin = in.offset() - base;
      const auto last = std::ranges::lower_bound(first, starts.end(), begin + stretch_size, {},
                                                 &FunctionStart::offset);
      const bool is_last = last == starts.end() || last->offset - begin >= in.remaining();
      stretches.push_back({in.slice(is_last ? in.remaining() : last->offset - begin, "a function"),
                           {first, is_last ? starts.end() : last},
                           {}});
      first = last;
    }
    for_each_index(stretches.size(), 1, [&](size_t i) { read_stretch(stretches[i], base); });
    for (Stretch& stretch : stretches) {
      std::ranges::move(stretch.functions, std::back_inserter(profile_.functions));
    }
  }

  void read_stretch(Stretch& stretch, size_t base) const {
    auto& [in, starts, functions] = stretch;
    binary::Decoder decoder(in, tables_, names_);
    functions.reserve(starts.size());
    while (!in.at_end()) {
      const size_t offset = in.offset() - base;
      const NameId name = functions.emplace_back(decoder.read_function()).name();
      while (!starts.empty() && starts.front().offset == offset && starts.front().name == name) {
        starts = starts.subspan(1);
      }
    }
    if (!starts.empty()) {
      in.reject(
          "the offset table puts {} at {} in the function section, but it does not start there",
          quote(names_.text(starts.front().name)), starts.front().offset);
    }
  }

  void read_metadata(const SectionEntry& section, ByteCursor& in) {
    const binary::MetadataFields fields{.checksums = section.has(flag::metadata_checksums),
                                        .attributes = section.has(flag::metadata_attributes)};
    profile_.properties.probes = fields.checksums;
    FunctionSet functions(names_, MergeRule::pieces);
    for (Function& function : profile_.functions) functions.add(std::move(function));
    for (binary::Decoder decoder(in, tables_, names_); !in.at_end();) {
      Function record = decoder.read_metadata(fields);
      if (functions.find(record) != nullptr) functions.add(std::move(record));
    }
    profile_.functions = std::move(functions).take();
  }

  uint64_t max_size_;
  uint64_t plain_size_ = 0;
  Profile& profile_;
  NameTable& names_;
  Warnings& warnings_;
  binary::Tables tables_;
  /// For the next function section, by offset.
  std::vector<FunctionStart> starts_;
};

}  // namespace

void read_extbinary(std::string_view bytes, uint64_t max_size, Profile& profile,
                    Warnings& warnings) {
  ExtbinaryReader(max_size, profile, warnings).read(bytes);
}

}  // namespace profmill::sample
