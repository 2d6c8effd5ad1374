// The options of the commands that look at profiles and recordings, and write none. options.cc says
// which command takes which.
#pragma once

#include <vector>

#include "cli/options.h"

namespace profmill::cli {

std::vector<Option> show_options();
std::vector<Option> instr_show_options();
std::vector<Option> order_options();
std::vector<Option> diff_options();
std::vector<Option> check_options();
std::vector<Option> listing_options();
std::vector<Option> recording_options();
std::vector<Option> hotspot_options();
std::vector<Option> cfg_options();

}  // namespace profmill::cli
