#include "job/survey.h"

#include <algorithm>
#include <map>

#include "job/context.h"
#include "job/merge.h"
#include "job/state/fingerprint.h"
#include "ledger/peers.h"
#include "names/overlap.h"
#include "text/table.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

class Survey : public Collector {
 public:
  Survey(const JobContext& context, OutputTask& task)
      : context_(context), task_(task), functions_(task.inputs.size()) {}

  void load(size_t input, io::Decoded& decoded, Warnings& warnings) override {
    const AnyAccumulator::Loaded counts = parser_.load(decoded, {}, warnings);
    task_.notes[input].size = AnyAccumulator::size_of(counts);
    if (context_.job.merging.screen) functions_[input] = AnyAccumulator::functions_in(counts);
  }

  bool admit(size_t input, const std::string& /*path*/) override {
    Peers& peers = peers_[task_.inputs[input]->source];
    peers.inputs.push_back(input);
    peers.overlap.add(std::exchange(functions_[input], {}));
    return false;
  }

  void finish() {
    const Merging& merging = context_.job.merging;
    for (auto& [source, peers] : peers_) {
      if (merging.screen) screen(peers, *merging.screen);
      if (merging.normalize) normalize(peers.inputs);
    }
  }

 private:
  /// The valid inputs of one source.
  struct Peers {
    std::vector<size_t> inputs;
    NameOverlap overlap;
  };

  void screen(const Peers& peers, Percent least) {
    const size_t count = peers.inputs.size();
    if (count < fewest_peers) return;
    const auto is_foreign = [&](const NameOverlap::Known& known) {
      return compare_share(known.to_others, known.names, least) < 0;
    };
    // Allowing for renamed names takes long, and can only add to what is known.
    if (std::ranges::none_of(peers.overlap.as_spelt(), is_foreign)) return;
    for (size_t i = 0; const NameOverlap::Known& known :
                       peers.overlap.however_spelt(*names_, context_.remapping)) {
      InputNotes& notes = task_.notes[peers.inputs[i++]];
      if (!is_foreign(known)) continue;
      notes.error = fmt::format(
          "it does not belong: {} of its {} ({}) are in the other {} of its output and source, "
          "less than --screen={:g}%",
          with_commas(known.to_others), count_of(known.names, "function"),
          percent(fraction(known.to_others, known.names)), count_of(count - 1, "input"),
          100 * least.fraction());
    }
  }

  /// The mean leaves the source's share of the samples as it was.
  void normalize(std::vector<size_t> inputs) {
    const auto samples_of = [&](size_t input) {
      return task_.notes[input].size.value_or(InputSize()).samples;
    };
    std::erase_if(inputs, [&](size_t input) {
      return !task_.notes[input].error.empty() || samples_of(input) == 0;
    });
    Uint128 all = 0;
    for (const size_t input : inputs) all += samples_of(input);
    for (const size_t input : inputs)
      task_.notes[input].normal_total = saturate(all / inputs.size());
  }

  const JobContext& context_;
  OutputTask& task_;
  std::shared_ptr<NameTable> names_ = std::make_shared<NameTable>();
  AnyAccumulator parser_{[&] {
    AccumulatorSetup setup = context_.setup_with(names_);
    setup.has_one_input = true;
    return setup;
  }()};
  /// Of the inputs in flight.
  std::vector<std::vector<NameId>> functions_;
  std::map<std::string_view, Peers> peers_;
};

void take_notes(InputNotes notes, OutputTask& task, size_t input) {
  task.is_read_already[input] = notes.error.empty() ? 0 : 1;
  task.notes[input] = std::move(notes);
}

OutputTask whole_merge(const Plan& plan) {
  return {plan, plan.outputs.front(), plan.outputs.front().inputs};
}

}  // namespace

/// A survey that bad inputs stop leaves no notes. The merge then meets those inputs too, and says
/// so.
void survey(const JobContext& context, std::span<OutputTask> tasks) {
  if (!needs_survey(context.job)) return;
  for (const PlannedInput& input : context.plan.inputs) {
    if (input.is_chosen() && input.file.is_pipe)
      fail("{}: --screen and --normalize read each input twice, so none can be a pipe",
           io::shown_input(input.file.path));
  }
  std::vector<OutputTask> trials(tasks.begin(), tasks.end());
  collect_inputs(
      context, trials, [&](OutputTask& trial) { return std::make_unique<Survey>(context, trial); },
      [&](Collector& collector, OutputTask& trial) {
        const StageClock::Timer timer(context.clock, "survey");
        OutputTask& task = tasks[static_cast<size_t>(&trial - trials.data())];
        static_cast<Survey&>(collector).finish();
        for (size_t input = 0; input < task.inputs.size(); ++input)
          take_notes(std::move(trial.notes[input]), task, input);
      });
}

std::string survey_for_shard(const JobContext& context, OutputTask& task) {
  if (!needs_survey(context.job)) return "";
  OutputTask whole = whole_merge(context.plan);
  survey(context, {&whole, 1});
  for (size_t input = 0; input < task.inputs.size(); ++input) {
    const auto place = std::ranges::lower_bound(whole.inputs, task.inputs[input]);
    take_notes(whole.notes[static_cast<size_t>(place - whole.inputs.begin())], task, input);
  }
  return Fingerprints(context).fingerprint(whole, digests_as_read(whole, context.reader), "");
}

std::string digest_of_peers(const JobContext& context) {
  if (!needs_survey(context.job)) return "";
  const OutputTask whole = whole_merge(context.plan);
  return Fingerprints(context).fingerprint(whole, digest_inputs(whole, context.reader), "");
}

}  // namespace profmill
