#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gcda/kind.h"
#include "text/json_values.h"
#include "text/table.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::gcda {
namespace {

uint64_t functions_run(const ObjectFile& object) {
  return static_cast<uint64_t>(
      std::ranges::count(object.records, CounterKind::arcs, &Record::kind));
}

std::string compiler_of(const Outline& outline) {
  return outline.is_from_clang ? "Clang" : "GCC " + outline.version.text();
}

Json site_json(const Site& site) {
  return {{"site", site.index},
          {"total", site.total},
          {"cut", site.is_cut},
          {"values", array_of(by_frequency(site), [](const auto& value) {
             return Json{{"value", value.first}, {"count", value.second}};
           })}};
}

Json object_json(const ObjectFile& object, const NameTable& names, bool dumps) {
  Json json = {{"name", as_utf8(names.text(object.name))},
               {"compiler", as_utf8(compiler_of(object.outline))},
               {"stamp", object.outline.stamp},
               {"runs", object.summary.runs},
               {"sum_max", object.summary.sum_max},
               {"functions", object.outline.functions.size()},
               {"functions_run", functions_run(object)},
               {"total", measure_of(object).samples},
               {"largest_count", largest_arc_of(object)}};
  if (!dumps) return json;
  json["records"] = array_of(object.records, [&](const Record& record) {
    return Json{
        {"ident", object.outline.functions[record.function].ident},
        {"kind", name_of(record.kind)},
        {has_sites(record.kind) ? "sites" : "counters",
         has_sites(record.kind) ? array_of(record.sites, site_json) : Json(record.counters)}};
  });
  return json;
}

std::string dump_of(const ObjectFile& object) {
  std::string text;
  for (const Record& record : object.records) {
    const std::string start = fmt::format(
        "function {} {}", object.outline.functions[record.function].ident, name_of(record.kind));
    if (!record.counters.empty())
      text += fmt::format("{}: {}\n", start, fmt::join(record.counters, " "));
    for (const Site& site : record.sites) {
      text += fmt::format("{} site {}: total {}{}", start, site.index, site.total,
                          site.is_cut ? " (cut)" : "");
      for (const auto& [value, count] : by_frequency(site))
        text += fmt::format(" {}:{}", value, count);
      text += "\n";
    }
  }
  return text;
}

}  // namespace

void show(Profile profile, Codec /*codec*/, const ShowOptions& options, io::Sink& out,
          Warnings& /*warnings*/) {
  if (!options.functions.empty())
    fail<UsageError>("--function needs names of functions, and .gcda files hold none");
  const NameTable& names = *profile.names;
  const size_t object_files = profile.functions.size();
  uint64_t functions = 0;
  uint64_t run = 0;
  uint64_t total = 0;
  for (const ObjectFile& object : profile.functions) {
    functions += object.outline.functions.size();
    run += functions_run(object);
    total = saturating_add(total, measure_of(object).samples);
  }
  const size_t listed = options.top.value_or(options.everything || options.json ? max_count : 10);
  profile.functions.resize(std::min(listed, object_files));
  if (options.json) {
    const Json json = {{"schema", 1},
                       {"kind", "gcda"},
                       {"summary",
                        {{"object_files", object_files},
                         {"functions", functions},
                         {"functions_run", run},
                         {"total_count", total}}},
                       {"objects", array_of(profile.functions, [&](const ObjectFile& object) {
                          return object_json(object, names, options.everything);
                        })}};
    return out.write(json.dump(2) + "\n");
  }
  std::vector<TextRow> rows = {
      {"object file", "compiler", "runs", "sum_max", "functions", "that ran", "sum of arcs"}};
  for (const ObjectFile& object : profile.functions) {
    rows.push_back({printable(names.text(object.name)), printable(compiler_of(object.outline)),
                    with_commas(object.summary.runs), with_commas(object.summary.sum_max),
                    with_commas(object.outline.functions.size()),
                    with_commas(functions_run(object)), with_commas(measure_of(object).samples)});
  }
  out.write(fmt::format(
      "Format: GCC's counters (.gcda)\nObject files: {}\nFunctions: {}, of which {} ran\n"
      "Total count: {}\n\n{}",
      object_files, functions, run, total, align(rows)));
  if (!options.everything) return;
  for (const ObjectFile& object : profile.functions)
    out.write(section(printable(names.text(object.name)), dump_of(object)));
}

FunctionView public_view(const ObjectFile& object, const NameTable& names) {
  FunctionView view{.name = names.text(object.name), .samples = measure_of(object).samples};
  for (const Record& record : object.records) {
    if (record.kind == CounterKind::arcs)
      view.records.push_back({object.outline.functions[record.function].ident, record.counters});
  }
  return view;
}

}  // namespace profmill::gcda
