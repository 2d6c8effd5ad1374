// The forms of a report. docs/reports.md describes them.
#pragma once

#include <string>

#include "profmill/ledger.h"

namespace profmill::report {

std::string to_json(const Outcome& outcome);
std::string to_csv(const Outcome& outcome);
std::string to_markdown(const Outcome& outcome);
std::string to_html(const Outcome& outcome);

}  // namespace profmill::report
