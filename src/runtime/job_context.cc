#include "runtime/job_context.h"

#include <algorithm>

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

}  // namespace

JobContext::JobContext(const Job& given, StageClock& stage_clock)
    : job(given), clock(stage_clock), filter(job.passes) {
  check_inputs(job);
  check_passes(job.passes);
  choose_format(job.encoding, job.output.value_or(""), std::nullopt);
  if (job.reading.remapping_file) remapping = sample::read_remapping(*job.reading.remapping_file);
  if (job.encoding.symbols_file) extra_symbols = io::read_list(*job.encoding.symbols_file);
}

}  // namespace profmill
