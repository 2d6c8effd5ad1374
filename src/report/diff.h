#pragma once

#include <optional>
#include <string>

#include "profile/comparison.h"
#include "profmill/ledger.h"
#include "report/show.h"

namespace profmill::report {

/// The overall measures, and then the new, gone, hotter and colder functions, each ranked by how
/// much its share of its profile changed.
std::string render_diff(const Comparison& comparison, const std::optional<Renamed>& renamed,
                        const ShowOptions& options);

}  // namespace profmill::report
