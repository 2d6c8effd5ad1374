#pragma once

#include <utility>

#include <fmt/format.h>

#include "profmill/error.h"

namespace profmill {

/// Throws a formatted error. Kept out of line so that checks cost little on hot paths.
template <class Exception = Error, class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Args...> format,
                                                 Args&&... args) {
  throw Exception(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace profmill
