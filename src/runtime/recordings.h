#pragma once

#include <optional>
#include <string>

#include "profmill/run.h"
#include "records/hotspots.h"

namespace profmill {

/// Totals the job's inputs, which are perf.data files, into `hotspots`. Of the job, only what is
/// about reading applies. The outcome's ledger says how the inputs fared.
Outcome total_recordings(const Job& job, const std::optional<std::string>& symfs,
                         records::Hotspots& hotspots, Progress& progress);

}  // namespace profmill
