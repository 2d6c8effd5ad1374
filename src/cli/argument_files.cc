#include "cli/argument_files.h"

#include <memory>

// Keeps libiberty from declaring a `basename` that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

#include "io/file.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

void expand(const std::string& word, size_t depth, Arguments& arguments) {
  constexpr size_t deepest = 32;
  if (!word.starts_with('@') || io::exists(word) || !io::exists(word.substr(1)))
    return arguments.words.push_back(word);
  const std::string path = arguments.files.emplace_back(word.substr(1));
  if (depth == deepest) fail<UsageError>("{}: it names itself, directly or through others", path);
  const Buffer bytes = io::read_file(path);
  std::string_view text = bytes.view();
  consume(text, byte_order_mark);
  if (text.find('\0') != std::string_view::npos)
    fail("{}: it has a NUL byte, as UTF-16 has; save it as UTF-8", path);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
  const std::unique_ptr<char*, decltype(&freeargv)> words(buildargv(std::string(text).c_str()),
                                                          freeargv);
  for (char* const* next = words.get(); *next != nullptr; ++next)
    expand(*next, depth + 1, arguments);
}

}  // namespace

Arguments expand_argument_files(std::span<char* const> typed) {
  Arguments arguments;
  for (const char* word : typed) expand(word, 0, arguments);
  return arguments;
}

}  // namespace profmill::cli
