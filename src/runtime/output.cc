#include "runtime/output.h"

#include <filesystem>

#include "io/codec.h"
#include "io/output_file.h"
#include "sample/formats/gcov.h"
#include "sample/write.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// An option that was given, and the format that it needs.
struct Need {
  std::string_view option;
  Format format;
  bool text_will_do = false;

  bool is_met_by(Format chosen) const {
    return chosen == format || (text_will_do && chosen == Format::text);
  }
};

std::vector<Need> needs_of(const Encoding& encoding) {
  std::vector<Need> needs;
  if (encoding.gcov_version) needs.push_back({"--gcov-version", Format::gcov});
  if (encoding.gcc_release) needs.push_back({"--for-gcc", Format::gcov});
  if (encoding.use_md5) needs.push_back({"--use-md5", Format::extbinary});
  if (encoding.compress_sections.value_or(false))
    needs.push_back({"--compress-all-sections", Format::extbinary});
  if (encoding.partial.value_or(false))
    needs.push_back({"--gen-partial-profile", Format::extbinary});
  if (encoding.symbols_file) needs.push_back({"--prof-sym-list", Format::extbinary});
  if (encoding.split_layout.value_or(false))
    needs.push_back({"--split-layout", Format::extbinary, true});
  return needs;
}

std::optional<Format> format_of_name(std::string_view path) {
  path = io::without_codec_suffix(path);
  if (path.ends_with(".txt") || path.ends_with(".proftext")) return Format::text;
  if (path.ends_with(".gcov")) return Format::gcov;
  return std::nullopt;
}

class CountingSink : public io::Sink {
 public:
  void write(std::string_view bytes) override { size += bytes.size(); }

  uint64_t size = 0;
};

void encode(const sample::Profile& profile, const Destination& to, io::Sink& sink) {
  io::CompressingSink compressed(to.codec, sink);
  sample::write_profile(profile, to.format, to.encoding, compressed);
  compressed.finish();
}

}  // namespace

Format choose_format(const Encoding& encoding, const std::string& output,
                     std::optional<Format> of_inputs) {
  if (encoding.gcc_release && encoding.gcov_version &&
      gcov_version_for(*encoding.gcc_release) != encoding.gcov_version) {
    fail<UsageError>("GCC {} reads only gcov version {}; leave out --gcov-version",
                     *encoding.gcc_release, name_of(gcov_version_for(*encoding.gcc_release)));
  }
  const std::vector<Need> needs = needs_of(encoding);
  Format format = of_inputs == Format::gcov ? Format::gcov : Format::extbinary;
  if (io::is_terminal(output)) format = Format::text;
  if (!needs.empty() && !needs.front().is_met_by(format)) format = needs.front().format;
  format = encoding.format.value_or(format_of_name(output).value_or(format));
  for (const Need& need : needs) {
    if (!need.is_met_by(format)) {
      fail<UsageError>("{} does not apply to {} output; it needs --{}", need.option,
                       name_of(format), name_of(need.format));
    }
  }
  return format;
}

void write_output(sample::Profile& profile, const Destination& to,
                  std::vector<std::string>& warnings) {
  sample::fit_to_format(profile, to.format, to.encoding, warnings);
  io::OutputFile file(to.path);
  encode(profile, to, file);

  // An old list of imports must not outlive the modules that it came from.
  const std::string imports_path = to.path + ".imports";
  std::error_code missing;
  std::optional<io::OutputFile> imports;
  if (to.format == Format::gcov && file.is_regular() &&
      (!profile.gcov.modules.empty() || std::filesystem::exists(imports_path, missing))) {
    imports.emplace(imports_path).write(sample::imports_text(profile));
  }
  file.commit();
  if (imports) imports->commit();
}

uint64_t output_size(sample::Profile profile, const Destination& to) {
  std::vector<std::string> ignored;
  sample::fit_to_format(profile, to.format, to.encoding, ignored);
  CountingSink sink;
  encode(profile, to, sink);
  return sink.size;
}

}  // namespace profmill
