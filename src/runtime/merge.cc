#include "runtime/merge.h"

#include <map>
#include <utility>

#include "io/codec.h"
#include "io/file.h"
#include "runtime/output.h"
#include "runtime/passes.h"
#include "sample/read.h"
#include "util/fail.h"

namespace profmill {

Merge::Merge(const JobContext& context, const PlannedOutput& plan, size_t shards, Ledger& ledger)
    : context_(context), plan_(plan), ledger_(ledger), accumulator_(shards) {
  ledger_.output = plan.path.value_or("");
  ledger_.warnings = plan.warnings;
  std::map<std::string_view, uint32_t> source_numbers;
  for (const auto& [file, given] : plan.inputs) {
    Origin origin{.position = static_cast<uint32_t>(inputs_.size()),
                  .weight = given->weight,
                  .labels_only = given->labels_only};
    if (!given->source.empty()) {
      const auto [source, is_new] = source_numbers.emplace(given->source, ledger_.sources.size());
      if (is_new) ledger_.sources.push_back({.name = given->source});
      origin.source = source->second;
    }
    inputs_.push_back({.origin = origin, .error = file.error});
    ledger_.inputs.push_back({.path = file.path, .source = given->source, .weight = given->weight});
  }
}

void Merge::load(size_t input) {
  Loaded& loaded = inputs_[input];
  if (stopped_ || !loaded.error.empty()) return;
  const StageClock::Timer timer(context_.clock, "load");
  try {
    io::Decoded decoded = io::decode(io::open_file(plan_.inputs[input].file.path));
    loaded.part = accumulator_.prepare(sample::read_profile(decoded.stream, accumulator_.names(),
                                                            context_.job.reading, loaded.warnings),
                                       loaded.origin);
  } catch (const Error& error) {
    loaded.error = error.what();
  }
}

void Merge::admit(size_t input) {
  Loaded& loaded = inputs_[input];
  InputRecord& record = ledger_.inputs[input];
  const std::string path = io::shown_input(record.path);
  if (stopped_) return loaded.part.reset();
  if (!loaded.part) {
    record.status = InputRecord::Status::invalid;
    record.error = loaded.error;
    return stop(Ledger::Status::failed, fmt::format("{}: {}", path, loaded.error));
  }
  try {
    accumulator_.admit(*loaded.part, path);
  } catch (const Error& error) {
    loaded.part.reset();
    record.status = InputRecord::Status::invalid;
    record.error = error.what();
    return stop(Ledger::Status::failed, error.what());
  }
  record.status = InputRecord::Status::ok;
  for (const std::string& warning : loaded.warnings)
    ledger_.warnings.push_back(fmt::format("{}: {}", path, warning));
}

void Merge::fold(size_t input, size_t shard) {
  const StageClock::Timer timer(context_.clock, "fold");
  if (auto& part = inputs_[input].part) accumulator_.fold(*part, shard);
}

void Merge::release(size_t input) {
  inputs_[input].part.reset();
}

void Merge::finish() {
  if (stopped_) return;
  sample::Profile profile;
  {
    const StageClock::Timer timer(context_.clock, "gather");
    profile = std::move(accumulator_).finish(ledger_.warnings);
    settle_names(profile, context_, ledger_.warnings);
  }
  Bookkeeper books(profile, ledger_, context_.clock);
  try {
    make_output(profile, books);
  } catch (const Error& error) {
    stop(Ledger::Status::failed, error.what());
    ledger_.wrong_usage = dynamic_cast<const UsageError*>(&error) != nullptr;
    profile.functions.clear();  // a pass may have stopped halfway
  }
  books.close();
}

void Merge::make_output(sample::Profile& profile, Bookkeeper& books) {
  const Job& job = context_.job;
  const std::string path = plan_.path.value_or("");
  const Destination to{path, choose_format(job.encoding, path, profile.properties.format),
                       io::codec_of_path(path), job.encoding};
  run_passes(profile, context_, to, books);
  if (profile.functions.empty() && !job.gates.allow_empty) {
    return stop(Ledger::Status::refused, "the result is empty; --allow-empty accepts that");
  }
  if (!plan_.path) return;
  const StageClock::Timer timer(context_.clock, "write");
  write_output(profile, to, ledger_.warnings);
}

void Merge::stop(Ledger::Status status, std::string reason) {
  stopped_ = true;
  ledger_.status = status;
  ledger_.error = std::move(reason);
}

}  // namespace profmill
