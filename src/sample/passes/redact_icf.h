#pragma once

#include <cstddef>

#include "sample/profile.h"

namespace profmill::sample {

/// Drops every group of `group_size` or more functions whose bodies are equal but for the names of
/// inlinees. The linker folded such functions into one, and each was given the samples of all.
void redact_icf(Profile& profile, size_t group_size);

}  // namespace profmill::sample
