// The HTML report's charts, each a figure with inline SVG; empty if there is nothing to draw.
#pragma once

#include <string>

#include "profmill/ledger.h"

namespace profmill::report {

std::string retention_chart(const Ledger& ledger);
std::string loss_chart(const Ledger& ledger);
std::string budget_chart(const Outcome& outcome);

}  // namespace profmill::report
