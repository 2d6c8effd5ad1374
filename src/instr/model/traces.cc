#include "instr/model/traces.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <xxhash.h>

#include "instr/model/names.h"

namespace profmill::instr {
namespace {

/// Spread evenly between 0 and 1, without either.
double chance_at(uint64_t position) {
  const uint64_t hash = XXH3_64bits(&position, sizeof position);
  return (static_cast<double>(hash >> 12) + 0.5) / static_cast<double>(uint64_t{1} << 52);
}

void drop_empty(std::vector<Trace>& traces) {
  std::erase_if(traces, [](const Trace& trace) { return trace.functions.empty(); });
}

}  // namespace

void prepare_traces(ParsedInput& input, const Origin& origin, uint64_t longest) {
  TraceFigures& figures = input.properties.trace_figures;
  for (Trace& trace : input.traces) {
    if (trace.functions.size() <= longest) continue;
    trace.functions.resize(longest);
    trace.functions.shrink_to_fit();
    if (longest > 0) ++figures.shortened;
  }
  drop_empty(input.traces);
  figures.offered = input.traces.size();
  if (input.traces.empty()) figures.runs = 0;

  const double runs_each = std::max(1.0, fraction(figures.runs, figures.offered));
  for (uint64_t position = uint64_t{origin.position_in_output} << 32; Trace& trace : input.traces) {
    bool saturated = false;
    trace.weight = origin.scale ? (*origin.scale)(trace.weight, saturated)
                                : saturating_multiply(trace.weight, origin.weight, saturated);
    trace.position = position++;
    trace.lot = -std::log(chance_at(trace.position)) / runs_each;
  }
}

void sample_traces(std::vector<Trace>& traces, uint64_t most) {
  if (traces.size() > most) {
    std::ranges::nth_element(
        traces, traces.begin() + static_cast<std::ptrdiff_t>(most), {},
        [](const Trace& trace) { return std::tie(trace.lot, trace.position); });
    traces.resize(most);
  }
  std::ranges::sort(traces, {}, &Trace::position);
}

void name_traced_functions(Profile& profile) {
  const NameTable& names = *profile.names;
  const auto is_hash = [&](NameId name) { return names.is_hash(name); };
  if (std::ranges::none_of(profile.traces, [&](const Trace& trace) {
        return std::ranges::any_of(trace.functions, is_hash);
      }))
    return;
  const TargetNames named = by_hash(used_names(profile), names);
  for (Trace& trace : profile.traces) {
    for (NameId& name : trace.functions) {
      if (is_hash(name) && named.contains(names.md5(name))) name = named.at(names.md5(name));
    }
  }
}

void trim_traces_to_functions(Profile& profile) {
  if (profile.traces.empty()) return;
  std::vector<bool> has_record(profile.names->size());
  for (const Function& function : profile.functions) has_record[index_of(function.name)] = true;
  remove_from_traces(profile, [&](NameId name) {
    return !has_record[index_of(name)] && !profile.names->is_hash(name);
  });
}

void remove_from_traces(Profile& profile, const std::function<bool(NameId)>& is_unwanted) {
  for (Trace& trace : profile.traces) std::erase_if(trace.functions, std::cref(is_unwanted));
  drop_empty(profile.traces);
}

}  // namespace profmill::instr
