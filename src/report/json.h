#pragma once

#include <string>

#include "profmill/ledger.h"

namespace profmill::report {

/// The report that docs/reports.md describes.
std::string to_json(const Outcome& outcome);

}  // namespace profmill::report
