#include "util/pattern.h"

#include <array>

#include <re2/re2.h>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill {

Pattern::Pattern(std::string source) : source_(std::move(source)) {
  RE2::Options options(RE2::POSIX);
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_literal(source_.starts_with('?'));
  options.set_one_line(true);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  compiled_ = std::make_shared<const RE2>(source_, options);
  if (!compiled_->ok()) {
    fail<UsageError>("{} is not a POSIX extended regular expression: {}", quote(source_),
                     compiled_->error());
  }
}

bool Pattern::matches(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<std::string> Pattern::capture(std::string_view text) const {
  std::array<re2::StringPiece, 2> groups;
  const int wanted = compiled_->NumberOfCapturingGroups() > 0 ? 2 : 1;
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(),
                        wanted)) {
    return std::nullopt;
  }
  const re2::StringPiece& group = groups[static_cast<size_t>(wanted - 1)];
  return std::string(group.begin(), group.end());
}

std::string exact_pattern(std::string_view text) {
  return fmt::format("^{}$", RE2::QuoteMeta({text.data(), text.size()}));
}

}  // namespace profmill
