#include "util/dates.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <functional>

#include "util/strings.h"

namespace profmill {
namespace {

namespace chrono = std::chrono;

std::optional<Day> day_of(std::string_view year, std::string_view month, std::string_view day) {
  const chrono::year_month_day date{chrono::year(parse_number<int>(year).value_or(0)),
                                    chrono::month(parse_number<unsigned>(month).value_or(0)),
                                    chrono::day(parse_number<unsigned>(day).value_or(0))};
  if (!date.ok() || date.year() < chrono::year(1970) || date.year() > chrono::year(2199))
    return std::nullopt;
  return date;
}

Moment clock_time() {
  return chrono::floor<chrono::seconds>(chrono::system_clock::now());
}

std::string formatted(Moment moment, const char* format, decltype(&gmtime_r) in_zone = gmtime_r) {
  const time_t seconds = moment.time_since_epoch().count();
  tm fields{};
  in_zone(&seconds, &fields);
  std::array<char, 64> text{};
  return {text.data(), strftime(text.data(), text.size(), format, &fields)};
}

}  // namespace

std::optional<DateInPath> date_in(std::string_view path) {
  std::optional<DateInPath> last;
  for (std::string_view rest = path; !rest.empty();) {
    take_while(rest, std::not_fn(is_digit));
    const std::string_view text = rest;
    const size_t digits = take_while(rest, is_digit).size();
    const size_t offset = path.size() - text.size();
    if (digits == 8 || digits == 12 || digits == 14) {
      if (const std::optional<Day> day =
              day_of(text.substr(0, 4), text.substr(4, 2), text.substr(6, 2)))
        last = {*day, offset, digits};
    } else if (digits == 4 && text.size() >= 10 && text[4] == '-' && text[7] == '-' &&
               !is_digits(text.substr(10, 1))) {
      if (const std::optional<Day> day =
              day_of(text.substr(0, 4), text.substr(5, 2), text.substr(8, 2)))
        last = {*day, offset, 10};
    }
  }
  return last;
}

std::optional<Moment> source_date() {
  const char* const text = secure_getenv("SOURCE_DATE_EPOCH");
  const std::optional<uint32_t> seconds = parse_number<uint32_t>(text != nullptr ? text : "");
  return seconds ? std::optional(Moment(chrono::seconds(*seconds))) : std::nullopt;
}

Moment current_time() {
  return source_date().value_or(clock_time());
}

std::string today() {
  return formatted(current_time(), "%F", source_date() ? gmtime_r : localtime_r);
}

std::optional<Moment> time_of_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return Moment(chrono::seconds(status.st_mtime));
}

uint64_t days_since(Moment then) {
  // What happened after `SOURCE_DATE_EPOCH` can only be measured by the real clock.
  const Moment now = current_time() >= then ? current_time() : std::max(then, clock_time());
  return static_cast<uint64_t>((now - then + chrono::hours(1)) / chrono::days(1));
}

std::string day_text(Day day) {
  return formatted(day, "%F");
}

std::string moment_text(Moment moment) {
  return formatted(moment, "%FT%TZ");
}

std::optional<Moment> parse_moment(const std::string& text) {
  tm fields{};
  if (strptime(text.c_str(), "%FT%T%z", &fields) == nullptr) return std::nullopt;
  const chrono::seconds offset(fields.tm_gmtoff);
  return Moment(chrono::seconds(timegm(&fields))) - offset;
}

std::string readable_moment(Moment moment) {
  return formatted(moment, "%F %R UTC");
}

}  // namespace profmill
