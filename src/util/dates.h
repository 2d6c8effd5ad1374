#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace profmill {

using Day = std::chrono::sys_days;
using Moment = std::chrono::sys_seconds;

struct DateInPath {
  Day day;
  /// Where it is spelt.
  size_t offset = 0;
  size_t size = 0;
};

/// The last `YYYY-MM-DD` or `YYYYMMDD` that is a real day from 1970 to 2199, and no part of a
/// longer number. Only the hours, minutes and perhaps seconds may follow without a separator.
std::optional<DateInPath> date_in(std::string_view path);

/// `SOURCE_DATE_EPOCH`, if it is set. It stands in for the clock, so that results can be
/// reproduced.
std::optional<Moment> source_date();
Moment current_time();

/// `YYYY-MM-DD`, in the local time zone unless `SOURCE_DATE_EPOCH` is set.
std::string today();

/// When the file was last written; none if it is missing.
std::optional<Moment> time_of_file(const std::string& path);

/// In whole days. The last hour counts as over, since a nightly job does not start on the second.
uint64_t days_since(Moment then);

/// `2025-01-23`, and `2025-01-23T02:00:00Z`.
std::string day_text(Day day);
std::string moment_text(Moment moment);
std::optional<Moment> parse_moment(const std::string& text);

/// `2025-01-23 02:00 UTC`.
std::string readable_moment(Moment moment);

}  // namespace profmill
