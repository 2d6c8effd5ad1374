#include "inspect/binary_match.h"

#include <algorithm>
#include <map>

#include "job/merge.h"
#include "job/names_of_binary.h"
#include "names/demangle.h"
#include "perf/step_readers.h"
#include "text/json_values.h"
#include "text/table.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

std::vector<HotName> hottest_first(const std::map<std::string_view, uint64_t>& counts,
                                   Uint128 all) {
  std::vector<HotName> names;
  names.reserve(counts.size());
  for (const auto& [name, count] : counts)
    names.push_back({std::string(name), fraction(count, all)});
  std::ranges::stable_sort(names, std::greater(), &HotName::share);
  return names;
}

template <class Profile>
void match_functions(const Profile& profile, const BinaryNames& binary, BinaryMatch& match) {
  const NameTable& names = *profile.names;
  Uint128 all = 0;
  Uint128 matched = 0;
  std::map<std::string_view, uint64_t> missing;
  for (const auto& function : profile.functions) {
    const NameId name = label_of(function, names).name;
    const uint64_t samples = measure_of(function).samples;
    all += samples;
    ++match.functions.before;
    if (binary.has(name, names)) {
      matched += samples;
      ++match.functions.after;
    } else {
      missing[names.text(name)] = saturating_add(missing[names.text(name)], samples);
    }
  }
  match.samples = Change::of(all, matched);
  match.missing = hottest_first(missing, all);
}

/// The names that have counts of their own in the profile, as a function or inlined into one.
template <class Profile>
std::vector<NameId> counted_names(Profile& profile) {
  std::vector<NameId> counted;
  for (const NameUse& use : list_names(profile)) {
    if (use.is_in(NamePlace::function) || use.is_in(NamePlace::inlinee))
      counted.push_back(use.name);
  }
  return counted;
}

std::vector<HotName> find_unprofiled(std::span<const NameId> counted, NameTable& names,
                                     const std::vector<std::string>& recordings, Reading reading,
                                     BinaryMatch& match) {
  reading.profiled_binaries = {match.binary};
  const elf::Binaries binaries(reading);
  const BinaryNames profiled(counted, names);
  std::map<std::string_view, uint64_t> lacking;
  Uint128 all = 0;
  const auto read = [&](io::Decoded& decoded) {
    if (!perf::has_steps(decoded.stream.peek(io::InputStream::block_size), &binaries))
      fail("it is no recording");
    Warnings warnings;
    const perf::Recorded recorded = perf::read_steps(decoded.stream, binaries, reading, warnings);
    if (recorded.binaries.empty()) fail("it has no sample in {}", match.binary);
    for (const auto& [symbol, ranges] : perf::ranges_by_symbol(recorded, binaries)) {
      all += ranges;
      if (symbol == nullptr) continue;
      const std::span aliases =
          binaries.program_of(*binaries.profiled().front()).functions_at(symbol->address);
      if (std::ranges::none_of(aliases, [&](const elf::Symbol& alias) {
            return profiled.has(names.intern(alias.name), names);
          }))
        lacking[symbol->name] = saturating_add(lacking[symbol->name], ranges);
    }
    return warnings;
  };
  for (const std::string& path : recordings)
    std::ranges::move(read_named(path, read), std::back_inserter(match.warnings));
  return hottest_first(lacking, all);
}

std::span<const HotName> listed(const std::vector<HotName>& names, const ShowOptions& options) {
  return std::span(names).first(
      std::min(names.size(), options.top.value_or(options.json ? names.size() : 10)));
}

std::string spelling(const HotName& function, const ShowOptions& options) {
  return options.demangle ? demangle(function.name) : function.name;
}

std::string as_json(const BinaryMatch& match, const ShowOptions& options) {
  const auto array = [&](const std::vector<HotName>& names) {
    return array_of(listed(names, options), [&](const HotName& function) {
      return Json{{"name", as_utf8(spelling(function, options))}, {"share", function.share}};
    });
  };
  Json json = {{"schema", 1},
               {"profile", as_utf8(match.profile)},
               {"binary", as_utf8(match.binary)},
               {"samples", match.samples.before},
               {"functions", match.functions.before},
               {"matched_samples", match.samples.retained()},
               {"matched_functions", match.functions.retained()},
               {"missing", array(match.missing)}};
  if (match.unprofiled) json["unprofiled"] = array(*match.unprofiled);
  return json.dump(2) + "\n";
}

}  // namespace

BinaryMatch match_with_binary(const std::string& profile, const std::string& binary,
                              const std::vector<std::string>& recordings, const Reading& reading) {
  LoadedProfile loaded = load_profile(profile, reading);
  BinaryMatch match{.profile = profile, .binary = binary, .warnings = loaded.warnings};
  const BinaryNames in_binary = names_of_binary(binary, reading, match.warnings);
  std::visit(
      [&]<class OfKind>(OfKind& of_kind) {
        if constexpr (HasNames<OfKind>) {
          match_functions(of_kind, in_binary, match);
          if (recordings.empty()) return;
          match.unprofiled =
              find_unprofiled(counted_names(of_kind), *of_kind.names, recordings, reading, match);
        } else {
          fail<UsageError>("{}: --against needs names of functions, and .gcda files hold none",
                           profile);
        }
      },
      loaded.profile);
  return match;
}

std::string render(const BinaryMatch& match, const ShowOptions& options) {
  if (options.json) return as_json(match, options);
  const auto table = [&](std::string_view title, const std::vector<HotName>& names) {
    std::string rows;
    for (const HotName& function : listed(names, options))
      rows += fmt::format("  {:>8}  {}\n", percent(function.share),
                          printable(spelling(function, options)));
    return section(title, rows);
  };
  std::string text = fmt::format("{} has {} of the samples of {}, and {} of its {} ({}).\n",
                                 printable(match.binary), percent(match.samples.retained()),
                                 printable(match.profile), with_commas(match.functions.after),
                                 count_of(match.functions.before, "function"),
                                 percent(match.functions.retained()));
  text += table("The hottest functions that the binary lacks", match.missing);
  if (match.unprofiled)
    text += table("The hottest recorded functions that the profile lacks", *match.unprofiled);
  return text;
}

}  // namespace profmill
