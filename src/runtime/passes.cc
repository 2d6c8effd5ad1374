#include "runtime/passes.h"

#include <algorithm>

#include "profile/size_search.h"
#include "sample/passes/call_targets.h"
#include "sample/passes/cold_contexts.h"
#include "sample/passes/filter.h"
#include "sample/passes/layout.h"
#include "sample/passes/redact_icf.h"
#include "sample/passes/remap.h"
#include "sample/rewrite.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {
namespace {

void limit_size(sample::Profile& profile, uint64_t limit, const Destination& to) {
  std::vector<sample::Function> functions = std::exchange(profile.functions, {});
  std::vector<uint64_t> estimates(functions.size());
  std::ranges::transform(functions, estimates.begin(),
                         [](const auto& function) { return function.tree.size(); });
  const auto size_of = [&](size_t count) {
    sample::Profile trial = profile;
    trial.functions.resize(count);
    for_each_index(count, 32, [&](size_t i) { trial.functions[i] = functions[i]; });
    return output_size(std::move(trial), to);
  };
  const size_t count = most_that_fit(estimates, limit, size_of);
  if (const size_t least = std::min<size_t>(1, functions.size());
      count == 0 && size_of(least) > limit) {
    fail("no function fits in --output-size-limit {}: the smallest output has {}", limit,
         count_of(size_of(least), "byte"));
  }
  functions.resize(count);
  profile.functions = std::move(functions);
}

}  // namespace

void settle_names(sample::Profile& profile, const JobContext& context,
                  std::vector<std::string>& warnings) {
  if (!context.remapping.empty()) {
    sample::remap(profile, context.remapping);
    if (profile.properties.hashed)
      warnings.emplace_back("--remapping-file leaves MD5 hashes as they are");
  }
  if (profile.properties.also_named) {
    sample::hash_names(profile);
    warnings.emplace_back(
        "some inputs have only MD5 hashes for names, so all names are now hashed");
  }
  for (const io::ListLine& symbol : context.extra_symbols)
    profile.symbols.push_back(profile.names->intern(symbol.text));
}

void run_passes(sample::Profile& profile, const JobContext& context, const Destination& to,
                Bookkeeper& books) {
  const Passes& passes = context.job.passes;
  if (passes.cold_contexts.trim || passes.cold_contexts.merge) {
    books.step("cold-contexts", [&] { handle_cold_contexts(profile, passes.cold_contexts); });
  }
  if (passes.layout == Layout::nest)
    books.step("nest", [&] { nest(profile, passes.copy_to_base); });
  if (passes.layout == Layout::flat) books.step("flatten", [&] { flatten(profile); });
  if (!context.filter.empty()) {
    books.step("filter", [&] {
      filter_functions(profile, context.filter);
      if (passes.drop_everywhere) remove_traces(profile, context.filter);
    });
  }
  if (passes.icf_group_size)
    books.step("redact-icf", [&] { redact_icf(profile, *passes.icf_group_size); });
  if (passes.remove_call_targets)
    books.step("remove-indirect-calls", [&] { remove_call_targets(profile); });
  if (passes.max_call_targets) {
    books.step("max-call-targets", [&] { limit_call_targets(profile, *passes.max_call_targets); });
  }
  if (passes.keep) {
    books.step("keep",
               [&] { profile.functions.resize(std::min(*passes.keep, profile.functions.size())); });
  }
  if (passes.output_size_limit) {
    books.step("output-size-limit", [&] { limit_size(profile, *passes.output_size_limit, to); });
  }
}

}  // namespace profmill
