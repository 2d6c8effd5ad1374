#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "profmill/error.h"

namespace profmill {

/// The machine has run out of something, such as file descriptors. Like std::bad_alloc, this is not
/// an `Error`: no input is to blame, so no failure mode may skip one for it.
class MachineFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws a formatted error. Kept out of line so that checks cost little on hot paths.
template <class Exception = Error, class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Args...> format,
                                                 Args&&... args) {
  throw Exception(fmt::format(format, std::forward<Args>(args)...));
}

/// For validators. What breaks an invariant is a fault of profmill, and not of an input.
inline void require_invariant(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(fmt::format("internal error: expected that {}", invariant));
}

/// The message for the exception that is being handled, whatever its type. It stays valid as long
/// as that exception does.
const char* current_failure() noexcept;

}  // namespace profmill
