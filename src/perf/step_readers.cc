#include "perf/step_readers.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "perf/replay.h"
#include "util/fail.h"

namespace profmill::perf {
namespace {

/// Drops the steps of the events that are not wanted. Counts of different events mean different
/// things, so they are added up only if the user has named them.
void choose_events(std::map<uint32_t, StepCounts>& steps, const Header& header,
                   const std::vector<std::string>& wanted) {
  std::set<std::string> names;
  for (const auto& [event, counts] : steps) names.insert(header.event_name(event));
  if (wanted.empty()) {
    if (names.size() < 2) return;
    fail("it has samples of several events: {}; choose among them with --events",
         fmt::join(names, ", "));
  }
  std::erase_if(steps, [&](const auto& of_event) {
    return std::ranges::count(wanted, header.event_name(of_event.first)) == 0;
  });
  if (steps.empty() && !names.empty())
    fail("it has none of the --events, but only {}", fmt::join(names, ", "));
}

void read_perf_data(io::InputStream& stream, const Reading& reading, Attribution& attribution,
                    Warnings& warnings) {
  Header header;
  Replay replay(header, /*counts_steps=*/true);
  replay.read(stream, reading.max_input_size, warnings);
  std::map<uint32_t, StepCounts>& steps = replay.steps();
  for (const auto& [hit, total] : replay.hits())
    replay.step_counter().add_sample(hit.mapping, hit.address, total.samples, steps[hit.event]);
  if (replay.has_trace() && steps.empty()) {
    fail(
        "it holds a hardware trace, such as Intel PT or Arm's ETM or SPE, which is not supported; "
        "decode it first with 'perf inject --itrace=i100usl' or 'simpleperf inject'");
  }
  choose_events(steps, header, reading.events);

  RecordingTotals& totals = attribution.totals();
  totals.samples = replay.samples();
  totals.lost_samples = replay.lost_samples();
  for (const auto& [number, counts] : steps) {
    const Event& event = header.events[number];
    if (std::exchange(totals.has_branches, event.has_branch_stacks()) == !event.has_branch_stacks())
      fail("only some of its events have branch stacks; choose among them with --events");
    if (event.has_call_stacks() && !totals.event)
      warnings.push_back({Warning::Kind::call_stacks_unused});
    totals.event = {event.type, event.config};
    totals.event_name = header.event_name(number);
    attribution.add_sites(counts, replay.step_counter(),
                          [&](const Mapping& mapping) { return header.build_id_of(mapping); });
  }
}

}  // namespace

bool has_steps(std::string_view start, const elf::Binaries* binaries) {
  return binaries != nullptr && !binaries->profiled().empty() &&
         (is_recording(start) || is_count_lists(start) || is_script_text(start));
}

Recorded read_steps(io::InputStream& stream, const elf::Binaries& binaries, const Reading& reading,
                    Warnings& warnings) {
  Attribution attribution(binaries);
  if (const std::string_view start = stream.peek(io::InputStream::block_size);
      is_recording(start)) {
    read_perf_data(stream, reading, attribution, warnings);
  } else if (is_count_lists(start)) {
    read_count_lists(stream, reading.address_base, attribution);
  } else {
    read_script_text(stream, attribution, warnings);
  }
  return std::move(attribution).finish(warnings);
}

}  // namespace profmill::perf
