
#include <algorithm>

#include "io/file.h"
#include "job/destination.h"
#include "job/kinds.h"
#include "job/survey.h"
#include "names/name_filter.h"
#include "names/redaction.h"
#include "profmill/run.h"
#include "util/counts.h"
#include "util/fail.h"

namespace profmill {
namespace {

void require(bool holds, const char* complaint) {
  if (!holds) throw UsageError(complaint);
}

void require_range(std::optional<uint64_t> value, uint64_t least, uint64_t most,
                   std::string_view option) {
  if (!value || (*value >= least && *value <= most)) return;
  if (most == max_count) fail<UsageError>("{} must be at least {}, not {}", option, least, *value);
  fail<UsageError>("{} must be from {} to {}, not {}", option, least, most, *value);
}

template <class Enum>
void require_enum(std::optional<Enum> value, Enum last, std::string_view option) {
  if (value > last)
    fail<UsageError>("{} has no choice {}", option, fmt::underlying(value.value_or(last)));
}

/// The command line refuses these as it parses them, but a program can put anything into a `Job`.
void check_ranges(const Job& job) {
  const auto& [reading, passes, encoding] = std::tie(job.reading, job.passes, job.encoding);
  require_range(job.selection.latest, 1, max_count, "--latest");
  require_range(job.merging.half_life, 1, max_count, "--half-life");
  require_range(job.gates.baseline_expires, 1, max_count, "--baseline-expires");
  require_range(reading.discriminator_bits, 1, 32, "the number of discriminator bits");
  require_range(passes.icf_group_size, 2, max_count, "--redact-icf");
  require_range(job.budgets.keep, 1, max_count, "--keep");
  require_range(job.budgets.output_size, 1, max_count, "--output-size-limit");
  require_range(encoding.gcc_release, oldest_gcc_release, newest_gcc_release, "--for-gcc");
  require_range(encoding.indexed_version, oldest_indexed_version, newest_indexed_version,
                "--indexed-version");
  require_range(job.threads, 0, Job::most_threads, "--num-threads");
  if (job.sharding) require_range(job.sharding->count, 1, Sharding::most, "the number of shards");
  for (const auto& [share, option] : {std::pair(job.budgets.keep_samples, "--keep-samples"),
                                      {job.gates.min_retained, "--min-retained"},
                                      {job.gates.min_overlap, "--min-overlap"},
                                      {job.gates.min_attributed, "--min-attributed"},
                                      {job.merging.screen, "--screen"},
                                      {job.failures.max_invalid_share, "--max-invalid"}}) {
    if (share && share->billionths > Percent::whole)
      fail<UsageError>("{} must be from 0% to 100%", option);
  }
  for (const Share& share : job.merging.shares) {
    require(share.part.billionths > 0, "a share must be above 0");
    require(share.part.billionths <= 100 * Percent::whole, "a share must be at most 10,000");
  }
  require_enum(job.failures.mode, FailureMode::skip, "--failure-mode");
  require_enum(reading.kind, ProfileKind{Kinds::size - 1}, "the kind of profile");
  require_enum<Layout>(passes.layout, Layout::flat, "--convert-sample-profile-layout");
  require_enum(reading.address_base, AddressBase::zero, "--address-base");
  require_enum(encoding.format, Format::gcov, "the format");
  if (job.batch) require_enum(job.batch->codec, Codec::zstd, "--compress");
  require(!encoding.gcov_version || !name_of(*encoding.gcov_version).empty(),
          "--gcov-version must be legacy, 1, 2 or 3");
}

void check_paths(const Job& job) {
  const auto is_usable = [](const std::optional<std::string>& path) {
    return !path || (!path->empty() && path->find('\0') == std::string::npos);
  };
  require(std::ranges::all_of(job.inputs, is_usable, &Input::path) &&
              std::ranges::all_of(job.passes.redact_lists, is_usable) &&
              std::ranges::all_of(job.reading.correlated_binaries, is_usable) &&
              std::ranges::all_of(job.reading.profiled_binaries, is_usable) &&
              std::ranges::all_of(job.reading.debug_folders, is_usable) &&
              std::ranges::all_of(std::array{job.output, job.gates.baseline, job.passes.only_in,
                                             job.reading.remapping_file, job.encoding.symbols_file},
                                  is_usable),
          "a path is empty, or has a NUL byte");
  if (!job.batch) return;
  require(is_usable(job.batch->folder), "a batch needs --out-dir");
  require(!job.output, "a batch writes to --out-dir, and takes no --output");
  require(!job.batch->in_place || !writes_archive(*job.batch),
          "--in-place cannot change an archive; give --out-dir another name");
  require(!job.batch->in_place || !job.batch->group_by,
          "--in-place lets each output replace its one input, so it cannot go with --group-by");
  require(!job.batch->in_place || job.reading.profiled_binaries.empty(),
          "--in-place would replace recordings by profiles; give --out-dir another folder");
}

void check_input_options(const Job& job) {
  require(!job.inputs.empty(), "no input is given");
  require(std::ranges::count(job.inputs, io::standard_stream, &Input::path) <= 1,
          "standard input can be read only once");
  require(std::ranges::count(job.inputs, 0U, &Input::weight) == 0, "a weight must be at least 1");
  require(
      std::ranges::none_of(job.reading.path_prefixes, &std::string::empty, &PathPrefix::old_prefix),
      "--path-prefix-map needs a prefix before the =");
  const Reading& reading = job.reading;
  require(
      !reading.profiled_binaries.empty() || (reading.events.empty() && !reading.address_base &&
                                             !reading.lists_symbols && !job.gates.min_attributed),
      "--events, --address-base, --populate-profile-symbol-list and --min-attributed need "
      "--profiled-binary");
  require(job.failures.skips_invalid() ||
              (!job.failures.max_invalid && !job.failures.max_invalid_share),
          "--max-invalid needs --failure-mode warn");
}

void check_passes(const Passes& passes) {
  const ColdContexts& cold = passes.cold_contexts;
  require(cold.frames >= 1, "a merged context must keep at least one frame");
  require(cold.frames == 1 || cold.merge,
          "--sample-frame-depth-for-cold-context needs --sample-merge-cold-context");
  require(!cold.threshold || cold.merge || cold.trim,
          "--profile-summary-cold-count needs --sample-trim-cold-context or "
          "--sample-merge-cold-context");
  require(!passes.copy_to_base || passes.layout == Layout::nest,
          "--generate-merged-base-profiles needs --convert-sample-profile-layout=nest");
  require(!passes.drop_everywhere || !passes.drop_patterns.empty() ||
              !std::ranges::all_of(passes.keep_patterns, &std::string::empty) ||
              !passes.redact_patterns.empty() || !passes.redact_lists.empty(),
          "--filter-scope all needs --no-function or --function");
}

void check_patterns(const Job& job) {
  const NameFilter filter(job.passes);
  rules_from(job.passes, false);
  const std::vector<Pattern> explained(job.explain.begin(), job.explain.end());
  for (const std::optional<std::string>& source :
       {job.selection.source_by, job.batch ? job.batch->group_by : std::nullopt}) {
    if (source) const Pattern pattern(*source);
  }
}

void check_fits_counters(const Job& job) {
  const Passes& passes = job.passes;
  for (const auto& [option, is_given] : std::initializer_list<OptionUse>{
           {"--redact", !passes.redact_patterns.empty() || !passes.redact_lists.empty()},
           {"--function", !std::ranges::all_of(passes.keep_patterns, &std::string::empty)},
           {"--no-function", !passes.drop_patterns.empty()},
           {"--only-in", passes.only_in.has_value()},
           {"--remapping-file", job.reading.remapping_file.has_value()},
           {"--match-renamed", job.merging.match_renamed},
           {"--explain", !job.explain.empty()},
           {"--keep", job.budgets.keep.has_value()},
           {"--keep-samples", job.budgets.keep_samples.has_value()},
           {"--output-size-limit", job.budgets.output_size.has_value()}}) {
    if (!is_given) continue;
    fail<UsageError>(
        "{} goes by functions, and .gcda files hold no function names; --include and --exclude "
        "choose object files",
        option);
  }
  require(!has_format_options(job),
          ".gcda files can only be written as they are; leave out the options for a format");
}

/// The options that some kind may refuse: those of this kind's passes, and its other own ones.
std::vector<OptionUse> options_of(ProfileKind kind, const Job& job) {
  return with_kind(kind, [&](auto index) {
    std::vector<OptionUse> options = Kinds::At<index>::options_in(job);
    for (const auto& pass : Kinds::At<index>::passes()) {
      if (pass.option != nullptr) options.push_back(pass.option(job.passes));
    }
    return options;
  });
}

}  // namespace

void check_applies(const Job& job, ProfileKind kind) {
  if (kind == ProfileKind::gcda) check_fits_counters(job);
  const std::vector<OptionUse> own = options_of(kind, job);
  for (uint8_t other = 0; other < Kinds::size; ++other) {
    for (const OptionUse& use : options_of(ProfileKind{other}, job)) {
      if (use.second && std::ranges::count(own, use) == 0)
        fail<UsageError>("{} does not apply to {}; leave it out", use.first, describe(kind));
    }
  }
}

void check(const Job& job) {
  check_ranges(job);
  check_input_options(job);
  check_paths(job);
  check_passes(job.passes);
  check_patterns(job);
  require(!job.budgets.fair || job.budgets.any(),
          "--fair needs a budget: --keep, --keep-samples or --output-size-limit");
  for (const Share& share : job.merging.shares) {
    require(std::ranges::count(job.merging.shares, share.source, &Share::source) == 1,
            "--share names a source twice");
  }
  require(job.gates.baseline.has_value() == job.gates.min_overlap.has_value(),
          "give both --baseline and --min-overlap, or neither");
  require(job.gates.baseline || !job.gates.baseline_expires, "--baseline-expires needs --baseline");
  require(
      !job.batch || job.batch->group_by || is_by_binary(job) ||
          (!job.merging.half_life && !needs_survey(job)),
      "--half-life, --normalize and --screen compare the inputs of one output, so a batch needs "
      "--group-by for them");
  if (const std::optional<Sharding>& sharding = job.sharding) {
    require(sharding->index.value_or(0) < sharding->count, "--shard I/N needs an I from 0 to N-1");
    require(!sharding->parts_folder.empty(),
            "shards need a place for their parts; give --parts or --output");
  }
  destination_for(job, "", {});
  if (job.reading.kind) check_applies(job, *job.reading.kind);
}

}  // namespace profmill
