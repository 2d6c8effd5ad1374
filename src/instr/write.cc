#include "instr/write.h"

#include <fmt/ranges.h>

#include "instr/formats/indexed.h"
#include "instr/formats/text.h"
#include "instr/names.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

unsigned indexed_version(const Profile& profile, const Encoding& encoding) {
  return encoding.indexed_version.value_or(*profile.properties.suggested_versions().rbegin());
}

/// Clang hashes and numbers front-end counters by the version; from 7 to 12 it did not change.
unsigned front_end_era(unsigned version) {
  return version > 7 && version <= 12 ? 7 : version;
}

void check_version(const Profile& profile, unsigned version, Warnings& warnings) {
  const bool has_bitmaps =
      any_record(profile, [](const Record& record) { return !record.bitmap.empty(); });
  if (has_bitmaps && version < first_version_with::bitmaps) {
    fail<UsageError>(
        "indexed version {} cannot hold MC/DC bitmaps; they need --indexed-version {} or more",
        version, first_version_with::bitmaps);
  }
  if (version < first_version_with::vtables &&
      any_record(profile, [](const Record& record) { return record.site_counts[vtable] > 0; })) {
    fail<UsageError>(
        "indexed version {} cannot hold vtable sites; they need --indexed-version {} or more",
        version, first_version_with::vtables);
  }
  const std::set<unsigned> suggested = profile.properties.suggested_versions();
  const auto differs = [&](const auto& meaning) {
    return std::ranges::any_of(suggested,
                               [&](unsigned other) { return meaning(other) != meaning(version); });
  };
  if (!profile.properties.has(flag::ir) && differs(front_end_era)) {
    warnings.push_back({Warning::Kind::front_end_version,
                        {},
                        std::to_string(version),
                        fmt::format("{}", fmt::join(suggested, " and "))});
  }
  if (has_bitmaps && differs([](unsigned any) { return any == first_version_with::bitmaps; })) {
    warnings.push_back({Warning::Kind::mcdc_version});
  }
}

std::vector<std::string> losses(const Profile& profile, Format format, unsigned version) {
  const Properties& properties = profile.properties;
  std::vector<std::string> lost;
  if (!properties.binary_ids.empty() &&
      (format == Format::text || version < first_version_with::binary_ids))
    lost.emplace_back("binary ids");
  if (format != Format::text) return lost;
  if (properties.has(flag::entry_only)) lost.emplace_back("the flag for function-entry coverage");
  if (const uint64_t unnamed = count_unnamed_targets(profile)) {
    lost.push_back(
        fmt::format("the hashes of {} whose function has no record", count_of(unnamed, "target")));
  }
  return lost;
}

}  // namespace

void fit_to_format(Profile& profile, Format format, const Encoding& encoding, Warnings& warnings) {
  const unsigned version = indexed_version(profile, encoding);
  if (format != Format::text) check_version(profile, version, warnings);
  if (const std::vector<std::string> lost = losses(profile, format, version); !lost.empty()) {
    const std::string name =
        format == Format::text ? "text" : fmt::format("indexed version {}", version);
    warnings.push_back({Warning::Kind::format_loss,
                        {},
                        fmt::format("{} cannot hold {}", name, fmt::join(lost, ", nor "))});
  }
  if (format == Format::text) sort_by_name(profile);
}

void write_profile(const Profile& profile, Format format, const Encoding& encoding,
                   io::Sink& sink) {
  if (format == Format::text) {
    require_fit_for_text(profile);
    return write_text(profile, sink);
  }
  write_indexed(profile, indexed_version(profile, encoding), sink);
}

}  // namespace profmill::instr
