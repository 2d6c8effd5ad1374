// Files that people take for compiler profiles, but that belong to other tools.
#pragma once

#include <string_view>

namespace profmill {

/// Throws Error, with the name of the format and of its tool, if a file that starts so is one.
void refuse_foreign_format(std::string_view start);

}  // namespace profmill
