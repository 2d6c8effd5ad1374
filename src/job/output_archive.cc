#include "job/output_archive.h"

#include <map>

#include "io/archives/archive.h"
#include "job/destination.h"
#include "job/state/shards.h"
#include "ledger/figures.h"
#include "util/digest.h"
#include "util/fail.h"

namespace profmill {
namespace {

std::string with_folders_made(const Job& job) {
  std::string path = planned_path(job, "");
  if (job.is_shard())
    path = part_outputs_path(sharding_of(job), sharding_of(job).index.value_or(0));
  io::create_parent_folders(path);
  return path;
}

}  // namespace

OutputArchive::OutputArchive(const Plan& plan)
    : plan_(plan),
      path_(with_folders_made(plan.job())),
      file_(path_),
      writer_(io::archive_type_of(path_).value_or(io::ArchiveType()),
              io::join_path(io::split_path(path_).first, ".")) {}

void OutputArchive::add(const std::string& path, std::string_view bytes) {
  writer_.add(name_in_batch(plan_.job(), path), bytes);
}

void OutputArchive::add_from_shard(size_t index, std::span<const StoredResult> part) {
  const Sharding& sharding = sharding_of(plan_.job());
  std::map<std::string, std::string> expected;
  for (const StoredResult& result : part) {
    if (!result.content.empty()) expected[result.file] = result.content;
    if (!result.imports.empty()) expected[imports_path(result.file)] = result.imports;
  }
  const std::string path = part_outputs_path(sharding, index);
  try {
    io::ScratchFile unused;
    const auto outputs = io::open_tar(io::ReopenedFile(path), unused)->stream();
    while (const std::optional<io::Member> member = outputs->next_file()) {
      const Buffer bytes = outputs->contents().bytes.take_all();
      const auto listed = expected.extract(member->path);
      if (!listed || listed.mapped() != digest_of_bytes(bytes.view())) fail("it has been changed");
      writer_.add(member->path, bytes.view());
    }
    if (!expected.empty()) fail("it has been changed");
  } catch (const Error& error) {
    reject_part(sharding, index, fmt::format("its outputs in {}: {}", path, error.what()));
  }
}

void OutputArchive::commit() {
  writer_.write(file_);
  if (plan_.marks_outputs) file_.mark_as_output();
  file_.commit();
}

void OutputArchive::commit_if_whole(Outcome& outcome) {
  Ledger& totals = outcome.ledger;
  if (totals.status == Ledger::Status::done) {
    try {
      return commit();
    } catch (...) {
      totals.stop(Ledger::Status::failed, current_failure());
    }
  } else {
    totals.error += fmt::format("; {} is not written", path_);
  }
  if (!outcome.outputs) return;
  for (Ledger& output : *outcome.outputs) {
    if (output.status == Ledger::Status::done) output.stop(totals.status, totals.error);
  }
  // The totals are made again, since they counted those outputs as kept.
  totals = {.status = totals.status,
            .error = std::move(totals.error),
            .wrong_usage = totals.wrong_usage,
            .output = std::move(totals.output),
            .inputs = std::move(totals.inputs),
            .warnings = std::move(totals.warnings)};
  add_up(*outcome.outputs, totals);
}

}  // namespace profmill
