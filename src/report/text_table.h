#pragma once

#include <string>
#include <vector>

namespace profmill::report {

using Row = std::vector<std::string>;

/// Lines the rows up for a terminal: the first column to the left, and the others to the right.
std::string align(const std::vector<Row>& rows);

/// `0.5` as "50.00%". Never rounds to 0% or 100% what is not.
std::string percent(double fraction);

}  // namespace profmill::report
