#include "runtime/totals.h"

#include <map>
#include <string>

#include "util/counts.h"

namespace profmill {
namespace {

void add(Change& sum, const Change& change) {
  sum = {saturating_add(sum.before, change.before), saturating_add(sum.after, change.after)};
}

/// Finds items by name, adding those that are new.
template <class Item>
class ByName {
 public:
  explicit ByName(std::vector<Item>& items) : items_(items) {}

  Item& operator[](const std::string& name) {
    const auto [place, is_new] = index_.emplace(name, items_.size());
    if (is_new) items_.push_back({.name = name});
    return items_[place->second];
  }

 private:
  std::vector<Item>& items_;
  std::map<std::string, size_t> index_;
};

}  // namespace

void add_up(const std::vector<Ledger>& outputs, Ledger& totals) {
  ByName steps(totals.steps);
  ByName sources(totals.sources);
  for (const Ledger& output : outputs) {
    add(totals.functions, output.functions);
    add(totals.samples, output.samples);
    add(totals.shared_functions, output.shared_functions);
    for (const Step& step : output.steps) {
      Step& sum = steps[step.name];
      add(sum.functions, step.functions);
      add(sum.samples, step.samples);
    }
    for (const SourceRecord& source : output.sources) {
      SourceRecord& sum = sources[source.name];
      add(sum.functions, source.functions);
      add(sum.exclusive_functions, source.exclusive_functions);
      add(sum.samples, source.samples);
    }
    totals.conflicts.records += output.conflicts.records;
    totals.conflicts.samples = saturating_add(totals.conflicts.samples, output.conflicts.samples);
    totals.saturated_functions += output.saturated_functions;
  }
}

}  // namespace profmill
