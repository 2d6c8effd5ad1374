#include "runtime/merge.h"

#include <map>
#include <utility>

#include "runtime/finish.h"
#include "runtime/gates.h"
#include "util/fail.h"

namespace profmill {

Merge::Merge(const JobContext& context, const PlannedOutput& plan, size_t shards, Ledger& ledger)
    : context_(context),
      plan_(plan),
      ledger_(ledger),
      accumulator_(std::make_shared<NameTable>(),
                   {shards, plan.inputs.size() == 1, !context.job.merging.shares.empty()}) {
  std::map<std::string_view, uint32_t> source_numbers;
  for (const PlannedInput* input : plan.inputs) {
    Origin origin{.position = static_cast<uint32_t>(inputs_.size()),
                  .weight = input->given->weight,
                  .labels_only = input->given->labels_only};
    if (!input->source.empty()) {
      const auto [source, is_new] = source_numbers.emplace(input->source, ledger_.sources.size());
      if (is_new) ledger_.sources.push_back({.name = input->source});
      origin.source = source->second;
    }
    inputs_.push_back({.origin = origin});
  }
}

void Merge::load(size_t input) {
  io::InputFile& file = plan_.inputs[input]->file;
  if (stopped_) return file.discard();
  const StageClock::Timer timer(context_.clock, "load");
  Loaded& loaded = inputs_[input];
  try {
    io::Decoded decoded = file.open();
    loaded.codec = decoded.codec;
    AnyAccumulator::Part& part = loaded.part.emplace(
        accumulator_.read(decoded.stream, context_.job.reading, loaded.origin, loaded.warnings));
    if (context_.job.merging.match_renamed)
      loaded.names = std::visit([](const auto& one) { return distinct_names(one); }, part);
  } catch (const Error& error) {
    loaded.error = error.what();
  }
}

bool Merge::admit(size_t input) {
  if (stopped_) return false;
  Loaded& loaded = inputs_[input];
  InputRecord& record = ledger_.inputs[input];
  const std::string path = io::shown_input(record.path);
  if (!loaded.part) {
    record.status = InputRecord::Status::invalid;
    record.error = loaded.error;
    if (!context_.job.failures.skips_invalid()) stop(fmt::format("{}: {}", path, loaded.error));
    return false;
  }
  for (const std::string& warning : loaded.warnings)
    ledger_.warnings.push_back(fmt::format("{}: {}", path, warning));
  try {
    const bool must_fold = accumulator_.admit(*loaded.part, path);
    record.status = InputRecord::Status::ok;
    if (!latest_ || is_newer(input, *latest_)) {
      latest_ = input;
      latest_names_ = std::move(loaded.names);
    }
    return must_fold;
  } catch (const Error& error) {
    // Neither of two inputs that do not mix is the bad one, so no failure mode skips this.
    stop(error.what());
    return false;
  }
}

/// An archive is read as it is stored, but its last member is the last by path, as in a folder.
bool Merge::is_newer(size_t input, size_t than) const {
  const PlannedInput& later = *plan_.inputs[input];
  const PlannedInput& earlier = *plan_.inputs[than];
  return later.given != earlier.given || later.file.path() > earlier.file.path();
}

void Merge::fold(size_t input, size_t shard) {
  const StageClock::Timer timer(context_.clock, "fold");
  if (auto& part = inputs_[input].part) accumulator_.fold(*part, shard);
}

void Merge::release(size_t input) {
  inputs_[input].part.reset();
  inputs_[input].names = std::vector<NameId>();
}

void Merge::finish() {
  if (stopped_) return;
  if (std::optional<std::string> complaint = check_inputs(ledger_, context_.job.failures))
    return stop(*std::move(complaint));
  std::optional<StageClock::Timer> timer(std::in_place, context_.clock, "gather");
  AnyProfile profile = std::move(accumulator_).finish(ledger_.warnings);
  timer.reset();
  finish_output(std::move(profile), {plan_.name, inputs_.front().codec, std::move(latest_names_)},
                context_, ledger_);
}

void Merge::stop(std::string reason) {
  stopped_ = true;
  ledger_.stop(Ledger::Status::failed, std::move(reason));
}

}  // namespace profmill
