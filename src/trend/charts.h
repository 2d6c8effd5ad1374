#pragma once

#include <string>

#include "trend/history.h"

namespace profmill::trend {

/// An output's retention, size, similarity and bad inputs over time, as HTML.
std::string charts_of(const History& history, const Track& track);

/// "3 days ago", or "never".
std::string staleness_of(const Track& track);

/// The output's name, or "all of out" for a batch's totals.
std::string title_of(const Track& track);

}  // namespace profmill::trend
