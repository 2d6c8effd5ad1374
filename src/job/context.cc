#include "job/context.h"

#include "job/collector.h"
#include "job/destination.h"
#include "job/names_of_binary.h"
#include "job/plan/selection.h"
#include "names/stand_ins.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// A rule may give a redacted name a new one that is not, and it meets only that name's stand-in.
void remap_stand_ins(Remapping& remapping, const Redaction& redaction, bool may_be_renamed) {
  Remapping of_stand_ins;
  for (const auto& [old_name, new_name] : remapping.rules) {
    if (const auto [is_redacted, rules] = redaction.judge(old_name); is_redacted)
      of_stand_ins.rules.emplace(stand_in_for(old_name, rules, may_be_renamed), new_name);
  }
  remapping.rules.merge(of_stand_ins.rules);
}

}  // namespace

JobContext::JobContext(const Plan& planned, io::InputReader& input_reader, StageClock& stage_clock,
                       Progress& watched)
    : plan(planned),
      job(planned.job()),
      reader(input_reader),
      clock(stage_clock),
      progress(watched),
      filter(job.passes),
      redaction(rules_from(job.passes, true), job.passes.demangle),
      explained(job.explain.begin(), job.explain.end()),
      binaries(job.reading) {
  try {
    if (job.reading.remapping_file) remapping = read_remapping(*job.reading.remapping_file);
  } catch (const Error& error) {
    throw Error(redaction.discreet(error.what()));
  }
  if (redaction.is_active()) remap_stand_ins(remapping, redaction, job.merging.match_renamed);
  if (job.encoding.symbols_file) extra_symbols = io::read_list(*job.encoding.symbols_file);
  if (job.passes.only_in)
    only_in =
        std::make_unique<BinaryNames>(names_of_binary(*job.passes.only_in, job.reading, warnings));
  if (job.dry_run) return;
  baseline_archive = BaselineArchive::of(job);
  if (plan.writes_archive()) output_archive = std::make_unique<OutputArchive>(plan);
}

AccumulatorSetup JobContext::setup_with(std::shared_ptr<NameTable> names) const {
  return {.names = std::move(names),
          .reading = job.reading,
          .lanes = lane_count(),
          .accept_empty = plan.request.accept_empty,
          .binaries = &binaries,
          .takes_only_recordings = is_by_binary(job),
          .drops_opaque_data = redaction.is_active(),
          .most_traces = job.merging.most_traces.value_or(100),
          .longest_trace = job.merging.longest_trace.value_or(10'000),
          .is_chosen = [this](const std::string& path) {
            return passes_globs(job.selection, {.path = path, .relative_path = path});
          }};
}

void JobContext::check_cancelled() const {
  if (plan.request.cancel.stop_requested()) throw std::runtime_error("the job was cancelled");
}

}  // namespace profmill
