#include "runtime/merge.h"

#include <map>
#include <utility>

#include "io/codec.h"
#include "io/file.h"
#include "io/output_file.h"
#include "runtime/bookkeeper.h"
#include "runtime/output_format.h"
#include "sample/passes/call_targets.h"
#include "sample/passes/filter.h"
#include "sample/passes/redact_icf.h"
#include "sample/read.h"
#include "sample/write.h"
#include "util/fail.h"

namespace profmill {
namespace {

std::string shown_path(const std::string& path) {
  return path == io::standard_stream ? "standard input" : path;
}

void run_passes(const JobContext& context, sample::Profile& profile, Bookkeeper& books) {
  const Passes& passes = context.job.passes;
  if (!context.filter.empty()) {
    books.step("filter", [&] { sample::filter_functions(profile, context.filter); });
  }
  if (passes.icf_group_size) {
    books.step("redact-icf", [&] { sample::redact_icf(profile, *passes.icf_group_size); });
  }
  if (passes.remove_call_targets) {
    books.step("remove-indirect-calls", [&] { sample::remove_call_targets(profile); });
  }
  if (passes.keep) {
    books.step("keep",
               [&] { profile.functions.resize(std::min(*passes.keep, profile.functions.size())); });
  }
}

void write_output(const JobContext& context, sample::Profile& profile, const std::string& path,
                  Ledger& ledger) {
  const StageClock::Timer timer(context.clock, "write");
  const Encoding& encoding = context.job.encoding;
  const Format format = choose_format(encoding, path);
  sample::fit_to_format(profile, format, encoding, ledger.warnings);
  io::OutputFile file(path);
  io::CompressingSink sink(io::codec_of_path(path), file);
  sample::write_profile(profile, format, encoding, sink);
  sink.finish();
  file.commit();
}

}  // namespace

Merge::Merge(const JobContext& context, const PlannedOutput& plan, Ledger& ledger)
    : context_(context), plan_(plan), ledger_(ledger), accumulator_(context.shards) {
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
  const std::string path = shown_path(record.path);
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
  sample::Profile profile = [&] {
    const StageClock::Timer timer(context_.clock, "gather");
    return std::move(accumulator_).finish(ledger_.warnings);
  }();
  Bookkeeper books(profile, ledger_, context_.clock);
  run_passes(context_, profile, books);
  if (profile.functions.empty() && !context_.job.gates.allow_empty) {
    stop(Ledger::Status::refused, "the result is empty; --allow-empty accepts that");
  } else if (plan_.path) {
    try {
      write_output(context_, profile, *plan_.path, ledger_);
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      stop(Ledger::Status::failed, error.what());
    }
  }
  books.close();
}

void Merge::stop(Ledger::Status status, std::string reason) {
  stopped_ = true;
  ledger_.status = status;
  ledger_.error = std::move(reason);
}

}  // namespace profmill
