#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "names/demangle.h"
#include "profmill/profile.h"
#include "text/json_values.h"
#include "util/strings.h"

namespace profmill {
namespace {

struct Shift {
  const FunctionPair* function = nullptr;
  double old_share = 0;
  double new_share = 0;
};

struct Ranking {
  const char* key;
  const char* title;
  std::vector<Shift> shifts;
};

using Rankings = std::array<Ranking, 4>;

Rankings rank(const Comparison& comparison) {
  Rankings rankings = {
      {{"new", "New"}, {"gone", "Gone"}, {"hotter", "Hotter"}, {"colder", "Colder"}}};
  auto& [added, gone, hotter, colder] = rankings;
  for (const FunctionPair& function : comparison.functions) {
    const Shift shift{&function, fraction(function.old_samples, comparison.old_samples),
                      fraction(function.new_samples, comparison.new_samples)};
    if (!function.in_old || !function.in_new) {
      (function.in_new ? added : gone).shifts.push_back(shift);
    } else if (shift.new_share != shift.old_share) {
      (shift.new_share > shift.old_share ? hotter : colder).shifts.push_back(shift);
    }
  }
  for (Ranking& ranking : rankings) {
    std::ranges::sort(ranking.shifts, {}, [](const Shift& shift) {
      return std::pair(-std::abs(shift.new_share - shift.old_share),
                       std::string_view(shift.function->name));
    });
  }
  return rankings;
}

std::string name_in(const Shift& shift, const ShowOptions& options) {
  return options.demangle ? demangle_context(shift.function->name) : shift.function->name;
}

std::string_view samples_meaning(const Difference& difference) {
  return difference.edges ? "sums of counters" : "sums of line counts";
}

/// The functions of a sample profile that were asked for, least similar first.
std::vector<Shift> listed_functions(const Difference& difference) {
  std::vector<Shift> listed;
  if (difference.edges) return listed;
  for (const FunctionPair& function : difference.comparison.functions) {
    if (function.in_old && function.in_new &&
        (1e6 * function.similarity < static_cast<double>(difference.options.similarity_cutoff) ||
         difference.options.lists(function.name, function.largest_new_count)))
      listed.push_back({&function});
  }
  std::ranges::stable_sort(listed, {},
                           [](const Shift& shift) { return shift.function->similarity; });
  return listed;
}

Json listed_json(const Difference& difference, const ShowOptions& options) {
  if (!difference.edges) {
    return array_of(listed_functions(difference), [&](const Shift& shift) {
      return Json{{"name", as_utf8(name_in(shift, options))},
                  {"similarity", shift.function->similarity}};
    });
  }
  return array_of(difference.edges->listed, [&](const RecordOverlap& record) {
    return Json{{"name", as_utf8(options.demangle ? demangle(record.name) : record.name)},
                {"hash", record.hash},
                {"similarity", record.counts[0].overlap}};
  });
}

std::string as_json(const Difference& difference, const ShowOptions& options) {
  const Comparison& comparison = difference.comparison;
  const std::optional<Renamed>& renamed = difference.renamed;
  Json json = {{"schema", 1},
               {"similarity", comparison.similarity},
               {"overlap", comparison.overlap},
               {"function_overlap", comparison.function_overlap},
               {"samples_are", samples_meaning(difference)},
               {"old_samples", saturate(comparison.old_samples)},
               {"new_samples", saturate(comparison.new_samples)},
               {"listed", listed_json(difference, options)}};
  if (difference.edges) {
    json["edge_overlap"] = difference.edges->figure();
    json["mismatched_functions"] = difference.edges->mismatched;
  }
  if (renamed) json["renamed"] = {{"names", renamed->names}, {"ambiguous", renamed->ambiguous}};
  for (const Ranking& ranking : rank(comparison)) {
    json[ranking.key] =
        array_of(std::span(ranking.shifts)
                     .first(std::min(ranking.shifts.size(), options.top.value_or(max_count))),
                 [&](const Shift& shift) {
                   return Json{{"name", as_utf8(name_in(shift, options))},
                               {"old_samples", shift.function->old_samples},
                               {"new_samples", shift.function->new_samples},
                               {"old_share", shift.old_share},
                               {"new_share", shift.new_share}};
                 });
  }
  return json.dump(2) + "\n";
}

std::string counts_text(const CountOverlaps& overlaps, bool has_mismatches, bool has_new_names) {
  constexpr std::array titles = {"Edge", "IndirectCall", "MemOP", "VTable"};
  std::string text;
  for (size_t kind = 0; kind < overlaps.size(); ++kind) {
    const CountOverlap& counts = overlaps[kind];
    if (kind > 0 && counts.old_sum + counts.new_sum == 0) continue;
    text += fmt::format("  {} profile overlap: {:.3f}%\n", titles[kind], 100 * counts.overlap);
    if (has_mismatches) {
      text += fmt::format("  Mismatched count percentage ({}): {:.3f}%\n", titles[kind],
                          100 * fraction(counts.mismatched, counts.new_sum));
    }
    if (has_new_names) {
      text += fmt::format("  Percentage of {} profile only in test_profile: {:.3f}%\n",
                          titles[kind], 100 * fraction(counts.only_new, counts.new_sum));
    }
    text += fmt::format("  {0} profile base count sum: {1}\n  {0} profile test count sum: {2}\n",
                        titles[kind], counts.old_sum, counts.new_sum);
  }
  return text;
}

/// The lines that `llvm-profdata overlap` prints for instrumentation profiles, which scripts read.
std::string edge_overlap_text(const EdgeOverlap& edges, const Difference& difference,
                              bool demangle) {
  std::string text;
  for (const RecordOverlap& record : edges.listed) {
    text += fmt::format(
        "Function level:\n  Function: {} (Hash={})\n  # of edge counters overlap: {}\n{}",
        printable(demangle ? demangle_context(record.name) : record.name), record.hash,
        record.counters, counts_text(record.counts, false, false));
  }
  text += fmt::format(
      "Profile overlap information for base_profile: {} and test_profile: {}\nProgram level:\n"
      "  # of functions overlap: {}\n",
      printable(difference.old_path), printable(difference.new_path), edges.paired);
  if (edges.mismatched > 0)
    text += fmt::format("  # of functions mismatch: {}\n", edges.mismatched);
  if (edges.only_new > 0)
    text += fmt::format("  # of functions only in test_profile: {}\n", edges.only_new);
  return text + counts_text(edges.counts, edges.mismatched > 0, edges.only_new > 0);
}

std::string as_table(const Difference& difference, const ShowOptions& options) {
  const Comparison& comparison = difference.comparison;
  const std::optional<Renamed>& renamed = difference.renamed;
  std::string text = difference.edges
                         ? edge_overlap_text(*difference.edges, difference, options.demangle) + "\n"
                         : "";
  // The first two lines are llvm-profdata's, for the scripts that read them.
  text += fmt::format(
      "Whole program profile similarity: {:.3f}%\nWhole program sample overlap: {:.3f}%\n"
      "Overlap of the {}s' shares: {:.3f}%\nSamples: {} old, {} new ({})\n",
      100 * comparison.similarity, 100 * comparison.overlap, difference.unit,
      100 * comparison.function_overlap, with_commas(comparison.old_samples),
      with_commas(comparison.new_samples), samples_meaning(difference));
  if (renamed)
    text += fmt::format("Renamed: {} matched, {} ambiguous\n", with_commas(renamed->names),
                        with_commas(renamed->ambiguous));
  const std::vector<Shift> listed = listed_functions(difference);
  if (!listed.empty()) text += "\nFunction level:\n  similarity  function\n";
  for (const Shift& shift : listed)
    text += fmt::format("  {:9.3f}%  {}\n", 100 * shift.function->similarity,
                        printable(name_in(shift, options)));
  for (const Ranking& ranking : rank(comparison)) {
    if (ranking.shifts.empty()) continue;
    text += fmt::format("\n{}: {}\n  old share  new share  {}\n", ranking.title,
                        count_of(ranking.shifts.size(), difference.unit), difference.unit);
    for (const Shift& shift :
         std::span(ranking.shifts)
             .first(std::min(ranking.shifts.size(), options.top.value_or(10)))) {
      text += fmt::format("  {:8.3f}%  {:8.3f}%  {}\n", 100 * shift.old_share,
                          100 * shift.new_share, printable(name_in(shift, options)));
    }
  }
  return text;
}

}  // namespace

std::string render(const Difference& difference, const ShowOptions& options) {
  return (options.json ? as_json : as_table)(difference, options);
}

}  // namespace profmill
