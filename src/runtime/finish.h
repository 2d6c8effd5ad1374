#pragma once

#include <string>
#include <vector>

#include "profmill/ledger.h"
#include "runtime/job_context.h"
#include "runtime/kinds.h"

namespace profmill {

/// What finishing needs to know about the inputs.
struct Provenance {
  /// The output's name within a batch.
  std::string name;
  Codec codec_of_input = Codec::none;
  /// The names of the last input, if they are to be matched.
  std::vector<NameId> latest_names;
};

/// Takes a merged profile through the passes and gates to its file. The ledger says how that went.
/// If the job has shares, each source's functions must still be apart.
void finish_output(AnyProfile profile, Provenance from, const JobContext& context, Ledger& ledger);

}  // namespace profmill
