#include "instr/accumulator.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "util/prefetch.h"

namespace profmill::instr {

Accumulator::Accumulator(std::shared_ptr<NameTable> names, size_t shards, bool sources_apart)
    : result_{.names = std::move(names)}, shards_(shards), sources_apart_(sources_apart) {}

Accumulator::Part Accumulator::prepare(Dump dump, const Origin& origin) const {
  std::vector<std::vector<Part::Place>> by_shard(shards_.size());
  const auto shard_count = static_cast<uint32_t>(shards_.size());
  for (uint32_t list = 0; list < dump.lists.size(); ++list) {
    for (uint32_t record = 0; record < dump.lists[list].size(); ++record) {
      const auto name = static_cast<uint32_t>(dump.lists[list].name(record));
      by_shard[name % shard_count].push_back({list, record, name / shard_count});
    }
  }
  return {std::move(dump), origin, std::move(by_shard)};
}

Accumulator::Header Accumulator::header_of(const Part& part) {
  Header header = part.dump.properties;
  header.binary_ids.clear();
  header.vtable_names.clear();
  return header;
}

Accumulator::Part Accumulator::prepare_sum(const Header& header, Profile sum,
                                           const Origin& origin) const {
  Part part = prepare({.properties = header}, origin);
  part.dump.properties.binary_ids = std::move(sum.properties.binary_ids);
  part.dump.properties.vtable_names = std::move(sum.properties.vtable_names);
  part.sum_by_shard.resize(shards_.size());
  part.inexact_by_shard.resize(shards_.size());
  for (Function& function : sum.functions)
    part.sum_by_shard[index_of(function.name) % shards_.size()].push_back(std::move(function));
  return part;
}

void Accumulator::select(Part& part, const std::function<bool(uint64_t)>& is_wanted) {
  for (std::vector<Part::Place>& places : part.records_by_shard) {
    std::erase_if(places, [&](const Part::Place& place) {
      return !is_wanted(index_of(part.dump.lists[place.list].name(place.record)));
    });
  }
  for (std::vector<Function>& functions : part.sum_by_shard)
    std::erase_if(functions,
                  [&](const Function& function) { return !is_wanted(index_of(function.name)); });
}

bool Accumulator::admit(const Part& part, const std::string& path) {
  const Properties& theirs = part.dump.properties;
  for (const Witness& witness : witnesses_)
    witness.properties.require_mixable(witness.path, theirs, path);
  if (witnesses_.empty()) result_.properties = theirs;
  result_.properties.join(theirs);
  if (std::ranges::none_of(witnesses_, [&](const Witness& witness) {
        return witness.properties.flags == theirs.flags &&
               witness.properties.front_end == theirs.front_end;
      })) {
    witnesses_.push_back({path, {.flags = theirs.flags, .front_end = theirs.front_end}});
  }
  return true;
}

std::vector<Accumulator::Part::Place> Accumulator::Functions::news_in(const Part& part,
                                                                      size_t shard) const {
  const std::vector<Part::Place>& places = part.records_by_shard[shard];
  std::vector<Part::Place> news;
  for (size_t i = 0; i < places.size(); ++i) {
    const Part::Place& soon = places[std::min(i + 8, places.size() - 1)];
    prefetch(&by_name[soon.slot], sizeof(Slot));
    prefetch(&part.outline(soon), sizeof(Outline));

    const Outline& outline = part.outline(places[i]);
    const Slot& slot = by_name[places[i].slot];
    if (!outline.is_idle() || outline != slot.idle || part.origin.source != slot.idle_source)
      news.push_back(places[i]);
  }
  return news;
}

/// Files list names in the order of their hashes, so each function is a cache miss. The next few
/// are fetched step by step: the function, its records, and the counts of the one that matches.
void Accumulator::Functions::fetch_ahead(const Part& part,
                                         std::span<const Part::Place> next) const {
  const auto ahead = [&](size_t turns) { return next[std::min(turns, next.size() - 1)]; };
  prefetch(by_name[ahead(12).slot].function, sizeof(Function));
  if (const Function* const function = by_name[ahead(8).slot].function) prefetch_parts(*function);
  const Function* const function = by_name[ahead(4).slot].function;
  if (function == nullptr) return;
  const RecordView theirs = part[ahead(4)];
  prefetch(theirs.counters.data(), theirs.counters.size_bytes());
  const auto ours = std::ranges::lower_bound(function->records, theirs.hash, {}, &Record::hash);
  if (ours == function->records.end()) return;
  prefetch(ours->counters.data(), theirs.counters.size_bytes());
  prefetch(ours->values.data(), theirs.values.size_bytes());
  prefetch(ours->site_sizes.data(), theirs.site_sizes.size_bytes());
}

Accumulator::Functions& Accumulator::functions_for(size_t shard, uint32_t source) {
  Functions& functions = shards_[shard].functions[sources_apart_ ? source : 0];
  functions.by_name.resize(result_.names->size() / shards_.size() + 1);
  return functions;
}

void Accumulator::fold_sum(Part& part, size_t shard) {
  InexactFinder inexact;
  for (Function& function : part.sum_by_shard[shard]) {
    Functions& functions = functions_for(shard, function.account.first_source());
    Function*& known = functions.by_name[index_of(function.name) / shards_.size()].function;
    inexact.watch(index_of(function.name), function.account,
                  known != nullptr ? &known->account : nullptr, [&] {
                    if (known != nullptr) return shards_[shard].merger.add(*known, function);
                    known = &functions.all.emplace_back(std::move(function));
                  });
  }
  part.inexact_by_shard[shard] = std::move(inexact).result();
}

void Accumulator::fold(Part& part, size_t shard) {
  if (!part.sum_by_shard.empty()) return fold_sum(part, shard);
  RecordMerger& merger = shards_[shard].merger;
  const Origin& origin = part.origin;
  Functions& functions = functions_for(shard, origin.source.value_or(0));
  const std::vector<Part::Place> news = functions.news_in(part, shard);
  for (const Part::Place& place : news) {
    functions.fetch_ahead(part, {&place, news.data() + news.size()});
    Slot& slot = functions.by_name[place.slot];
    if (slot.function == nullptr) {
      slot.function = &functions.all.emplace_back(
          Function{.name = part.dump.lists[place.list].name(place.record),
                   .account = {.first_input = origin.position}});
    }
    Account& account = slot.function->account;
    const uint64_t conflicts = account.incidents.conflicts.records;
    const RecordView record = part[place];
    const Measure given = measure_of(record);
    const bool is_added = merger.add(*slot.function, record, given, origin.weight);
    if (part.outline(place).is_idle() && account.incidents.conflicts.records == conflicts) {
      slot.idle = part.outline(place);
      slot.idle_source = origin.source;
    }
    if (!origin.source) continue;
    const Contribution weighted{*origin.source, saturate(Uint128{given.samples} * origin.weight),
                                saturate(Uint128{given.calls} * origin.weight)};
    is_added ? account.credit(weighted) : account.reject(weighted);
  }
}

Profile Accumulator::finish(Warnings& warnings) && {
  result_.functions.reserve(result_.names->size());
  for (Shard& shard : shards_) {
    for (auto& [source, functions] : shard.functions) {
      std::ranges::move(functions.all, std::back_inserter(result_.functions));
    }
  }
  const auto placement = [](const Witness& witness) {
    return witness.properties.flags & flag::placement;
  };
  if (const auto first = std::ranges::adjacent_find(witnesses_, std::not_equal_to(), placement);
      first != witnesses_.end()) {
    warnings.push_back({Warning::Kind::mixed_placement, {}, {}, first->path, (first + 1)->path});
  }
  sort_hottest_first(result_);
  return std::move(result_);
}

std::vector<NameId> distinct_names(const Accumulator::Part& part) {
  std::vector<NameId> names;
  for (const RecordList& records : part.dump.lists) {
    for (size_t i = 0; i < records.size(); ++i) names.push_back(records.name(i));
  }
  return names;
}

}  // namespace profmill::instr
