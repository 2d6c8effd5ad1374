#include "sample/inspect/overview.h"

#include <algorithm>

#include "names/demangle.h"
#include "names/name_filter.h"
#include "profile/showing.h"
#include "sample/kind.h"
#include "sample/passes/passes.h"
#include "util/counts.h"

namespace profmill::sample {
namespace {

std::vector<std::string_view> flags_of(const Profile& profile) {
  const Properties& properties = profile.properties;
  std::vector<std::string_view> flags;
  for (const auto& [is_set, name] : {std::pair(properties.contexts, "context-sensitive"),
                                     {properties.probes, "pseudo-probes"},
                                     {properties.preinlined, "pre-inlined"},
                                     {properties.flow_sensitive, "flow-sensitive discriminators"},
                                     {properties.partial, "partial"},
                                     {properties.hashed, "MD5 names"},
                                     {has_entries(profile, EntryKind::vtable), "vtable counts"},
                                     {properties.compressed_sections, "compressed sections"},
                                     {properties.split_layout, "split layout"}}) {
    if (is_set) flags.emplace_back(name);
  }
  return flags;
}

uint64_t largest_count(const Function& function) {
  uint64_t largest = 0;
  for (const Entry& entry : function.tree) {
    if (entry.kind() == EntryKind::line) largest = std::max(largest, entry.count);
  }
  return largest;
}

std::string spelling(const Function& function, const NameTable& names, bool readable) {
  return key_text(function, [&](NameId name) {
    return readable ? demangle(names.text(name)) : std::string(names.text(name));
  });
}

FunctionView view_of(const Entry& function, const NameTable& names) {
  const auto position_of = [](const Entry& entry) {
    return LinePosition{entry.location.line(), entry.location.discriminator()};
  };
  FunctionView view{.name = names.text(function.name),
                    .samples = function.count,
                    .inlined_at = position_of(function)};
  const Body body(function);
  std::vector<const Entry*> targets;
  for (const Entry& line : body.lines) {
    std::vector<CallView>& calls =
        view.lines.emplace_back(LineView{position_of(line), line.count}).calls;
    for (const Entry* target : targets_hottest_first(line, targets))
      calls.push_back({names.text(target->name), target->count});
  }
  for (const Entry& inlinee : body.inlinees) view.inlinees.push_back(view_of(inlinee, names));
  return view;
}

}  // namespace

FunctionView public_view(const Function& function, const NameTable& names) {
  FunctionView view = view_of(function.root(), names);
  view.context = key_text(function, names);
  view.head = function.head;
  return view;
}

Overview overview_of(const Profile& profile, Codec codec, const ShowOptions& options) {
  const Format format = profile.properties.format.value_or(Format::text);
  Overview overview{.format = std::string(name_of(format)),
                    .codec = codec,
                    .flags = flags_of(profile),
                    .functions = profile.functions.size(),
                    .summary = summarize(profile)};
  if (format != Format::text) {
    overview.version = profile.gcov.version ? std::string(name_of(*profile.gcov.version))
                                            : std::to_string(profile.properties.binary_version);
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
  const Overview overview = overview_of(profile, codec, options);
  keep_dumped(profile, options, warnings);
  profile.names->sort(profile.symbols);
  (options.json ? show_as_json : show_as_text)(overview, profile, options, out);
}

}  // namespace profmill::sample
