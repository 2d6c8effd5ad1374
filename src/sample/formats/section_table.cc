#include "sample/formats/section_table.h"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "sample/formats/binary_decoder.h"
#include "util/counts.h"

namespace profmill::sample::binary {
namespace {

std::string_view label_of(Section type) {
  static const std::map<Section, std::string_view> labels = {
      {Section::summary, "ProfileSummarySection"},    {Section::names, "NameTableSection"},
      {Section::symbols, "ProfileSymbolListSection"}, {Section::offsets, "FuncOffsetTableSection"},
      {Section::metadata, "FunctionMetadata"},        {Section::contexts, "CSNameTableSection"},
      {Section::functions, "LBRProfileSection"}};
  return labels.contains(type) ? labels.at(type) : "UnknownSection";
}

std::vector<std::string_view> flag_labels(const SectionEntry& section) {
  std::vector<std::string_view> labels;
  const auto add = [&](bool is_of_type, uint64_t bit, std::string_view label) {
    if (is_of_type && section.has(bit)) labels.push_back(label);
  };
  const auto is = [&](Section type) { return section.type == type; };
  add(true, flag::compressed, "compressed");
  add(true, flag::flat, "flat");
  add(is(Section::names), flag::names_md5 | flag::names_fixed_length,
      section.has(flag::names_fixed_length) ? "fixlenmd5" : "md5");
  add(is(Section::names), flag::names_unique_suffixes, "uniq");
  add(is(Section::summary), flag::summary_partial, "partial");
  add(is(Section::summary), flag::summary_contexts, "context");
  add(is(Section::summary), flag::summary_preinlined, "preInlined");
  add(is(Section::summary), flag::summary_flow_sensitive, "fs-discriminator");
  add(is(Section::offsets), flag::offsets_in_context_order, "ordered");
  add(is(Section::metadata), flag::metadata_checksums, "probe");
  add(is(Section::metadata), flag::metadata_attributes, "attr");
  return labels;
}

}  // namespace

SectionTable read_section_table(std::string_view bytes) {
  ByteCursor in(bytes);
  const uint64_t stated_version = read_preamble(in);
  const size_t count = in.plausible(in.u64("the section table"), 32, "the number of sections");
  if (count == 0) in.reject("the section table is empty");
  std::vector<SectionEntry> sections;
  uint64_t end_of_data = in.offset() + 32 * count;
  for (size_t i = 0; i < count; ++i) {
    const ByteCursor row = in;
    const auto type = static_cast<Section>(in.u64("a section's type"));
    const uint64_t flags = in.u64("a section's flags");
    const uint64_t offset = in.u64("a section's offset");
    const uint64_t size = in.u64("a section's size");
    if (saturating_add(offset, size) > bytes.size()) {
      row.reject(
          "a section of {} bytes at offset {} runs past the end of the file at {}: the "
          "file is cut short or damaged",
          size, offset, bytes.size());
    }
    ByteCursor file(bytes);
    file.bytes(offset, "a section");
    sections.push_back({type, flags, row, file.slice(size, "a section")});
    end_of_data = std::max(end_of_data, offset + size);
  }
  // Two profiles joined by `cat` would otherwise read as the first alone. Padding is harmless.
  in.bytes(end_of_data - in.offset(), "a section");
  in.skip_zeros();
  if (!in.at_end()) {
    in.reject("{} bytes follow the last section; give each profile as a file of its own",
              in.remaining());
  }
  return {stated_version, std::move(sections)};
}

std::string describe_sections(std::string_view bytes) {
  const std::vector<SectionEntry> sections = read_section_table(bytes).sections;
  std::string text;
  uint64_t total = 0;
  uint64_t end = 0;
  for (const SectionEntry& section : sections) {
    const ByteCursor& payload = section.payload;
    text +=
        fmt::format("{} - Offset: {}, Size: {}, Flags: {{{}}}\n", label_of(section.type),
                    payload.offset(), payload.remaining(), fmt::join(flag_labels(section), ","));
    total += payload.remaining();
    end = std::max(end, payload.offset() + payload.remaining());
  }
  return text + fmt::format("Header Size: {}\nTotal Sections Size: {}\nFile Size: {}\n",
                            sections.front().payload.offset(), total, end);
}

}  // namespace profmill::sample::binary
