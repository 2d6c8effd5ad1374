#pragma once

#include <vector>

#include "profmill/ledger.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Gives each name the spelling that it has among the `latest`, wherever it occurs. A function
/// whose checksum has changed is left alone, since its counts could not be added.
Renamed respell(Profile& profile, std::vector<NameId> latest);

}  // namespace profmill::sample
