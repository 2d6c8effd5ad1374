#include "sample/passes/call_targets.h"

#include "sample/rewrite.h"

namespace profmill::sample {

void remove_call_targets(Profile& profile) {
  rewrite_entries(profile, [](const Entry& entry) { return entry.kind != Kind::target; });
}

}  // namespace profmill::sample
