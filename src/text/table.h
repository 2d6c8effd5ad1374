#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profmill {

using TextRow = std::vector<std::string>;

/// Lines the rows up for a terminal: the first column to the left, and the others to the right.
std::string align(const std::vector<TextRow>& rows);

/// `0.5` as "50.00%". Never rounds to 0% or 100% what is not. NaN is a dash.
std::string percent(double fraction);

/// The lines under a title; nothing if there are none.
std::string section(std::string_view title, std::string_view lines);

}  // namespace profmill
