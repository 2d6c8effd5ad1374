#include "sample/write.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sample/formats/extbinary.h"
#include "sample/formats/gcov.h"
#include "sample/formats/text.h"
#include "sample/passes/fit_to_gcov.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

GcovVersion gcov_version(const Encoding& encoding) {
  return encoding.gcov_version.value_or(GcovVersion::v2);
}

bool has_inlinee_metadata(const Function& function) {
  return std::ranges::any_of(Body(function.root()).inlinees, [](const Entry& inlinee) {
    return std::ranges::any_of(std::span(&inlinee, inlinee.size()),
                               [](const Entry& entry) { return entry.kind >= Kind::checksum; });
  });
}

/// The things in the profile for which `format` has no place.
std::vector<std::string> losses(const Profile& profile, Format format) {
  const Properties& properties = profile.properties;
  std::vector<std::string> lost;
  const auto lose = [&](bool present, std::string what) {
    if (present) lost.push_back(std::move(what));
  };
  if (format == Format::extbinary) {
    lose(properties.contexts && std::ranges::any_of(profile.functions, has_inlinee_metadata),
         "the checksums and attributes of inlinees within contexts");
    return lost;
  }
  lose(properties.partial, "the partial-profile flag");
  lose(!profile.symbols.empty(),
       fmt::format("the symbol list ({})", count_of(profile.symbols.size(), "name")));
  if (format == Format::text) {
    lose(properties.flow_sensitive, "the flag for flow-sensitive discriminators");
    lose(properties.hashed, "the flag for MD5 names (the hashes are written in decimal)");
    return lost;
  }
  lose(properties.contexts, "calling contexts (each function's are added up)");
  lose(has_entries(profile, Kind::attributes), "attributes");
  lose(has_entries(profile, Kind::vtable), "vtable counts");
  return lost;
}

}  // namespace

void fit_to_format(Profile& profile, Format format, const Encoding& encoding,
                   std::vector<std::string>& warnings) {
  if (const std::vector<std::string> lost = losses(profile, format); !lost.empty()) {
    warnings.push_back(
        fmt::format("{} cannot hold {}", name_of(format), fmt::join(lost, ", nor ")));
  }
  if (format == Format::gcov) fit_to_gcov(profile, gcov_version(encoding), warnings);
  // The split layout has no context table.
  if (profile.properties.contexts && format != Format::text)
    profile.properties.split_layout = false;
}

void write_profile(const Profile& profile, Format format, const Encoding& encoding,
                   io::Sink& sink) {
  switch (format) {
    case Format::text:
      return write_text(profile,
                        {.flat_marks = encoding.like_scripts && profile.properties.split_layout,
                         .trim_lines = encoding.like_scripts},
                        sink);
    case Format::extbinary:
      return write_extbinary(profile, sink);
    case Format::gcov:
      return write_gcov(profile, gcov_version(encoding), sink);
  }
}

}  // namespace profmill::sample
