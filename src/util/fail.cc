#include "util/fail.h"

#include <exception>
#include <new>
#include <string_view>

namespace profmill {

const char* current_failure() noexcept {
  constexpr const char* unknown = "an internal error stopped the program";
  if (!std::current_exception()) return unknown;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    // oneTBB has no type for this. The usual cause is that there is no room for the thread's stack.
    if (std::string_view(error.what()).starts_with("pthread_create"))
      return "out of memory or of processes: cannot start a thread; try a lower -j";
    return error.what();
  } catch (...) {
    return unknown;
  }
}

}  // namespace profmill
