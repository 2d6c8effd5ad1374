#include "runtime/job_context.h"

namespace profmill {

JobContext::JobContext(const Plan& planned, io::InputReader& input_reader, StageClock& stage_clock,
                       Progress& watched)
    : plan(planned),
      job(planned.job()),
      reader(input_reader),
      clock(stage_clock),
      progress(watched),
      filter(job.passes),
      explained(job.explain.begin(), job.explain.end()) {
  if (job.reading.remapping_file) remapping = read_remapping(*job.reading.remapping_file);
  if (job.encoding.symbols_file) extra_symbols = io::read_list(*job.encoding.symbols_file);
}

}  // namespace profmill
