#include "runtime/output_format.h"

#include "io/codec.h"
#include "io/output_file.h"
#include "util/fail.h"

namespace profmill {
namespace {

Format default_format(const Encoding& encoding, const std::string& output) {
  const std::string_view name = io::without_codec_suffix(output);
  if (name.ends_with(".txt") || name.ends_with(".proftext")) return Format::text;
  if (name.ends_with(".gcov") || encoding.gcov_version) return Format::gcov;
  return io::is_terminal(output) ? Format::text : Format::extbinary;
}

}  // namespace

Format choose_format(const Encoding& encoding, const std::string& output) {
  const Format format = encoding.format.value_or(default_format(encoding, output));
  if (encoding.gcov_version && format != Format::gcov) {
    fail<UsageError>("--gcov-version does not apply to {}; add --gcov", name_of(format));
  }
  return format;
}

}  // namespace profmill
