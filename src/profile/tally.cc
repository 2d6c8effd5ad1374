#include "profile/tally.h"

#include "util/counts.h"

namespace profmill {

void Tally::add(uint64_t function_samples, const Account& account) {
  ++functions;
  samples = saturating_add(samples, function_samples);
  const bool shared = account.contributions.size() > 1;
  if (shared) ++shared_functions;
  for (const Contribution& given : account.contributions) {
    Source& source = sources[given.source];
    ++source.functions;
    if (!shared) ++source.exclusive_functions;
    source.samples = saturating_add(source.samples, given.samples);
  }
}

void Tally::enter(Ledger& ledger, uint64_t Change::* side) const {
  ledger.functions.*side = functions;
  ledger.samples.*side = samples;
  ledger.shared_functions.*side = shared_functions;
  for (size_t i = 0; i < sources.size(); ++i) {
    ledger.sources[i].functions.*side = sources[i].functions;
    ledger.sources[i].exclusive_functions.*side = sources[i].exclusive_functions;
    ledger.sources[i].samples.*side = sources[i].samples;
  }
}

}  // namespace profmill
