
#include <fmt/ranges.h>

#include "profile/showing.h"
#include "sample/formats/formats.h"
#include "sample/inspect/overview.h"
#include "text/table.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

std::string heading(const Overview& overview, const Profile& profile) {
  const Summary& summary = overview.summary;
  std::string text = fmt::format("Format:     sample profile, {}\nFlags:      {}\n",
                                 format_text(overview.format, overview.version, overview.codec),
                                 flags_text(overview.flags));
  text += fmt::format("Functions:  {}, with {}; the largest head count is {}\n",
                      with_commas(overview.functions), count_of(overview.samples, "sample"),
                      with_commas(summary.largest_head));
  text += fmt::format("Lines:      {}, adding up to {}; the largest is {}\n",
                      with_commas(summary.lines), with_commas(summary.total),
                      with_commas(summary.largest_count));
  text += fmt::format("Thresholds: hot from {}, cold up to {}\n",
                      with_commas(summary.hot_threshold()), with_commas(summary.cold_threshold()));
  text += fmt::format("Hot:        {}, with {} of the samples\n",
                      count_of(overview.hot_functions, "function"),
                      percent(share_of(overview.hot_samples, overview.samples)));
  text += "Samples:    here, the totals that the functions store; diff adds up the lines instead\n";
  if (!profile.symbols.empty())
    text += fmt::format("Symbols:    {}\n", with_commas(profile.symbols.size()));
  if (!profile.gcov.modules.empty())
    text += fmt::format("Modules:    {}\n", with_commas(profile.gcov.modules.size()));
  return text;
}

/// Android's build reads this table by position, so it has llvm-profdata's columns and comes last.
std::string hot_table(const Overview& overview) {
  constexpr std::string_view row = " {:<22} {:<17} {:<15} {}\n";
  std::string text =
      "\n" + fmt::format(row, "Total sample (%)", "Max sample", "Entry sample", "Function name");
  for (const HotFunction& function : overview.hottest) {
    text += fmt::format(row,
                        fmt::format("{} ({:.2f}%)", function.total,
                                    100 * fraction(function.total, overview.samples)),
                        function.largest_count, function.entries, printable(function.name));
  }
  return text;
}

std::string sources_and_times(const Profile& profile) {
  const NameTable& names = *profile.names;
  std::string files;
  for (const NameId name : profile.gcov.has_files() ? used_names(profile) : std::vector<NameId>()) {
    const NameId file = profile.gcov.file_of(name);
    if (file != NameId::empty)
      files += fmt::format("  {}: {}\n", printable(names.text(name)), printable(names.text(file)));
  }
  std::string times;
  for (const Function& function : profile.functions) {
    if (function.timestamp != 0)
      times +=
          fmt::format("  {}: {}\n", printable(names.text(function.name())), function.timestamp);
  }
  return section("Source files", files) + section("Timestamps", times);
}

std::string modules_and_working_set(const GcovExtras& gcov) {
  std::string modules;
  for (const auto& [path, module] : gcov.modules) {
    modules += fmt::format("  {}: {}language {:#x}, {} KiB\n", printable(path),
                           module.exported ? "exported, " : "", module.language, module.memory_kib);
    for (size_t i = 0; i < module.lists.size(); ++i) {
      if (module.lists[i].empty()) continue;
      modules += printable(fmt::format("    {}: {}", Module::list_names[i],
                                       fmt::join(module.lists[i], " "))) +
                 "\n";
    }
  }
  std::vector<TextRow> rows = {{"  row", "blocks", "minimum count"}};
  if (gcov.working_set) {
    for (const auto& [blocks, minimum] : gcov.working_set->rows) {
      rows.push_back(
          {fmt::format("  {}", rows.size() - 1), std::to_string(blocks), std::to_string(minimum)});
    }
  }
  return section("Modules", modules) + section("Working set", gcov.working_set ? align(rows) : "");
}

}  // namespace

void show_as_text(const Overview& overview, const Profile& profile, const ShowOptions& options,
                  io::Sink& out) {
  out.write(heading(overview, profile));
  if (options.cutoffs || options.everything)
    out.write(section("Summary", cutoff_table(overview.summary.rows)));
  if (!profile.functions.empty()) {
    out.write("\n");
    write_text(profile, {.any_name = true}, out);
    out.write(sources_and_times(profile));
  }
  if (options.symbols || options.everything) {
    std::string symbols;
    for (const NameId symbol : profile.symbols)
      symbols += printable(profile.names->text(symbol)) + "\n";
    out.write(section("Symbol list", symbols));
  }
  if (options.everything) out.write(modules_and_working_set(profile.gcov));
  if (options.listed() > 0) out.write(hot_table(overview));
}

}  // namespace profmill::sample
