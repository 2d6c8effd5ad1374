#include "names/demangle.h"

#include <stdexcept>
#include <utility>

// Keeps libiberty from declaring a `basename` that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "util/strings.h"

namespace profmill {
namespace {

/// libiberty takes stack in proportion to a name's length, and its output can grow exponentially.
constexpr size_t longest_mangled = 16 << 10;
constexpr size_t longest_readable = 1 << 20;

using Demangler = int (*)(const char*, int, demangle_callbackref, void*);

void append_piece(const char* piece, size_t size, void* text) {
  if (static_cast<std::string*>(text)->append(piece, size).size() > longest_readable) {
    throw std::length_error("demangled name");
  }
}

std::optional<std::string> demangle_with(Demangler demangler, int options,
                                         std::string_view name) try {
  if (name.size() > longest_mangled) return std::nullopt;
  std::string readable;
  if (demangler(std::string(name).c_str(), options, append_piece, &readable) == 0)
    return std::nullopt;
  return readable;
} catch (const std::length_error&) {
  return std::nullopt;
}

}  // namespace

std::optional<std::string> demangle_rust(std::string_view name) {
  // Rust names can refer back to themselves, so there the limit on recursion stays on.
  return demangle_with(rust_demangle_callback, DMGL_NO_OPTS, name);
}

std::string_view file_prefix_of(std::string_view name) {
  if (!may_have_file_prefix(name)) return {};
  const size_t last = name.find_last_of(";:");
  const std::string_view symbol = name.substr(last + 1);
  return symbol.starts_with("_Z") || symbol.starts_with("_R") ? name.substr(0, last + 1)
                                                              : std::string_view();
}

std::vector<std::string_view> names_in_context(std::string_view context) {
  std::vector<std::string_view> names;
  while (context.find(" @ ") != std::string_view::npos) {
    const std::string_view frame = take_until(context, " @ ");
    names.push_back(frame.substr(0, frame.rfind(':')));
  }
  names.push_back(context);
  return names;
}

std::string demangle_context(std::string_view context) {
  std::string text;
  const auto* copied = context.begin();
  for (const std::string_view name : names_in_context(context))
    text.append(std::exchange(copied, name.end()), name.begin()).append(demangle(name));
  return text;
}

std::string demangle(std::string_view name) {
  if (const std::string_view file = file_prefix_of(name); !file.empty())
    return std::string(file) + demangle(name.substr(file.size()));
  if (!name.starts_with("_Z") && !name.starts_with("_R")) return std::string(name);
  // Rust's older mangling is also valid C++, so Rust is tried first.
  if (std::optional<std::string> rust = demangle_rust(name)) return *std::move(rust);
  return demangle_with(cplus_demangle_v3_callback, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                       name)
      .value_or(std::string(name));
}

}  // namespace profmill
