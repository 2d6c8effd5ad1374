// The first stage of redaction, for either kind of profile. See profile/stand_ins.h.
#pragma once

#include "profile/stand_ins.h"
#include "runtime/job_context.h"
#include "runtime/output.h"
#include "runtime/profile_merge.h"

namespace profmill {

/// Replaces the redacted names by stand-ins. That includes a name which would match only once it is
/// spelt for `to`. Throws Error if the profile has hashes that the patterns cannot be applied to.
StandIns conceal(sample::Profile& profile, const JobContext& context, const Destination& to);
StandIns conceal(instr::Profile& profile, const JobContext& context, const Destination& to);

/// The same for the names as the inputs spell them. A shard does this before it stores its sum.
StandIns conceal_inputs(Sum& sum, const JobContext& context);

}  // namespace profmill
