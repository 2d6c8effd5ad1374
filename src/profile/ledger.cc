#include "profmill/ledger.h"

#include <algorithm>

namespace profmill {

std::string_view name_of(InputRecord::Status status) {
  switch (status) {
    case InputRecord::Status::skipped:
      return "skipped";
    case InputRecord::Status::ok:
      return "ok";
    case InputRecord::Status::invalid:
      return "invalid";
  }
  return "";
}

std::string_view name_of(Ledger::Status status) {
  switch (status) {
    case Ledger::Status::done:
      return "done";
    case Ledger::Status::failed:
      return "failed";
    case Ledger::Status::refused:
      return "refused";
  }
  return "";
}

uint64_t Ledger::count(InputRecord::Status of_status) const {
  return static_cast<uint64_t>(std::ranges::count(inputs, of_status, &InputRecord::status));
}

std::vector<double> Ledger::shares() const {
  double all = 0;
  for (const SourceRecord& source : sources) all += static_cast<double>(source.samples.before);
  std::vector<double> shares;
  shares.reserve(sources.size());
  for (const SourceRecord& source : sources) {
    shares.push_back(all == 0 ? 0 : static_cast<double>(source.samples.before) / all);
  }
  return shares;
}

Fairness Ledger::fairness() const {
  Fairness result;
  double sum = 0;
  double sum_of_squares = 0;
  for (const SourceRecord& source : sources) {
    const double retained = source.samples.retained();
    result.worst_retained = std::min(result.worst_retained, retained);
    sum += retained;
    sum_of_squares += retained * retained;
  }
  if (sum > 0)
    result.jain_index = sum * sum / (static_cast<double>(sources.size()) * sum_of_squares);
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

}  // namespace profmill
