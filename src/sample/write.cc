#include "sample/write.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "sample/formats/extbinary.h"
#include "sample/formats/gcov.h"
#include "sample/formats/raw_binary.h"
#include "sample/formats/text.h"
#include "sample/passes/fit_to_gcov.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

bool has_inlinee_metadata(const Function& function) {
  return std::ranges::any_of(Body(function.root()).inlinees, [](const Entry& inlinee) {
    return std::ranges::any_of(std::span(&inlinee, inlinee.size()),
                               [](const Entry& entry) { return entry.kind() >= Kind::checksum; });
  });
}

/// The things in the profile for which the format has no place.
std::vector<std::string> losses(const Profile& profile, Format format, GcovVersion version) {
  const Properties& properties = profile.properties;
  const bool ext = format == Format::extbinary;
  const bool gcov = format == Format::gcov;
  const bool bare = gcov || format == Format::binary;
  const bool gcov_3 = gcov && version == GcovVersion::v3;
  std::vector<std::string> lost;
  const auto lose = [&](bool is_lost, std::string what) {
    if (is_lost) lost.push_back(std::move(what));
  };
  lose(!ext && !gcov && properties.flow_sensitive, "the flag for flow-sensitive discriminators");
  lose(!ext && properties.hashed, "the flag for MD5 names (the hashes are written in decimal)");
  lose(!ext && properties.partial, "the partial-profile flag");
  lose(!ext && !profile.symbols.empty(),
       fmt::format("the symbol list ({})", count_of(profile.symbols.size(), "name")));
  lose(gcov && properties.contexts, "calling contexts (each function's are added up)");
  lose(bare && has_entries(profile, Kind::attributes), "attributes");
  lose(bare && has_entries(profile, Kind::vtable), "vtable counts");
  lose(ext && properties.contexts && std::ranges::any_of(profile.functions, has_inlinee_metadata),
       "the checksums and attributes of inlinees within contexts");
  lose(!gcov && profile.gcov.working_set, "the working set");
  lose((!gcov || version != GcovVersion::legacy) && !profile.gcov.modules.empty(), "module groups");
  lose(!gcov_3 && profile.gcov.has_files(), "source file names");
  lose(!gcov_3 &&
           std::ranges::any_of(profile.functions,
                               [](const Function& function) { return function.timestamp != 0; }),
       "timestamps");
  return lost;
}

void set_flags(Properties& properties, Format format, const Encoding& encoding) {
  if (format == Format::binary && (properties.contexts || properties.probes)) {
    fail<UsageError>("--binary cannot hold {}; use --extbinary",
                     properties.contexts ? "contexts" : "pseudo-probes");
  }
  // The split layout has no context table.
  const bool can_split = format == Format::text || !properties.contexts;
  if (!can_split && encoding.split_layout.value_or(false)) {
    fail<UsageError>(
        "--split-layout cannot hold contexts; add --convert-sample-profile-layout=nest");
  }
  const bool inherits_split = format == Format::extbinary || encoding.like_scripts;
  properties.split_layout =
      can_split && encoding.split_layout.value_or(inherits_split && properties.split_layout);
  properties.compressed_sections =
      encoding.compress_sections.value_or(properties.compressed_sections);
  properties.partial = encoding.partial.value_or(properties.partial);
  properties.hashed |= encoding.use_md5;
}

}  // namespace

GcovVersion gcov_version(const Profile& profile, const Encoding& encoding) {
  if (encoding.gcc_release) return gcov_version_for(*encoding.gcc_release);
  return encoding.gcov_version.value_or(profile.gcov.version.value_or(GcovVersion::v2));
}

void fit_to_format(Profile& profile, Format format, const Encoding& encoding, Warnings& warnings) {
  set_flags(profile.properties, format, encoding);
  const GcovVersion version = gcov_version(profile, encoding);
  const std::vector<std::string> lost = losses(profile, format, version);
  if (format == Format::gcov) fit_to_gcov(profile, version, encoding.gcc_release, warnings);
  if (lost.empty()) return;
  const std::string name = format == Format::gcov ? fmt::format("gcov version {}", name_of(version))
                                                  : std::string(name_of(format));
  warnings.push_back({Warning::Kind::format_loss,
                      {},
                      fmt::format("{} cannot hold {}", name, fmt::join(lost, ", nor "))});
}

void write_profile(const Profile& profile, Format format, const Encoding& encoding,
                   io::Sink& sink) {
  switch (format) {
    case Format::text:
      return write_text(
          profile,
          {.flat_marks = profile.properties.split_layout, .trim_lines = encoding.like_scripts},
          sink);
    case Format::extbinary:
      return write_extbinary(profile, sink);
    case Format::binary:
      return write_raw_binary(profile, sink);
    case Format::gcov:
      return write_gcov(profile, gcov_version(profile, encoding), sink);
  }
}

}  // namespace profmill::sample
