#pragma once

#include <memory>
#include <vector>

#include "io/file.h"
#include "io/input_reader.h"
#include "job/baseline_archive.h"
#include "job/output_archive.h"
#include "job/plan/plan.h"
#include "job/stage_clock.h"
#include "names/binary_names.h"
#include "names/name_filter.h"
#include "names/redaction.h"
#include "names/renamed.h"
#include "profile/accumulating.h"
#include "profmill/run.h"

namespace profmill {

/// What all outputs of a job share.
struct JobContext {
  /// Reads the files that the job names beside its inputs. Throws Error if it cannot.
  JobContext(const Plan& planned, io::InputReader& input_reader, StageClock& stage_clock,
             Progress& watched);

  /// Throws if the caller has cancelled the job. That is no Error, so that no input is blamed.
  void check_cancelled() const;

  /// How the job reads its inputs, whatever it then does with them.
  AccumulatorSetup setup_with(std::shared_ptr<NameTable> names) const;

  const Plan& plan;
  const Job& job;
  io::InputReader& reader;
  StageClock& clock;
  Progress& progress;
  NameFilter filter;
  Redaction redaction;
  std::vector<Pattern> explained;
  elf::Binaries binaries;
  /// Null without `--only-in`.
  std::unique_ptr<BinaryNames> only_in;
  Remapping remapping;
  std::vector<io::ListLine> extra_symbols;
  /// Each is null unless the batch has one. A dry run has neither.
  std::unique_ptr<BaselineArchive> baseline_archive;
  std::unique_ptr<OutputArchive> output_archive;
  /// What reading those files has found.
  Warnings warnings;
};

}  // namespace profmill
