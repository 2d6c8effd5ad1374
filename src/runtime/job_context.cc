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
  require(!job.batch || !job.output, "a batch writes to --out-dir, and takes no --output");
  destination_for(job, "", std::nullopt, Codec::none);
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
