#include "runtime/job_context.h"

#include <algorithm>

#include "profmill/run.h"
#include "runtime/output.h"
#include "util/fail.h"

namespace profmill {
namespace {

void require(bool holds, const char* complaint) {
  if (!holds) throw UsageError(complaint);
}

void check_inputs(const Job& job) {
  require(!job.inputs.empty(), "no input is given");
  require(std::ranges::count(job.inputs, io::standard_stream, &Input::path) <= 1,
          "standard input can be read only once");
  require(std::ranges::count(job.inputs, 0U, &Input::weight) == 0, "a weight must be at least 1");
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
  require(!passes.drop_everywhere || !passes.drop_patterns.empty(),
          "--filter-scope all needs --no-function");
}

void check_patterns(const Job& job) {
  const NameFilter filter(job.passes);
  const std::vector<Pattern> explained(job.explain.begin(), job.explain.end());
  for (const std::optional<std::string>& source :
       {job.selection.source_by, job.batch ? job.batch->group_by : std::nullopt}) {
    if (source) const Pattern pattern(*source);
  }
}

}  // namespace

void check_applies(const Job& job, ProfileKind kind) {
  const auto only_for = [&](ProfileKind needed, bool given, std::string_view option) {
    if (given && kind != needed)
      fail<UsageError>("{} does not apply to {}; leave it out", option, describe(kind));
  };
  const auto& [reading, passes, encoding] = std::tie(job.reading, job.passes, job.encoding);
  only_for(ProfileKind::instr, passes.sparse, "--sparse");
  only_for(ProfileKind::instr, encoding.indexed_version.has_value(), "--indexed-version");
  for (const auto& [given, option] :
       {std::pair(reading.assume_flow_sensitive, "--profile-isfs"),
        {reading.discriminator_bits != 32, "--fs-discriminator-pass"},
        {passes.cold_contexts.trim, "--sample-trim-cold-context"},
        {passes.cold_contexts.merge, "--sample-merge-cold-context"},
        {passes.layout != Layout::unchanged, "--convert-sample-profile-layout"},
        {passes.icf_group_size.has_value(), "--redact-icf"},
        {encoding.format == Format::gcov || encoding.gcov_version || encoding.gcc_release,
         "gcov output"},
        {encoding.use_md5, "--use-md5"},
        {encoding.compress_sections.value_or(false), "--compress-all-sections"},
        {encoding.partial.value_or(false), "--gen-partial-profile"},
        {encoding.split_layout.value_or(false), "--split-layout"},
        {encoding.symbols_file.has_value(), "--prof-sym-list"}}) {
    only_for(ProfileKind::sample, given, option);
  }
}

void check(const Job& job) {
  check_inputs(job);
  check_passes(job.passes);
  check_patterns(job);
  require(!job.budgets.fair || job.budgets.any(),
          "--fair needs a budget: --keep, --keep-samples or --output-size-limit");
  for (const Share& share : job.merging.shares) {
    require(share.part.billionths > 0, "a share must be above 0");
    require(std::ranges::count(job.merging.shares, share.source, &Share::source) == 1,
            "--share names a source twice");
  }
  require(job.gates.baseline.has_value() == job.gates.min_overlap.has_value(),
          "give both --baseline and --min-overlap, or neither");
  require(!job.batch || !job.batch->folder.empty(), "a batch needs --out-dir");
  if (const std::optional<Sharding>& sharding = job.sharding) {
    require(sharding->index.value_or(0) < sharding->count, "--shard I/N needs an I from 0 to N-1");
    require(!sharding->parts_folder.empty(),
            "shards need a place for their parts; give --parts or --output");
  }
  require(!job.batch || !job.output, "a batch writes to --out-dir, and takes no --output");
  destination_for(job, "", {});
  if (job.reading.kind) check_applies(job, *job.reading.kind);
}

JobContext::JobContext(const Job& given, StageClock& stage_clock)
    : job(given),
      clock(stage_clock),
      filter(job.passes),
      explained(job.explain.begin(), job.explain.end()) {
  check(job);
  if (job.reading.remapping_file) remapping = read_remapping(*job.reading.remapping_file);
  if (job.encoding.symbols_file) extra_symbols = io::read_list(*job.encoding.symbols_file);
}

}  // namespace profmill
