#pragma once

#include <string>
#include <string_view>

#include "profmill/ledger.h"

namespace profmill::report {

/// Those of one run, as HTML.
std::string charts_of(const Outcome& outcome);

/// What `CurvePoint::worst_retained` is of; empty if it says no more than the total does.
std::string_view worst_off_on_curve(const Outcome& outcome);

}  // namespace profmill::report
