#include "job/context.h"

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
      explained(job.explain.begin(), job.explain.end()) {
  try {
    if (job.reading.remapping_file) remapping = read_remapping(*job.reading.remapping_file);
  } catch (const Error& error) {
    throw Error(redaction.discreet(error.what()));
  }
  if (redaction.is_active()) remap_stand_ins(remapping, redaction, job.merging.match_renamed);
  if (job.encoding.symbols_file) extra_symbols = io::read_list(*job.encoding.symbols_file);
  if (job.dry_run) return;
  baseline_archive = BaselineArchive::of(job);
  if (plan.writes_archive()) output_archive = std::make_unique<OutputArchive>(plan);
}

void JobContext::check_cancelled() const {
  if (plan.request.cancel.stop_requested()) throw std::runtime_error("the job was cancelled");
}

}  // namespace profmill
