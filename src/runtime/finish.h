#pragma once

#include <string>

#include "profmill/ledger.h"
#include "runtime/job_context.h"
#include "sample/profile.h"

namespace profmill {

/// What a batch takes from the plan and the input to name and compress an output.
struct OutputHints {
  std::string name;
  Codec codec_of_input = Codec::none;
};

/// Takes a merged profile through the passes and gates to its file. The ledger says how that went.
void finish_output(sample::Profile profile, const JobContext& context, const OutputHints& hints,
                   Ledger& ledger);

}  // namespace profmill
