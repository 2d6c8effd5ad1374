#pragma once

#include <functional>
#include <map>
#include <string>

#include "sample/profile.h"

namespace profmill::sample {

/// New names by old name.
using Remapping = std::map<std::string, std::string, std::less<>>;

/// Reads lines of `OLD NEW`. The first rule for a name wins.
Remapping read_remapping(const std::string& path);

/// Renames functions, frames, inlinees and targets, and merges what then coincides. Rules do not
/// chain, and hashes are left alone.
void remap(Profile& profile, const Remapping& remapping);

}  // namespace profmill::sample
