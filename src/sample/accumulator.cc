#include "sample/accumulator.h"

#include <iterator>
#include <utility>

#include "sample/rewrite.h"
#include "util/counts.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {

Accumulator::Accumulator(std::shared_ptr<NameTable> names, size_t shards, bool sources_apart)
    : result_{.names = std::move(names)}, shards_(shards), sources_apart_(sources_apart) {}

Accumulator::Part Accumulator::prepare(Profile profile, const Origin& origin) const {
  if (origin.weight != 1) {
    for_each_item(profile.functions, [&](Function& function) {
      scale_counts(function, [&](uint64_t count, bool& saturated) {
        return saturating_multiply(count, origin.weight, saturated);
      });
    });
  }
  std::vector<std::vector<size_t>> by_shard(shards_.size());
  for (size_t i = 0; i < profile.functions.size(); ++i) {
    Function& function = profile.functions[i];
    function.account.open(
        origin, {.samples = function.samples(),
                 .calls = saturate(Uint128{function.account.measure.calls} * origin.weight)});
    if (!shards_.empty())
      by_shard[key_hash(function.name(), function.callers) % shards_.size()].push_back(i);
  }
  return {std::move(profile), origin, std::move(by_shard)};
}

bool Accumulator::admit(Part& part, const std::string& path) {
  if (shards_.empty()) {
    result_ = std::move(part.profile);
    return false;
  }
  if (!part.origin.labels_only) join_properties(part.profile, path);
  return true;
}

void Accumulator::join_properties(const Profile& profile, const std::string& path) {
  const Properties& theirs = profile.properties;
  Properties& ours = result_.properties;

  if (admitted_++ == 0) ours = theirs;
  ours.preinlined |= theirs.preinlined;
  ours.flow_sensitive |= theirs.flow_sensitive;
  ours.partial |= theirs.partial;
  ours.hashed |= theirs.hashed;
  ours.hashed_unique_suffixes |= theirs.hashed_unique_suffixes;
  ours.compressed_sections &= theirs.compressed_sections;
  ours.split_layout &= theirs.split_layout;
  if (ours.format != theirs.format) ours.format.reset();
  result_.gcov.add(profile.gcov);
  if (admitted_ == 1) result_.gcov.working_set = profile.gcov.working_set;

  if (profile.functions.empty()) return;
  ours.also_named |= !theirs.hashed || theirs.also_named;
  // Text cannot carry the flag, so its lack says nothing.
  if (theirs.flow_sensitive || theirs.format != Format::text) {
    Example& example = theirs.flow_sensitive ? flagged_ : unflagged_;
    if (example.inputs++ == 0) example.path = path;
  }
  if (first_path_.empty()) {
    first_path_ = path;
    ours.contexts = theirs.contexts;
    ours.probes = theirs.probes;
  } else if (addressing(ours) != addressing(theirs)) {
    fail("{} has {}, but {} has {}; such profiles cannot be merged", first_path_, addressing(ours),
         path, addressing(theirs));
  }
}

FunctionSet& Accumulator::set_for(size_t shard, uint32_t source) {
  return shards_[shard]
      .functions.try_emplace(sources_apart_ ? source : 0, *result_.names, MergeRule::inputs)
      .first->second;
}

void Accumulator::add_sum(Profile sum, const std::string& path) {
  join_properties(sum, path);
  std::vector<std::vector<Function*>> by_shard(shards_.size());
  for (Function& function : sum.functions)
    by_shard[key_hash(function.name(), function.callers) % shards_.size()].push_back(&function);
  for_each_index(shards_.size(), 1, [&](size_t shard) {
    for (Function* function : by_shard[shard])
      set_for(shard, function->account.first_source()).add(std::move(*function));
  });
  for (const NameId symbol : sum.symbols)
    shards_[index_of(symbol) % shards_.size()].symbols.insert(symbol);
}

void Accumulator::fold(Part& part, size_t shard) {
  FunctionSet& functions = set_for(shard, part.origin.source.value_or(0));
  if (part.origin.labels_only) {
    for (const size_t i : part.functions_by_shard[shard]) {
      const Function& function = part.profile.functions[i];
      if (Function* const known = functions.find(function)) known->account.absorb(function.account);
    }
    return;
  }
  functions.expect_checksums(part.profile.properties.probes);
  functions.add_all(part.profile.functions, part.functions_by_shard[shard]);
  for (const NameId symbol : part.profile.symbols) {
    if (index_of(symbol) % shards_.size() == shard) shards_[shard].symbols.insert(symbol);
  }
}

Profile Accumulator::finish(std::vector<std::string>& warnings) && {
  size_t count = result_.functions.size();
  for (Shard& shard : shards_) {
    for (auto& [source, set] : shard.functions) count += set.functions().size();
  }
  result_.functions.reserve(count);
  for (Shard& shard : shards_) {
    for (auto& [source, set] : shard.functions)
      std::ranges::move(std::move(set).take(), std::back_inserter(result_.functions));
    std::ranges::copy(shard.symbols, std::back_inserter(result_.symbols));
  }
  result_.properties.also_named &= result_.properties.hashed;
  if (flagged_.inputs > 0 && unflagged_.inputs > 0) {
    warnings.push_back(fmt::format(
        "discriminators are flow-sensitive in {} (such as {}) and not in {} (such as {}); they are "
        "added as they stand, and the result counts as flow-sensitive",
        count_of(flagged_.inputs, "input"), flagged_.path, with_commas(unflagged_.inputs),
        unflagged_.path));
  }
  sort_hottest_first(result_);
  return std::move(result_);
}

}  // namespace profmill::sample
