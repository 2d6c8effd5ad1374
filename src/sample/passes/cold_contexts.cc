#include <algorithm>
#include <utility>

#include "sample/model/function_set.h"
#include "sample/model/summary.h"
#include "sample/passes/passes.h"

namespace profmill::sample {

void handle_cold_contexts(Profile& profile, const ColdContexts& options) {
  const uint64_t threshold =
      options.threshold ? *options.threshold : summarize(profile).cold_threshold();
  FunctionSet kept(*profile.names, MergeRule::inputs);
  FunctionSet shortened(*profile.names, MergeRule::inputs);
  for (Function& function : profile.functions) {
    if (function.samples() >= threshold) {
      kept.add(std::move(function));
    } else if (options.merge) {
      std::vector<Frame>& callers = function.callers;
      callers.erase(callers.begin(), callers.end() - static_cast<std::ptrdiff_t>(std::min(
                                                         callers.size(), options.frames - 1)));
      // They describe decisions that were made for the whole context.
      if (profile.properties.contexts) remove_attributes(function);
      shortened.add(std::move(function));
    }
  }
  for (Function& sum : shortened.functions()) {
    if (!options.trim || sum.samples() >= threshold || kept.find(sum) != nullptr)
      kept.add(std::move(sum));
  }
  profile.functions = std::move(kept).take();
}

}  // namespace profmill::sample
