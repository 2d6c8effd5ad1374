#include "report/sample_overview.h"

#include <algorithm>

#include "profile/name_filter.h"
#include "report/show_selection.h"
#include "sample/formats/binary_layout.h"
#include "sample/passes/filter.h"
#include "util/counts.h"
#include "util/demangle.h"

namespace profmill::report {
namespace {

using sample::Function;
using sample::Profile;

std::vector<std::string_view> flags_of(const Profile& profile) {
  const sample::Properties& properties = profile.properties;
  std::vector<std::string_view> flags;
  for (const auto& [is_set, name] : {std::pair(properties.contexts, "context-sensitive"),
                                     {properties.probes, "pseudo-probes"},
                                     {properties.preinlined, "pre-inlined"},
                                     {properties.flow_sensitive, "flow-sensitive discriminators"},
                                     {properties.partial, "partial"},
                                     {properties.hashed, "MD5 names"},
                                     {has_entries(profile, sample::Kind::vtable), "vtable counts"},
                                     {properties.compressed_sections, "compressed sections"},
                                     {properties.split_layout, "split layout"}}) {
    if (is_set) flags.emplace_back(name);
  }
  return flags;
}

uint64_t largest_count(const Function& function) {
  uint64_t largest = 0;
  for (const sample::Entry& entry : function.tree) {
    if (entry.kind() == sample::Kind::line) largest = std::max(largest, entry.count);
  }
  return largest;
}

std::string spelling(const Function& function, const NameTable& names, bool readable) {
  return key_text(function, [&](NameId name) {
    return readable ? demangle(names.text(name)) : std::string(names.text(name));
  });
}

}  // namespace

SampleOverview overview_of(const Profile& profile, Codec codec, const ShowOptions& options) {
  const Format format = profile.properties.format.value_or(Format::text);
  SampleOverview overview{.format = std::string(name_of(format)),
                          .codec = codec,
                          .flags = flags_of(profile),
                          .functions = profile.functions.size(),
                          .summary = summarize(profile)};
  if (format != Format::text) {
    overview.version = profile.gcov.version ? std::string(name_of(*profile.gcov.version))
                                            : std::to_string(sample::binary::version);
  }
  const size_t listed = options.listed();
  for (const Function& function : profile.functions) {
    overview.samples += function.samples();
    const uint64_t largest = largest_count(function);
    if (largest < overview.summary.hot_threshold()) continue;
    overview.hot_samples += function.samples();
    if (++overview.hot_functions > listed) continue;
    const bool head_is_exact = profile.properties.contexts && function.head != 0;
    overview.hottest.push_back({spelling(function, *profile.names, options.demangle),
                                function.samples(), largest,
                                head_is_exact ? function.head : entry_estimate(function.root())});
  }
  return overview;
}

void show(Profile profile, Codec codec, const ShowOptions& options, io::Sink& out,
          Warnings& warnings) {
  const SampleOverview overview = overview_of(profile, codec, options);
  keep_dumped(profile, options, warnings,
              [&](const NameFilter& filter) { return filter_functions(profile, filter); });
  profile.names->sort(profile.symbols);
  (options.json ? show_as_json : show_as_text)(overview, profile, options, out);
}

}  // namespace profmill::report
