#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profmill {

/// The readable form of a Rust name in either mangling, without its hashes; none for other names.
std::optional<std::string> demangle_rust(std::string_view name);

/// The readable form of an Itanium C++ or Rust name. Any other name comes back as it is.
std::string demangle(std::string_view name);

/// The same for each frame of a context such as `main:3 @ _Z1fv`, or for a single name.
std::string demangle_context(std::string_view context);

/// The name in each frame, as a view into the context.
std::vector<std::string_view> names_in_context(std::string_view context);

/// Most names have neither separator, and searching forwards for one byte is by far the fastest
/// test.
inline bool may_have_file_prefix(std::string_view name) {
  return name.find(';') != std::string_view::npos || name.find(':') != std::string_view::npos;
}

/// The `file.c;` or `file.c:` that instrumentation puts before a mangled local symbol; or nothing.
std::string_view file_prefix_of(std::string_view name);

}  // namespace profmill
