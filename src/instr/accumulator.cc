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

bool Accumulator::admit(const Part& part, const std::string& path) {
  join_properties(part.dump.properties, path);
  return true;
}

void Accumulator::add_sum(Profile sum, const std::string& path) {
  join_properties(sum.properties, path);
  std::ranges::move(sum.functions, std::back_inserter(result_.functions));
  join_repeats(result_, sources_apart_);
}

void Accumulator::join_properties(const Properties& theirs, const std::string& path) {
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
}

void Accumulator::fold(const Part& part, size_t shard) {
  auto& [by_source, merger] = shards_[shard];
  const Origin& origin = part.origin;
  auto& [all, by_name] = by_source[sources_apart_ ? origin.source.value_or(0) : 0];
  by_name.resize(result_.names->size() / shards_.size() + 1);
  const std::vector<Part::Place>& places = part.records_by_shard[shard];
  for (size_t i = 0; i < places.size(); ++i) {
    // Files list names in the order of their hashes, so each function is a cache miss: first its
    // record is fetched ahead, and then the counters that it points to.
    if (i + 16 < places.size()) prefetch(by_name[places[i + 16].slot], sizeof(Function));
    if (const Function* const soon =
            i + 8 < places.size() ? by_name[places[i + 8].slot] : nullptr) {
      prefetch(soon->records.front().counters.data(), 8 * soon->records.front().counters.size(),
               128);
    }

    const auto [list, index, slot_number] = places[i];
    const RecordList& records = part.dump.lists[list];
    Function*& slot = by_name[slot_number];
    if (slot == nullptr)
      slot = &all.emplace_back(
          Function{.name = records.name(index), .account = {.first_input = origin.position}});
    Function& function = *slot;
    const RecordView record = records[index];
    const Measure given = measure_of(record);
    if (!merger.add(function, record, given, origin.weight) || !origin.source) continue;
    function.account.credit({*origin.source, saturate(Uint128{given.samples} * origin.weight),
                             saturate(Uint128{given.calls} * origin.weight)});
  }
}

Profile Accumulator::finish(std::vector<std::string>& warnings) && {
  result_.functions.reserve(result_.names->size());
  for (Shard& shard : shards_) {
    for (auto& [source, functions] : shard.functions) {
      std::ranges::move(functions.all, std::back_inserter(result_.functions));
    }
    result_.values_cut += shard.merger.values_cut();
  }
  const auto placement = [](const Witness& witness) {
    return witness.properties.flags & flag::placement;
  };
  if (const auto first = std::ranges::adjacent_find(witnesses_, std::not_equal_to(), placement);
      first != witnesses_.end()) {
    warnings.push_back(
        fmt::format("{} and {} place their counters differently; they are added as they stand",
                    first->path, (first + 1)->path));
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
