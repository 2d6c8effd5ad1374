// Digests of everything that an output depends on.
#pragma once

#include <optional>
#include <string>

#include "runtime/job_context.h"
#include "runtime/plan.h"

namespace profmill {

/// Of this build of profmill, the job's options and the files that they name. The content of a
/// baseline folder is left out, since it is often the output folder itself.
std::string options_fingerprint(const JobContext& context);

/// Of those options and the content of the output's inputs; none if one is a pipe.
std::optional<std::string> output_fingerprint(const std::string& of_options,
                                              const PlannedOutput& output);

}  // namespace profmill
