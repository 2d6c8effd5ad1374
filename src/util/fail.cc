#include "util/fail.h"

#include <exception>
#include <new>

namespace profmill {

const char* current_failure() noexcept {
  constexpr const char* unknown = "an internal error stopped the program";
  if (!std::current_exception()) return unknown;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return unknown;
  }
}

}  // namespace profmill
