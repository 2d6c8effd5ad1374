#include "sample/accumulator.h"

#include <iterator>
#include <utility>

#include "sample/rewrite.h"
#include "util/counts.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

uint64_t key_of(const Function& function) {
  return key_hash(function.name(), function.callers);
}

}  // namespace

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
  for (Function& function : profile.functions) {
    function.account.open(
        origin, {.samples = function.samples(),
                 .calls = saturate(Uint128{function.account.measure.calls} * origin.weight)});
  }
  return divide(std::move(profile), origin);
}

Accumulator::Part Accumulator::prepare_sum(const Header& header, Profile sum,
                                           const Origin& origin) const {
  sum.properties = header.properties;
  sum.names = result_.names;
  Part part = divide(std::move(sum), origin);
  part.has_functions = header.has_functions;
  part.inexact_by_shard.resize(shards_.size());
  return part;
}

Accumulator::Part Accumulator::divide(Profile profile, const Origin& origin) const {
  std::vector<std::vector<size_t>> by_shard(shards_.size());
  for (size_t i = 0; !shards_.empty() && i < profile.functions.size(); ++i)
    by_shard[key_of(profile.functions[i]) % shards_.size()].push_back(i);
  const bool has_functions = !profile.functions.empty();
  return {std::move(profile), origin, std::move(by_shard), has_functions};
}

Accumulator::Header Accumulator::header_of(const Part& part) {
  return {part.profile.properties, part.has_functions};
}

void Accumulator::select(Part& part, const std::function<bool(uint64_t)>& is_wanted) {
  for (std::vector<size_t>& indexes : part.functions_by_shard)
    std::erase_if(indexes, [&](size_t i) { return !is_wanted(key_of(part.profile.functions[i])); });
}

bool Accumulator::admit(Part& part, const std::string& path) {
  if (shards_.empty()) {
    result_ = std::move(part.profile);
    return false;
  }
  if (!part.origin.labels_only) join_properties(part, path);
  return true;
}

void Accumulator::join_properties(const Part& part, const std::string& path) {
  const Profile& profile = part.profile;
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

  if (!part.has_functions) return;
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

void Accumulator::fold_sum(Part& part, size_t shard) {
  InexactFinder inexact;
  for (const size_t i : part.functions_by_shard[shard]) {
    Function& function = part.profile.functions[i];
    FunctionSet& functions = set_for(shard, function.account.first_source());
    functions.expect_checksums(true);
    Function* const known = functions.find(function);
    inexact.watch(key_of(function), function.account, known != nullptr ? &known->account : nullptr,
                  [&] { functions.add(std::move(function)); });
  }
  part.inexact_by_shard[shard] = std::move(inexact).result();
}

void Accumulator::fold(Part& part, size_t shard) {
  for (const NameId symbol : part.profile.symbols) {
    if (!part.origin.labels_only && index_of(symbol) % shards_.size() == shard)
      shards_[shard].symbols.insert(symbol);
  }
  if (!part.inexact_by_shard.empty()) return fold_sum(part, shard);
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
}

Profile Accumulator::finish(Warnings& warnings) && {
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
    warnings.push_back({Warning::Kind::mixed_discriminators,
                        {flagged_.inputs, unflagged_.inputs},
                        {},
                        flagged_.path,
                        unflagged_.path});
  }
  sort_hottest_first(result_);
  return std::move(result_);
}

}  // namespace profmill::sample
