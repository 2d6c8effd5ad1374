#pragma once

#include <optional>
#include <string>

#include "job/run.h"
#include "perf/hotspots.h"

namespace profmill {

/// The work that totals the job's inputs, which are perf.data files, into `hotspots`. Of the job,
/// only what is about reading applies. The ledger says how the inputs fared.
Work total_recordings(const std::optional<std::string>& symfs, perf::Hotspots& hotspots);

}  // namespace profmill
