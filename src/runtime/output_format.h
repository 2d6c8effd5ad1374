#pragma once

#include <optional>
#include <string>

#include "profmill/job.h"

namespace profmill {

/// The format that the options ask for, else the one that the output's name implies, else LLVM's
/// binary format, or text on a terminal. Throws UsageError if an option cannot apply to it.
Format choose_format(const Encoding& encoding, const std::string& output);

}  // namespace profmill
