#pragma once

#include <cstddef>
#include <vector>

#include "io/file.h"
#include "io/input_reader.h"
#include "profile/name_filter.h"
#include "profile/redaction.h"
#include "profile/remapping.h"
#include "profmill/run.h"
#include "runtime/plan/plan.h"
#include "util/stage_clock.h"

namespace profmill {

/// What all outputs of a job share.
struct JobContext {
  /// Reads the small files that the job names. Throws Error if it cannot.
  JobContext(const Plan& planned, io::InputReader& input_reader, StageClock& stage_clock,
             Progress& watched);

  const Plan& plan;
  const Job& job;
  io::InputReader& reader;
  StageClock& clock;
  Progress& progress;
  NameFilter filter;
  Redaction redaction;
  std::vector<Pattern> explained;
  Remapping remapping;
  std::vector<io::ListLine> extra_symbols;
};

}  // namespace profmill
