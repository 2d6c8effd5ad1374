// The overview of a profile. Its summary has llvm-profdata's lines, because build scripts read
// them.

#include <algorithm>

#include <fmt/ranges.h>

#include "elf/file.h"
#include "instr/formats/text.h"
#include "instr/inspect/listing.h"
#include "instr/kind.h"
#include "instr/model/summary.h"
#include "instr/passes/passes.h"
#include "names/demangle.h"
#include "profile/showing.h"
#include "text/json_values.h"
#include "text/table.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

struct Hottest {
  std::string name;
  uint64_t samples = 0;
  uint64_t largest = 0;
};

struct Overview {
  std::vector<std::string_view> flags;
  std::vector<std::string> binary_ids;
  uint64_t names = 0;
  /// Of the context-sensitive records only if there are no others.
  Summary summary;
  uint64_t context_sensitive = 0;
  std::vector<Hottest> hottest;
};

Overview overview_of(const Profile& profile, const ShowOptions& options) {
  const Properties& properties = profile.properties;
  // Only in IR data does the bit in a hash mean that the record is context-sensitive.
  Overview overview{
      .names = profile.functions.size(),
      .summary = summarize(profile, properties.has(flag::ir) ? Records::plain : Records::all)};
  if (properties.has(flag::context_sensitive)) {
    Summary sensitive = summarize(profile, Records::context_sensitive);
    overview.context_sensitive = sensitive.records;
    if (overview.summary.records == 0) overview.summary = std::move(sensitive);
  }
  for (const auto& [bit, name] : {std::pair(flag::context_sensitive, "context-sensitive"),
                                  {flag::entry_first, "entry first"},
                                  {flag::loop_entries, "loop entries"},
                                  {flag::byte_coverage, "coverage bytes"},
                                  {flag::entry_only, "function entries only"},
                                  {flag::temporal, "temporal traces"}}) {
    if (properties.has(bit)) overview.flags.emplace_back(name);
  }
  if (!properties.memprof.empty()) overview.flags.emplace_back("MemProf section");
  for (const std::string& id : properties.binary_ids)
    overview.binary_ids.push_back(elf::hex_of(id));
  for (const Function& function :
       std::span(profile.functions).first(std::min(options.listed(), profile.functions.size()))) {
    const std::string_view name = profile.names->text(function.name);
    Hottest& row = overview.hottest.emplace_back(Hottest{
        options.demangle ? demangle(name) : std::string(name), measure_of(function).samples});
    for (const Record& record : function.records)
      row.largest =
          std::max(row.largest, record.is_pseudo() ? 0 : std::ranges::max(record.counters));
  }
  return overview;
}

void show_as_text(const Overview& overview, const Profile& profile, Codec codec,
                  const ShowOptions& options, io::Sink& out) {
  const Properties& properties = profile.properties;
  const Summary& summary = overview.summary;
  out.write(fmt::format(
      "Format: instrumentation profile, {}\n",
      format_text(properties.file_format,
                  properties.file_version == 0 ? "" : std::to_string(properties.file_version),
                  codec)));
  out.write(fmt::format("{}Flags: {}\n{}", level_line(properties), flags_text(overview.flags),
                        summary_lines(summary)));
  if (overview.context_sensitive > 0)
    out.write(fmt::format("Context-sensitive functions: {}\n", overview.context_sensitive));
  if (!profile.traces.empty())
    out.write(fmt::format("Temporal traces: {}\n", profile.traces.size()));
  if (options.cutoffs || options.everything)
    out.write(section("Summary", cutoff_table(summary.rows)));
  if (options.everything && !overview.binary_ids.empty())
    out.write(section("Binary ids", fmt::format("{}\n", fmt::join(overview.binary_ids, "\n"))));
  if (!profile.functions.empty()) {
    out.write("\n");
    write_text(profile, out);
  }
  if (!overview.hottest.empty())
    out.write(fmt::format("\n{:>20} {:>20}  Function\n", "Sum of counters", "Largest counter"));
  for (const Hottest& row : overview.hottest)
    out.write(fmt::format("{:>20} {:>20}  {}\n", row.samples, row.largest, printable(row.name)));
}

Json record_json(const Record& record) {
  constexpr std::array<const char*, value_kinds> keys = {"call_targets", "memory_sizes", "vtables"};
  Json json = {{"hash", record.hash}, {"counters", record.counters}};
  if (!record.bitmap.empty()) json["bitmap"] = record.bitmap;
  record.for_each_site([&](ValueKind kind, std::span<const ValueCount> site) {
    json[keys[kind]].push_back(array_of(site, [](const ValueCount& value) {
      return Json{{"value", value.value}, {"count", value.count}};
    }));
  });
  return json;
}

void show_as_json(const Overview& overview, const Profile& profile, Codec codec,
                  const ShowOptions& options, io::Sink& out) {
  const Properties& properties = profile.properties;
  const Summary& summary = overview.summary;
  const Json json = {
      {"schema", 1},
      {"kind", "instr"},
      {"format", properties.file_format},
      {"version",
       properties.file_version == 0 ? Json() : Json(std::to_string(properties.file_version))},
      {"compression", name_of(codec)},
      {"level", properties.has(flag::ir) ? "ir" : "front-end"},
      {"flags", overview.flags},
      {"binary_ids", overview.binary_ids},
      {"summary",
       {{"functions", overview.names},
        {"records", summary.records},
        {"context_sensitive_records", overview.context_sensitive},
        {"traces", profile.traces.size()},
        {"counters", summary.counters},
        {"total_count", summary.total},
        {"largest_first", summary.largest_first},
        {"largest_internal", summary.largest_internal},
        {"cutoffs", cutoffs_json(summary.rows)}}},
      {"hottest", array_of(overview.hottest, [](const Hottest& row) {
         return Json{
             {"name", as_utf8(row.name)}, {"total", row.samples}, {"largest_count", row.largest}};
       })}};
  if (!options.dumps_functions()) return out.write(json.dump(2) + "\n");
  write_with_array(
      json, "functions", profile.functions.size(),
      [&](size_t i) {
        const Function& function = profile.functions[i];
        return Json{{"name", as_utf8(profile.names->text(function.name))},
                    {"records", array_of(function.records, record_json)}};
      },
      out);
}

}  // namespace

void show(Profile profile, Codec codec, const ShowOptions& options, io::Sink& out,
          Warnings& warnings) {
  const Overview overview = overview_of(profile, options);
  keep_dumped(profile, options, warnings);
  (options.json ? show_as_json : show_as_text)(overview, profile, codec, options, out);
}

FunctionView public_view(const Function& function, const NameTable& names) {
  FunctionView view{.name = names.text(function.name), .samples = measure_of(function).samples};
  for (const Record& record : function.records)
    view.records.push_back({record.hash, record.counters});
  return view;
}

}  // namespace profmill::instr
