#pragma once

#include <cstddef>
#include <vector>

#include "io/file.h"
#include "profile/name_filter.h"
#include "profile/remapping.h"
#include "profmill/job.h"
#include "util/stage_clock.h"

namespace profmill {

/// What all outputs of a job share.
struct JobContext {
  /// Checks the job, and reads the small files that it names. Throws Error or UsageError.
  JobContext(const Job& given, StageClock& stage_clock);

  const Job& job;
  StageClock& clock;
  NameFilter filter;
  std::vector<Pattern> explained;
  Remapping remapping;
  std::vector<io::ListLine> extra_symbols;
};

/// Throws UsageError if the job has an option that means nothing for this kind of profile.
void check_applies(const Job& job, ProfileKind kind);

}  // namespace profmill
