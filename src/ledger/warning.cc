#include "profmill/warning.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "text/table.h"
#include "util/counts.h"
#include "util/strings.h"

namespace profmill {
namespace {

using enum Warning::Kind;

struct Wording {
  Warning::Kind kind;
  std::string_view name;
  /// {0} and {1} are the counts with their units, {2} is the subject, {3} and {4} the examples.
  /// {5} is the second count without its unit, and {6} the first as a share of the second.
  std::string_view text;
  std::array<std::string_view, 2> units;
};

// clang-format off
constexpr auto wordings = std::to_array<Wording>({
    {unlabelled_files, "unlabelled-files",
     "--source-by gives no label to {0}; those form the source 'inputs'", {"file"}},
    {ungrouped_files, "ungrouped-files",
     "left out {0} that --group-by gives no group, such as {3}", {"file"}},
    {output_is_input, "output-is-input",
     "it is both an input and the output, so running the job again reads this run's result"},
    {stale_outputs, "stale-outputs",
     "earlier runs left {0} that this job would not make, such as {3}; {2}", {"stale output"}},
    {work_redone, "work-redone",
     "{2}, so work that it records is done again"},
    {figures_lost, "figures-lost",
     "another build of profmill finished it in place, so the figures leave it out"},
    {state_not_saved, "state-not-saved",
     "{2}; the next run may make some outputs again"},

    {unknown_section, "unknown-section",
     "a section of unknown type {2} is left out"},
    {no_final_newline, "no-final-newline",
     "it has no final newline, and may be cut within its last line"},
    {no_working_set, "no-working-set",
     "the file ends before its working set; all its functions are there"},
    {lost_records, "lost-records",
     "the kernel lost {0} of {5} ({6}) while this was recorded", {"record", "expected record"}},
    {late_mappings, "late-mappings",
     "some mappings come too late to be put in time order, so some samples may count as unknown"},
    {missing_symbols, "missing-symbols",
     "{2}; its samples count as unknown (see --symfs)"},
    {more_missing_symbols, "more-missing-symbols",
     "no symbols for {0}", {"more file"}},
    {unknown_samples, "unknown-samples",
     "no symbol was found for {0} of {5} ({6}); those count as the method 'unknown'",
     {"sample", "recorded sample"}},
    {other_build, "other-build",
     "the samples of another build are left out: {2}"},
    {call_stacks_unused, "call-stacks-unused",
     "its call stacks are not used, so the profile has no calling contexts"},
    {missing_debug_info, "missing-debug-info",
     "some samples are left out: {2}"},
    {line_tables_only, "line-tables-only",
     "{2} has only line tables, so the compiler will find few of its samples; build it with "
     "-fdebug-info-for-profiling or -g"},
    {folded_code, "folded-code",
     "in {0} of {2}, several functions share the code, and one of them gets all samples; link "
     "without identical code folding, or see --redact-icf", {"place"}},
    {inlined_unseen, "inlined-unseen",
     "{2} has no debug information, so a function that is inlined everywhere counts as missing"},
    {uniformity_lost, "uniformity-lost",
     "its GPU uniformity data is left out; the counters are kept"},
    {uncorrelated, "uncorrelated",
     "its functions are left out, because only its binary describes them (see --binary-file)"},
    {bitmaps_undescribed, "bitmaps-undescribed",
     "its MC/DC bitmaps are left out, because the debug information of {2} does not describe them; "
     "build with -profile-correlate=binary, or with Clang 23"},
    {memprof_dropped, "memprof-dropped",
     "its MemProf section is left out, because it may hold redacted names"},

    {mixed_discriminators, "mixed-discriminators",
     "discriminators are flow-sensitive in {0} (such as {3}) and not in {5} (such as {4}); they are "
     "added as they stand, and the result counts as flow-sensitive", {"input", "other input"}},
    {mixed_placement, "mixed-placement",
     "{3} and {4} place their counters differently; they are added as they stand"},
    // Chromium's build looks for the words "Counter overflow".
    {overflow, "overflow",
     "Counter overflow: counts stop at their limit in {0}{3}", {"function"}},
    {event_overflow, "event-overflow",
     "Counter overflow: some totals stop at 2^64-1"},
    {conflicts, "conflicts",
     "mismatch of checksums or counters: dropped {0} in {1}{3}; the earlier input's are kept",
     {"sample", "record"}},
    {values_cut, "values-cut",
     "a site holds at most 255 values: dropped {0}", {"colder one"}},
    {traces_sampled, "traces-sampled",
     "kept a fair sample of {0} out of {5}; --temporal-profile-trace-reservoir-size keeps more",
     {"temporal trace", "offered trace"}},
    {traces_shortened, "traces-shortened",
     "kept only the start of {0}; --temporal-profile-max-trace-length keeps more",
     {"temporal trace"}},
    {hashes_not_remapped, "hashes-not-remapped",
     "--remapping-file leaves MD5 hashes as they are"},
    {names_hashed, "names-hashed",
     "some inputs have only MD5 hashes for names, so all names are now hashed"},
    {matched_nothing, "matched-nothing",
     "{2}"},
    {paths_not_redacted, "paths-not-redacted",
     "the paths or source labels of {0} match {2}; reports and the names of outputs still show them",
     {"input"}},
    {redacted_not_explained, "redacted-not-explained",
     "parts hold no redacted names, so --explain lists none of those functions"},
    {unnamed_targets, "unnamed-targets",
     "removed {0} known only by a hash, which the patterns of the redaction cannot be applied to",
     {"target"}},
    {no_baseline, "no-baseline",
     "there is no baseline for the output yet, so it is not compared"},

    {format_loss, "format-loss",
     "{2}"},
    {gcov_totals, "gcov-totals",
     "gcov stores no totals: {0} will read as the sum of the lines instead", {"total"}},
    {gcov_line_offsets, "gcov-line-offsets",
     "gcov cannot hold a line offset above {2}: dropped {0}", {"record"}},
    {gcov_discriminators, "gcov-discriminators",
     "gcov cannot hold flow-sensitive discriminators: kept the low 8 bits, and added up the "
     "records that then coincide"},
    {gcov_names, "gcov-names",
     "{0} became equal to another once spelt as GCC needs; their counts are added up", {"name"}},
    {gcov_scaled, "gcov-scaled",
     "GCC misreads counts above 2^{3}: scaled all counts down by a factor of {2}"},
    {gcov_source_files, "gcov-source-files",
     "{0} had several source files, and now has none", {"name"}},
    {front_end_version, "front-end-version",
     "the front-end data calls for indexed version {3}, and is written as {2}: Clang hashes "
     "functions differently in those eras, and will miss or misread some"},
    {mcdc_version, "mcdc-version",
     "MC/DC data of Clang 18 needs exactly indexed version 11, and that of later releases 12 or "
     "more"},

    {no_counts, "no-counts",
     "the counts of {2} add up to 0, so nothing overlaps"},
    {nothing_annotated, "nothing-annotated",
     "no compilation has the name of a sampled method, so nothing is annotated"},
    {no_instruction_set, "no-instruction-set",
     "the instruction set is not stated, so it is not checked against the recordings"},
    {context_sensitive_hidden, "context-sensitive-hidden",
     "the figures leave out {0}; --showcs shows those", {"context-sensitive function"}},

    {too_few_to_screen, "too-few-to-screen",
     "--screen needs three inputs of a source, so it lets {0} pass unchecked", {"input"}},
    {thin_input, "thin-input",
     "used {0}, the last being {3}, with under an eighth of the usual functions or samples",
     {"thin input"}},
    {baseline_waived, "baseline-waived",
     "{3}; the result is written all the same, because {2}"},
    {other_stamps, "other-stamps",
     "the runs have {0} from different compilations of the same code, such as {3}; gcov needs the "
     ".gcno files of the first run's", {"object file"}},
    {runs_not_paired, "runs-not-paired",
     "{3} and {4} are of one object file, but have different paths and are not added up; for a "
     "folder of runs, give --each-subfolder"},
    {sites_cut, "sites-cut",
     "some sites have more values than a .gcda file has room for: dropped {0}", {"rarer one"}},
    {summary_overflow, "summary-overflow",
     "Counter overflow: runs or sum_max stop at 2^32-1 in {0}, so GCC will take too much code for hot",
     {"object file"}},
    {arcs_rounded, "arcs-rounded",
     "scaled counts were rounded, and may no longer add up within a function; compile with "
     "-fprofile-correction"},
});
// clang-format on

static_assert(std::ranges::all_of(wordings, [](const Wording& wording) {
  return &wording == &wordings.at(static_cast<size_t>(wording.kind));
}));

const Wording& wording_of(Warning::Kind kind) {
  return wordings.at(static_cast<size_t>(kind));
}

}  // namespace

std::string Warning::text() const {
  const Wording& wording = wording_of(kind);
  std::string sentence =
      fmt::format(fmt::runtime(wording.text), count_of(counts[0], wording.units[0]),
                  count_of(counts[1], wording.units[1]), subject, example, other_example,
                  with_commas(counts[1]), percent(fraction(counts[0], counts[1])));
  if (file.empty()) return sentence;
  if (times == 1) return fmt::format("{}: {}", file, sentence);
  return fmt::format("{} and {} more: {}", file, with_commas(times - 1), sentence);
}

std::string_view name_of(Warning::Kind kind) {
  return wording_of(kind).name;
}

std::array<std::string_view, 2> units_of(Warning::Kind kind) {
  return wording_of(kind).units;
}

Warnings add_up(std::span<const Warning> warnings) {
  Warnings sums;
  std::map<std::pair<Warning::Kind, std::string_view>, size_t> places;
  for (const Warning& warning : warnings) {
    const auto [place, is_new] = places.try_emplace({warning.kind, warning.subject}, sums.size());
    if (is_new) {
      sums.push_back(warning);
      continue;
    }
    Warning& sum = sums[place->second];
    sum.times += warning.times;
    for (size_t i = 0; i < sum.counts.size(); ++i)
      sum.counts[i] = saturating_add(sum.counts[i], warning.counts[i]);
  }
  return sums;
}

}  // namespace profmill
