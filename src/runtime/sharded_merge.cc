#include "runtime/sharded_merge.h"

#include "runtime/conceal.h"
#include "runtime/parts.h"

namespace profmill {
namespace {

/// The task stays unfinished, since its sum is still to be written.
std::optional<Sum> add_up(const JobContext& context, OutputTask& task, Parts* parts) {
  std::optional<Sum> sum;
  merge_profiles(
      context, {&task, 1}, [&](Sum of_task, OutputTask&) { sum = std::move(of_task); }, parts);
  task.is_finished = false;
  return sum;
}

}  // namespace

void store_part_of_merge(const JobContext& context, OutputTask& task) {
  std::optional<Sum> sum = add_up(context, task, nullptr);
  if (sum) conceal_inputs(*sum, context);
  if (task.ledger.status == Ledger::Status::done)
    write_part_of_merge(context, task, std::move(sum));
}

std::optional<Sum> join_parts(const JobContext& context, OutputTask& task, Warnings& warnings) {
  Parts parts(context, warnings);
  const OutputTask fresh = task;
  parts.prepare(task);
  std::optional<Sum> sum = add_up(context, task, &parts);
  if (!sum || !parts.redo_inexact()) return sum;

  sum.reset();
  task = fresh;
  // The parts know a redacted function by its stand-in and the inputs by its name, so it cannot be
  // picked out of both.
  if (context.redaction.is_active()) return add_up(context, task, nullptr);
  parts.prepare(task);
  sum = add_up(context, task, &parts);
  parts.check_unchanged(task);
  return sum;
}

}  // namespace profmill
