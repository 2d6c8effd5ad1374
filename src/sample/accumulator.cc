#include "sample/accumulator.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "perf/step_readers.h"
#include "sample/kind.h"
#include "sample/model/rewrite.h"
#include "util/counts.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

uint64_t key_of(const Function& function) {
  return key_hash(function.name(), function.callers);
}

/// Also brings the sum of the function's calls up to date.
void weigh(Function& function, const Origin& origin) {
  uint64_t& calls = function.account.measure.calls;
  if (origin.scale) {
    scale_counts(function, *origin.scale);
    calls = measure_of(function.tree).calls;
    return;
  }
  scale_counts(function, [&](uint64_t count, bool& saturated) {
    return saturating_multiply(count, origin.weight, saturated);
  });
  calls = saturate(Uint128{calls} * origin.weight);
}

}  // namespace

Accumulator::Accumulator(const AccumulatorSetup& setup)
    : setup_(setup),
      result_{.names = setup.names},
      lanes_(setup.has_one_input ? 0 : setup.lanes),
      steps_(lanes_.size(), !setup.reading.events.empty()) {}

Accumulator::Loaded Accumulator::load(io::InputStream& stream, const Origin& origin,
                                      Warnings& warnings) {
  if (perf::has_steps(stream.peek(io::InputStream::block_size), setup_.binaries))
    return load_recording(stream, origin, warnings);
  Profile profile = read_profile(stream, setup_, warnings);
  // Of checksums, attributes and modules, the earlier input's win. All else is added up.
  if (setup_.watches_order && (profile.properties.probes || !profile.gcov.modules.empty() ||
                               has_entries(profile, EntryKind::attributes)))
    order_may_matter_ = true;
  InputSize size{.functions = profile.functions.size()};
  for (const Function& function : profile.functions)
    size.samples = saturating_add(size.samples, function.samples());
  if (origin.weight != 1 || origin.scale)
    for_each_item(profile.functions, [&](Function& function) { weigh(function, origin); });
  for (Function& function : profile.functions) {
    function.account.open(origin,
                          {.samples = function.samples(), .calls = function.account.measure.calls});
  }
  Loaded input = divide(std::move(profile), origin);
  input.size = size;
  return input;
}

Accumulator::Loaded Accumulator::load_recording(io::InputStream& stream, const Origin& origin,
                                                Warnings& warnings) const {
  Profile profile{.names = setup_.names, .properties = {.format = Format::extbinary}};
  perf::Recorded& recorded = profile.recorded.emplace(
      perf::read_steps(stream, *setup_.binaries, setup_.reading, warnings));
  InputSize size;
  std::vector<NameId> symbols;
  for (const auto& [symbol, ranges] : perf::ranges_by_symbol(recorded, *setup_.binaries)) {
    size.samples = saturating_add(size.samples, ranges);
    if (symbol != nullptr) symbols.push_back(setup_.names->intern(symbol->name));
  }
  size.functions = symbols.size();
  weigh(recorded, origin);
  Loaded input = divide(std::move(profile), origin);
  input.size = size;
  input.sampled_symbols = std::move(symbols);
  return input;
}

std::vector<NameId> Accumulator::names_in(const Loaded& input) {
  return input.profile.recorded ? input.sampled_symbols : distinct_names(input.profile);
}

std::vector<NameId> Accumulator::functions_in(const Loaded& input) {
  if (input.profile.recorded) return input.sampled_symbols;
  std::vector<NameId> names(input.profile.functions.size());
  std::ranges::transform(input.profile.functions, names.begin(), &Function::name);
  return names;
}

Accumulator::Loaded Accumulator::load_sum(const Header& header, Profile sum,
                                          const Origin& origin) const {
  sum.properties = header.properties;
  sum.names = result_.names;
  Loaded input = divide(std::move(sum), origin);
  // The sum's steps are in the lanes now, and the totals are to be those of this one input.
  input.profile.recorded.reset();
  if (header.recording) input.profile.recorded = {*header.recording};
  input.has_functions = header.has_functions;
  input.inexact_by_lane.resize(lanes_.size());
  return input;
}

