#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profmill {

/// Something that was lost or changed other than by request, or that the user may not have meant.
struct Warning {
  enum class Kind : uint8_t {
    // Planning and stored results.
    unlabelled_files,
    ungrouped_files,
    output_is_input,
    stale_outputs,
    work_redone,
    figures_lost,
    state_not_saved,
    // Reading.
    unknown_section,
    no_final_newline,
    no_working_set,
    lost_records,
    late_mappings,
    missing_symbols,
    more_missing_symbols,
    unknown_samples,
    other_build,
    call_stacks_unused,
    missing_debug_info,
    line_tables_only,
    folded_code,
    inlined_unseen,
    uniformity_lost,
    uncorrelated,
    bitmaps_undescribed,
    memprof_dropped,
    // Merging and passes.
    mixed_discriminators,
    mixed_placement,
    overflow,
    event_overflow,
    conflicts,
    values_cut,
    traces_sampled,
    traces_shortened,
    hashes_not_remapped,
    names_hashed,
    matched_nothing,
    paths_not_redacted,
    redacted_not_explained,
    unnamed_targets,
    no_baseline,
    // Fitting to a format.
    format_loss,
    gcov_totals,
    gcov_line_offsets,
    gcov_discriminators,
    gcov_names,
    gcov_scaled,
    gcov_source_files,
    front_end_version,
    mcdc_version,
    // Comparing and annotating.
    no_counts,
    nothing_annotated,
    no_instruction_set,
    context_sensitive_hidden,
    // Nightly jobs.
    too_few_to_screen,
    thin_input,
    baseline_waived,
    // GCC's counters.
    other_stamps,
    runs_not_paired,
    sites_cut,
    summary_overflow,
    arcs_rounded,
  };

  Kind kind{};
  /// How much it concerns. `units_of` says what is counted.
  std::array<uint64_t, 2> counts{};
  /// What sets it apart from others of its kind, such as the pattern that matched nothing.
  std::string subject;
  /// The first cases, to show in the text.
  std::string example;
  std::string other_example;
  /// The input or output that it is about, if it is not about the whole job.
  std::string file;
  /// How many warnings were added up into this one. `file` is then that of the first.
  uint64_t times = 1;

  /// One sentence for the user.
  std::string text() const;

  bool operator==(const Warning&) const = default;
};

using Warnings = std::vector<Warning>;

std::string_view name_of(Warning::Kind kind);

/// What each of the counts stands for, such as "sample"; empty if the kind does not use it.
std::array<std::string_view, 2> units_of(Warning::Kind kind);

/// Adds up the warnings that have the same kind and subject, in the order of the first of each.
Warnings add_up(std::span<const Warning> warnings);

}  // namespace profmill
