#include <fmt/format.h>

#include "report/diff.h"
#include "util/demangle.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

std::string counts_text(const instr::CountOverlaps& overlaps, bool has_mismatches,
                        bool has_new_names) {
  constexpr std::array titles = {"Edge", "IndirectCall", "MemOP", "VTable"};
  std::string text;
  for (size_t kind = 0; kind < overlaps.size(); ++kind) {
    const instr::CountOverlap& counts = overlaps[kind];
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

}  // namespace

std::string edge_overlap_text(const instr::EdgeOverlap& edges, const Difference& difference,
                              bool demangle) {
  std::string text;
  for (const instr::RecordOverlap& record : edges.listed) {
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

}  // namespace profmill::report
