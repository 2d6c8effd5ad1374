#include "instr/accumulator.h"

#include <algorithm>
#include <utility>

#include "instr/kind.h"
#include "instr/model/traces.h"
#include "util/memory.h"

namespace profmill::instr {

Accumulator::Accumulator(const AccumulatorSetup& setup)
    : setup_(setup), result_{.names = setup.names}, lanes_(setup.lanes) {}

Accumulator::Loaded Accumulator::load(io::InputStream& stream, const Origin& origin,
                                      Warnings& warnings) {
  ParsedInput parsed = read_input(stream, {setup_, raw_names_, warnings});
  prepare_traces(parsed, origin, setup_.longest_trace);
  if (!parsed.traces.empty()) order_may_matter_ = true;
  return divide(std::move(parsed), origin);
}

Accumulator::Loaded Accumulator::divide(ParsedInput parsed, const Origin& origin) const {
  std::vector<std::vector<Loaded::Place>> by_lane(lanes_.size());
  const auto lane_count = static_cast<uint32_t>(lanes_.size());
  InputSize size{.is_raw = parsed.properties.file_format == "raw"};
  std::vector<uint8_t> is_seen(parsed.lists.empty() ? 0 : result_.names->size());
  for (uint32_t list = 0; list < parsed.lists.size(); ++list) {
    size.samples = saturating_add(size.samples, parsed.lists[list].samples());
    for (uint32_t record = 0; record < parsed.lists[list].size(); ++record) {
      const auto name = static_cast<uint32_t>(parsed.lists[list].name(record));
      by_lane[name % lane_count].push_back({list, record, name / lane_count});
      size.functions += 1U - std::exchange(is_seen[name], 1);
    }
  }
  return {.parsed = std::move(parsed),
          .origin = origin,
          .records_by_lane = std::move(by_lane),
          .size = size};
}

Accumulator::Header Accumulator::header_of(const Loaded& input) {
  Header header = input.parsed.properties;
  header.binary_ids.clear();
  header.vtable_names.clear();
  header.memprof = std::string();
  return header;
}

Accumulator::Loaded Accumulator::load_sum(const Header& header, Profile sum,
                                          const Origin& origin) const {
  Loaded input = divide({.properties = header}, origin);
  input.parsed.properties.binary_ids = std::move(sum.properties.binary_ids);
  input.parsed.properties.vtable_names = std::move(sum.properties.vtable_names);
  input.parsed.properties.memprof = std::move(sum.properties.memprof);
  input.parsed.traces = std::move(sum.traces);
  input.sum_by_lane.resize(lanes_.size());
  input.inexact_by_lane.resize(lanes_.size());
  for (Function& function : sum.functions)
    input.sum_by_lane[index_of(function.name) % lanes_.size()].push_back(std::move(function));
  return input;
}

void Accumulator::select(Loaded& input, const std::function<bool(uint64_t)>& is_wanted) {
  for (std::vector<Loaded::Place>& places : input.records_by_lane) {
    std::erase_if(places, [&](const Loaded::Place& place) {
      return !is_wanted(index_of(input.parsed.lists[place.list].name(place.record)));
    });
  }
  for (std::vector<Function>& functions : input.sum_by_lane)
    std::erase_if(functions,
                  [&](const Function& function) { return !is_wanted(index_of(function.name)); });
}

bool Accumulator::admit(Loaded& input, const std::string& path) {
  const Properties& theirs = input.parsed.properties;
  for (const FlagExample& example : examples_)
    example.properties.require_mixable(example.path, theirs, path);
  if (examples_.empty()) {
    result_.properties = theirs;
  } else {
    result_.properties.join(theirs);
  }
  if (Properties traits = theirs.mixing_traits();
      std::ranges::count(examples_, traits, &FlagExample::properties) == 0)
    examples_.push_back({path, std::move(traits)});
  admit_traces(input.parsed.traces);
  return true;
}

/// Sampling only once there are twice too many keeps the cost for each trace constant.
void Accumulator::admit_traces(std::vector<Trace>& traces) {
  std::ranges::move(traces, std::back_inserter(result_.traces));
  if (result_.traces.size() / 2 > setup_.most_traces)
    sample_traces(result_.traces, setup_.most_traces);
}

void Accumulator::finish_traces(Warnings& warnings) {
  sample_traces(result_.traces, setup_.most_traces);
  name_traced_functions(result_);
  const TraceFigures& figures = result_.properties.trace_figures;
  if (figures.offered > result_.traces.size() && !result_.traces.empty())
    warnings.push_back({Warning::Kind::traces_sampled, {result_.traces.size(), figures.offered}});
  if (figures.shortened > 0)
    warnings.push_back({Warning::Kind::traces_shortened, {figures.shortened}});
}

std::vector<Accumulator::Loaded::Place> Accumulator::Functions::changes_in(const Loaded& input,
                                                                           size_t lane) const {
  const std::vector<Loaded::Place>& places = input.records_by_lane[lane];
  std::vector<Loaded::Place> changes;
  for (size_t i = 0; i < places.size(); ++i) {
    const Loaded::Place& soon = places[std::min(i + 8, places.size() - 1)];
    prefetch(&by_name[soon.slot], sizeof(Slot));
    prefetch(&input.outline(soon), sizeof(Outline));

    const Outline& outline = input.outline(places[i]);
    const Slot& slot = by_name[places[i].slot];
    if (!outline.is_idle() || outline != slot.idle || input.origin.source != slot.idle_source)
      changes.push_back(places[i]);
  }
  return changes;
}

/// Files list names in the order of their hashes, so each function is a cache miss. The next few
/// are fetched step by step: the function, its records, and the counts of the one that matches.
void Accumulator::Functions::fetch_ahead(const Loaded& input,
                                         std::span<const Loaded::Place> next) const {
  const auto ahead = [&](size_t turns) { return next[std::min(turns, next.size() - 1)]; };
  prefetch(by_name[ahead(12).slot].function, sizeof(Function));
  if (const Function* const function = by_name[ahead(8).slot].function)
    prefetch_pointers(*function);
  const Function* const function = by_name[ahead(4).slot].function;
  if (function == nullptr) return;
  const RecordView theirs = input[ahead(4)];
  prefetch(theirs.counters.data(), theirs.counters.size_bytes());
  const auto ours = std::ranges::lower_bound(function->records, theirs.hash, {}, &Record::hash);
  if (ours == function->records.end()) return;
  prefetch(ours->counters.data(), theirs.counters.size_bytes());
  prefetch(ours->values.data(), theirs.values.size_bytes());
  prefetch(ours->site_sizes.data(), theirs.site_sizes.size_bytes());
}

Accumulator::Functions& Accumulator::functions_for(size_t lane, uint32_t source) {
  Functions& functions = lanes_[lane].functions[setup_.sources_apart ? source : 0];
  functions.by_name.resize(result_.names->size() / lanes_.size() + 1);
  return functions;
}

void Accumulator::fold_sum(Loaded& input, size_t lane) {
  InexactFinder inexact;
  for (Function& function : input.sum_by_lane[lane]) {
    Functions& functions = functions_for(lane, function.account.first_source());
    Function*& known = functions.by_name[index_of(function.name) / lanes_.size()].function;
    inexact.watch(index_of(function.name), function.account,
                  known != nullptr ? &known->account : nullptr, [&] {
                    if (known != nullptr) return lanes_[lane].merger.add(*known, function);
                    known = &functions.all.emplace_back(std::move(function));
                  });
  }
  input.inexact_by_lane[lane] = std::move(inexact).result();
}

[[gnu::always_inline]] inline void Accumulator::fold_record(const Loaded& input,
                                                            const Loaded::Place& place, Slot& slot,
                                                            Lane& lane) {
  const Origin& origin = input.origin;
  Account& account = slot.function->account;
  const uint64_t conflicts = account.incidents.conflicts.records;
  RecordView record = input[place];
  if (origin.scale) {
    Record& scaled = lane.scaled;
    scaled.counters.assign(record.counters.begin(), record.counters.end());
    scaled.values.assign(record.values.begin(), record.values.end());
    scale_counts(scaled, *origin.scale, account.incidents.saturated);
    record.counters = scaled.counters;
    record.values = scaled.values;
  }
  const Measure given = measure_of(record);
  const bool is_added = lane.merger.add(*slot.function, record, given, origin.weight);
  if (input.outline(place).is_idle() && account.incidents.conflicts.records == conflicts) {
    slot.idle = input.outline(place);
    slot.idle_source = origin.source;
  }
  if (account.incidents.conflicts.records > 0 || account.incidents.order_matters ||
      record.is_pseudo()) [[unlikely]]
    order_may_matter_ = true;
  if (!origin.source) return;
  const Contribution weighted{*origin.source, saturate(Uint128{given.samples} * origin.weight),
                              saturate(Uint128{given.calls} * origin.weight)};
  is_added ? account.credit(weighted) : account.reject(weighted);
}

void Accumulator::fold(Loaded& input, size_t lane) {
  if (!input.sum_by_lane.empty()) return fold_sum(input, lane);
  constexpr size_t many_records = 256;
  const Origin& origin = input.origin;
  Functions& functions = functions_for(lane, origin.source.value_or(0));
  const std::vector<Loaded::Place> changes = functions.changes_in(input, lane);
  std::map<uint32_t, std::vector<Loaded::Place>> of_crowded_slots;
  for (const Loaded::Place& place : changes) {
    functions.fetch_ahead(input, {&place, changes.data() + changes.size()});
    Slot& slot = functions.by_name[place.slot];
    if (slot.function == nullptr) {
      slot.function = &functions.all.emplace_back(
          Function{.name = input.parsed.lists[place.list].name(place.record),
                   .account = {.first_input = origin.position}});
    }
    if (slot.function->records.size() < many_records) [[likely]] {
      fold_record(input, place, slot, lanes_[lane]);
    } else {
      of_crowded_slots[place.slot].push_back(place);
    }
  }
  const auto hash_of = [&](const Loaded::Place& place) { return input[place].hash; };
  for (auto& [number, places] : of_crowded_slots) {
    Slot& slot = functions.by_name[number];
    std::ranges::stable_sort(places, {}, hash_of);
    add_by_rising_hash(*slot.function, places, hash_of, [&](const Loaded::Place& place) {
      fold_record(input, place, slot, lanes_[lane]);
    });
  }
}

Profile Accumulator::finish(Warnings& warnings) && {
  result_.functions.reserve(result_.names->size());
  for (Lane& lane : lanes_) {
    for (auto& [source, functions] : lane.functions) {
      std::ranges::move(functions.all, std::back_inserter(result_.functions));
    }
  }
  finish_traces(warnings);
  std::erase_if(examples_,
                [](const FlagExample& example) { return !example.properties.describes_counters; });
  const auto placement = [](const FlagExample& example) {
    return example.properties.flags & flag::placement;
  };
  if (const auto first = std::ranges::adjacent_find(examples_, std::not_equal_to(), placement);
      first != examples_.end()) {
    warnings.push_back({Warning::Kind::mixed_placement, {}, {}, first->path, (first + 1)->path});
  }
  sort_hottest_first(result_);
  return std::move(result_);
}

}  // namespace profmill::instr
