#include "profmill/ledger.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ledger/figures.h"
#include "util/counts.h"

namespace profmill {

Change Change::of(WideCount exact_before, WideCount exact_after) {
  return {saturate(exact_before), saturate(exact_after), exact_before - saturate(exact_before),
          exact_after - saturate(exact_after)};
}

double Change::retained() const {
  return share_of(exact_after(), exact_before());
}

double SourceRecord::retained() const {
  if (inputs.after >= inputs.before) return samples.retained();
  return samples.before == 0 ? 0 : samples.retained() * inputs.retained();
}

std::string_view name_of(InputRecord::Status status) {
  return std::array{"skipped", "ok", "invalid"}.at(static_cast<size_t>(status));
}

std::string_view name_of(Ledger::Status status) {
  return std::array{"done", "failed", "refused"}.at(static_cast<size_t>(status));
}

uint64_t Ledger::count(InputRecord::Status of_status) const {
  return static_cast<uint64_t>(std::ranges::count(inputs, of_status, &InputRecord::status));
}

double Ledger::retained() const {
  return status == Status::failed ? no_figure : samples.retained();
}

double Ledger::retained_by(const SourceRecord& source) const {
  return status == Status::failed ? no_figure : source.retained();
}

std::vector<double> Ledger::shares() const {
  std::vector<Uint128> given;
  const bool had_conflicts = !steps.empty() && steps.front().name == conflicts_step;
  for (const SourceRecord& source : had_conflicts ? steps.front().sources : sources)
    given.push_back(had_conflicts ? source.samples.exact_after() : source.samples.exact_before());
  given.resize(sources.size());
  const Uint128 all = std::accumulate(given.begin(), given.end(), Uint128{0});
  std::vector<double> shares(given.size());
  std::ranges::transform(given, shares.begin(), [&](Uint128 part) { return share_of(part, all); });
  return shares;
}

Fairness Ledger::fairness() const {
  Fairness result;
  double count = 0;
  double sum = 0;
  double sum_of_squares = 0;
  for (const SourceRecord& source : sources) {
    const double share = retained_by(source);
    if (std::isnan(share)) continue;
    result.worst_retained = std::fmin(result.worst_retained, share);
    ++count;
    sum += share;
    sum_of_squares += share * share;
  }
  if (sum > 0) result.jain_index = sum * sum / (count * sum_of_squares);
  return result;
}

Warnings Outcome::warning_totals() const {
  Warnings all = ledger.warnings;
  if (!outputs) return add_up(all);
  for (const Ledger& output : *outputs) {
    for (const Warning& warning : output.warnings) {
      Warning& copy = all.emplace_back(warning);
      if (copy.file.empty()) copy.file = output.output;
    }
  }
  return add_up(all);
}

uint64_t RecordingFigures::in_binaries() const {
  return saturate(Uint128{attributed} + invalid + without_debug_info);
}

double RecordingFigures::share(uint64_t ranges) const {
  return share_of(ranges, Uint128{in_binaries()} + in_other_files);
}

double RecordingFigures::lost_share() const {
  return share_of(lost_samples, Uint128{lost_samples} + samples);
}

}  // namespace profmill
