
#include <fmt/ranges.h>

#include "instr/formats/indexed.h"
#include "instr/formats/text.h"
#include "instr/kind.h"
#include "instr/model/names.h"
#include "instr/model/path_prefixes.h"
#include "instr/model/traces.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

unsigned indexed_version(const Profile& profile, const Encoding& encoding) {
  const Properties& properties = profile.properties;
  return encoding.indexed_version.value_or(
      std::max({*properties.suggested_versions().rbegin(),
                properties.memprof.empty() ? 0 : first_version_with::memprof,
                profile.traces.empty() ? 0 : first_version_with::traces}));
}

/// Clang hashes and numbers front-end counters by the version; from 7 to 12 it did not change, nor
/// from 13 to 14.
unsigned front_end_era(unsigned version) {
  if (version == 14) return 13;
  return version > 7 && version <= 12 ? 7 : version;
}

void check_version(const Profile& profile, unsigned version, Warnings& warnings) {
  const bool has_bitmaps =
      any_record(profile, [](const Record& record) { return !record.bitmap.empty(); });
  const auto require = [&](unsigned least, const char* what, const auto& is_there) {
    if (version >= least || !is_there()) return;
    fail<UsageError>("indexed version {} cannot hold {}; they need --indexed-version {} or more",
                     version, what, least);
  };
  require(first_version_with::vtables, "vtable sites", [&] {
    return any_record(profile, [](const Record& record) { return record.site_counts[vtable] > 0; });
  });
  require(first_version_with::bitmaps, "MC/DC bitmaps", [&] { return has_bitmaps; });
  require(first_version_with::traces, "temporal traces", [&] { return !profile.traces.empty(); });
  require(first_version_with::memprof, "heap profiles",
          [&] { return !profile.properties.memprof.empty(); });
  const std::set<unsigned> suggested = profile.properties.suggested_versions();
  const auto differs = [&](const auto& meaning) {
    return std::ranges::any_of(suggested,
                               [&](unsigned other) { return meaning(other) != meaning(version); });
  };
  if (!profile.properties.has(flag::ir) && profile.properties.describes_counters &&
      differs(front_end_era)) {
    warnings.push_back({Warning::Kind::front_end_version,
                        {},
                        std::to_string(version),
                        fmt::format("{}", fmt::join(suggested, " and "))});
  }
  if (has_bitmaps && differs([](unsigned any) { return any == first_version_with::bitmaps; })) {
    warnings.push_back({Warning::Kind::mcdc_version});
  }
}

std::vector<std::string> losses(const Profile& profile, Format format, unsigned version) {
  const Properties& properties = profile.properties;
  std::vector<std::string> lost;
  if (!properties.binary_ids.empty() &&
      (format == Format::text || version < first_version_with::binary_ids))
    lost.emplace_back("binary ids");
  if (format != Format::text) return lost;
  if (!properties.memprof.empty()) lost.emplace_back("the MemProf section");
  if (properties.has(flag::entry_only)) lost.emplace_back("the flag for function-entry coverage");
  if (const uint64_t unnamed = count_unnamed_targets(profile)) {
    lost.push_back(
        fmt::format("the hashes of {} whose function has no record", count_of(unnamed, "target")));
  }
  return lost;
}

using Bytes = std::string_view;

struct FileFormat {
  bool (*recognises)(Bytes start);
  ParsedInput (*read)(Bytes, const ReadContext&);
  /// The rest is for those that can be written.
  std::optional<Format> format;
  std::string_view suffix;
  void (*write)(const Profile&, const Encoding&, io::Sink&) = nullptr;
};

// clang-format off
constexpr auto table = std::to_array<FileFormat>({
    {[](Bytes start) { return start.starts_with(indexed_magic); },
     read_indexed,
     Format::binary, ".profdata",
     [](const Profile& profile, const Encoding& encoding, io::Sink& out) {
       write_indexed(profile, indexed_version(profile, encoding), out);
     }},
    {is_raw, read_raw},
    {is_text,
     [](Bytes bytes, const ReadContext& context) {
       ParsedInput parsed = read_text(bytes, context.names());
       if (ends_within_line(bytes)) context.warnings.push_back({Warning::Kind::no_final_newline});
       return parsed;
     },
     Format::text, ".proftext",
     [](const Profile& profile, const Encoding&, io::Sink& out) {
       require_fit_for_text(profile);
       write_text(profile, out);
     }},
});
// clang-format on

const FileFormat* row_for_content(Bytes start) {
  return std::ranges::find_if(table, [&](const FileFormat& row) { return row.recognises(start); });
}

/// As in llvm-profdata, both binary formats mean the indexed one.
const FileFormat* row_of(Format format) {
  return std::ranges::find(table, format == Format::extbinary ? Format::binary : format,
                           &FileFormat::format);
}

}  // namespace

bool Kind::recognises(std::string_view start) {
  return row_for_content(start) != table.end();
}

std::string_view Kind::suffix_of(Format format) {
  return row_of(format) == table.end() ? "" : row_of(format)->suffix;
}

std::vector<OptionUse> Kind::options_in(const Job& job) {
  return {{"--indexed-version", job.encoding.indexed_version.has_value()},
          {"--binary-file", !job.reading.correlated_binaries.empty()},
          {"--path-prefix-map", !job.reading.path_prefixes.empty()},
          {"--temporal-profile-trace-reservoir-size", job.merging.most_traces.has_value()},
          {"--temporal-profile-max-trace-length", job.merging.longest_trace.has_value()}};
}

ParsedInput read_input(io::InputStream& stream, const ReadContext& context) {
  const FileFormat* const row = row_for_content(stream.peek(io::InputStream::block_size));
  ParsedInput parsed = row->read(stream.take_all().view(), context);
  map_path_prefixes(parsed, context.setup.reading.path_prefixes, context.names());
  return parsed;
}

void fit_to_format(Profile& profile, const Target& target, Warnings& warnings) {
  const auto& [format, encoding, like_scripts] = target;
  trim_traces_to_functions(profile);
  const unsigned version = indexed_version(profile, encoding);
  if (format != Format::text) check_version(profile, version, warnings);
  if (const std::vector<std::string> lost = losses(profile, format, version); !lost.empty()) {
    const std::string name =
        format == Format::text ? "text" : fmt::format("indexed version {}", version);
    warnings.push_back({Warning::Kind::format_loss,
                        {},
                        fmt::format("{} cannot hold {}", name, fmt::join(lost, ", nor "))});
  }
  if (format == Format::text) sort_by_name(profile);
}

void write_profile(const Profile& profile, const Target& target, io::Sink& sink) {
  row_of(target.format)->write(profile, target.encoding, sink);
}

}  // namespace profmill::instr