Accumulator::Loaded Accumulator::divide(Profile profile, const Origin& origin) const {
  std::vector<std::vector<size_t>> by_lane(lanes_.size());
  for (size_t i = 0; !lanes_.empty() && i < profile.functions.size(); ++i)
    by_lane[key_of(profile.functions[i]) % lanes_.size()].push_back(i);
  const bool has_functions = !profile.functions.empty();
  Loaded input{std::move(profile), origin, std::move(by_lane), has_functions};
  if (std::optional<perf::Recorded>& recorded = input.profile.recorded; recorded && !lanes_.empty())
    input.steps_by_lane = steps_.divide(std::move(recorded->binaries));
  return input;
}

Accumulator::Header Accumulator::header_of(const Loaded& input) {
  const std::optional<perf::Recorded>& recorded = input.profile.recorded;
  return {input.profile.properties, input.has_functions,
          recorded ? std::optional(recorded->totals) : std::nullopt};
}

void Accumulator::select(Loaded& input, const std::function<bool(uint64_t)>& is_wanted) {
  // Steps add up exactly, so they go with a key that is never redone.
  if (!is_wanted(max_count)) input.steps_by_lane.clear();
  for (std::vector<size_t>& indexes : input.functions_by_lane)
    std::erase_if(indexes,
                  [&](size_t i) { return !is_wanted(key_of(input.profile.functions[i])); });
}

bool Accumulator::admit(Loaded& input, const std::string& path) {
  if (lanes_.empty()) {
    result_ = std::move(input.profile);
    return false;
  }
  if (input.profile.recorded) steps_.admit(input.profile.recorded->totals, path);
  if (!input.origin.labels_only) join_properties(input, path);
  return true;
}

void Accumulator::join_properties(const Loaded& input, const std::string& path) {
  const Profile& profile = input.profile;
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

  if (!input.has_functions) return;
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

FunctionSet& Accumulator::set_for(size_t lane, uint32_t source) {
  return lanes_[lane]
      .functions.try_emplace(setup_.sources_apart ? source : 0, *result_.names, MergeRule::inputs)
      .first->second;
}

void Accumulator::fold_sum(Loaded& input, size_t lane) {
  InexactFinder inexact;
  for (const size_t i : input.functions_by_lane[lane]) {
    Function& function = input.profile.functions[i];
    FunctionSet& functions = set_for(lane, function.account.first_source());
    functions.expect_checksums(true);
    Function* const known = functions.find(function);
    inexact.watch(key_of(function), function.account, known != nullptr ? &known->account : nullptr,
                  [&] { functions.add(std::move(function)); });
  }
  input.inexact_by_lane[lane] = std::move(inexact).result();
}

void Accumulator::fold(Loaded& input, size_t lane) {
  for (const NameId symbol : input.profile.symbols) {
    if (!input.origin.labels_only && index_of(symbol) % lanes_.size() == lane)
      lanes_[lane].symbols.insert(symbol);
  }
  if (!input.steps_by_lane.empty()) steps_.fold(input.steps_by_lane[lane], lane);
  if (!input.inexact_by_lane.empty()) return fold_sum(input, lane);
  FunctionSet& functions = set_for(lane, input.origin.source.value_or(0));
  if (input.origin.labels_only) {
    for (const size_t i : input.functions_by_lane[lane]) {
      const Function& function = input.profile.functions[i];
      if (Function* const known = functions.find(function)) known->account.absorb(function.account);
    }
    return;
  }
  functions.expect_checksums(input.profile.properties.probes);
  functions.add_all(input.profile.functions, input.functions_by_lane[lane]);
}

Profile Accumulator::finish(Warnings& warnings) && {
  size_t count = result_.functions.size();
  for (Lane& lane : lanes_) {
    for (auto& [source, set] : lane.functions) count += set.functions().size();
  }
  result_.functions.reserve(count);
  for (Lane& lane : lanes_) {
    for (auto& [source, set] : lane.functions)
      std::ranges::move(std::move(set).take(), std::back_inserter(result_.functions));
    std::ranges::copy(lane.symbols, std::back_inserter(result_.symbols));
  }
  if (!lanes_.empty()) result_.recorded = std::move(steps_).finish();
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
