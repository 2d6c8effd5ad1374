// A ledger as bytes, for state that this same build reads back. Unlike a report, it loses nothing.
#pragma once

#include <string>
#include <string_view>

#include "profmill/ledger.h"

namespace profmill {

std::string store_ledger(const Ledger& ledger);
Ledger restore_ledger(std::string_view bytes);

}  // namespace profmill
