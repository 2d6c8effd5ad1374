#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "sample/model/profile.h"

namespace profmill::sample {

/// What a run of whole functions holds. Line numbers count from its start, from 1.
struct ParsedText {
  std::vector<Function> functions;
  Properties properties;
  /// The lines read. After an error, the last of them is the one at fault.
  size_t lines = 0;
  std::string error;
  /// The first headers with and without a context; 0 if there is none.
  size_t first_context_line = 0;
  size_t first_plain_line = 0;
};

ParsedText parse_text(std::string_view text, NameTable& names);

}  // namespace profmill::sample
