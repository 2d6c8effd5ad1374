#pragma once

#include <string>

#include "util/name_table.h"

namespace profmill {

/// A function's name, cheap to keep for all of them.
struct Label {
  NameId name = NameId::empty;
  /// The frames before the name, as in `main:3 @ `.
  std::string callers;
};

}  // namespace profmill
