#include "runtime/conceal.h"

#include "instr/names.h"
#include "instr/record_merger.h"
#include "sample/function_set.h"
#include "sample/names.h"
#include "sample/passes/fit_to_gcov.h"
#include "sample/write.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// Where all names are hashes, any of them may be a redacted one.
void require_judgeable(const sample::Profile& profile, const Redaction& redaction) {
  if (profile.properties.hashed && !profile.functions.empty() && !redaction.can_judge_hashes())
    fail("an input has only hashed names, and {}", redaction.hash_obstacle());
}

/// Only a few targets are hashes, and those are dropped before writing.
void require_judgeable(const instr::Profile& /*profile*/, const Redaction& /*redaction*/) {}

/// Functions stay apart, since for `--share` each source still has its own.
template <class Profile>
StandIns substitute_stand_ins(Profile& profile, const JobContext& context,
                              const StandIns::Options& options) {
  if (!context.redaction.is_active()) return {};
  const StageClock::Timer timer(context.clock, "conceal");
  require_judgeable(profile, context.redaction);
  StandIns stand_ins(context.redaction, list_names(profile), *profile.names, options);
  if (!stand_ins.empty()) replace_all_names(profile, std::cref(stand_ins));
  return stand_ins;
}

/// A name and its hash get the same stand-in, so their functions are added up.
template <class Profile>
StandIns conceal_names(Profile& profile, const JobContext& context,
                       const StandIns::Options& options) {
  StandIns stand_ins = substitute_stand_ins(profile, context, options);
  if (!stand_ins.empty()) join_sources(profile);
  return stand_ins;
}

}  // namespace

StandIns conceal(sample::Profile& profile, const JobContext& context, const Destination& to) {
  StandIns::Options options{.may_be_renamed = context.job.merging.match_renamed};
  if (to.format == Format::gcov) {
    options.spelling_in_output = [version =
                                      gcov_version(profile, to.encoding)](std::string_view name) {
      return sample::gcc_name(name, version);
    };
  }
  return conceal_names(profile, context, options);
}

StandIns conceal(instr::Profile& profile, const JobContext& context, const Destination& /*to*/) {
  return conceal_names(profile, context, {.may_be_renamed = context.job.merging.match_renamed});
}

StandIns conceal_inputs(Sum& sum, const JobContext& context) {
  if (!context.redaction.is_active()) return {};
  const bool may_be_renamed = context.job.merging.match_renamed;
  return std::visit(
      [&](auto& profile) {
        StandIns stand_ins =
            substitute_stand_ins(profile, context, {.may_be_renamed = may_be_renamed});
        sort_hottest_first(profile);
        // A conflict may have kept one of these names out of the sum.
        NameTable& names = *profile.names;
        for_each_item(sum.latest_names, [&](NameId& name) {
          if (names.is_hash(name)) return;
          if (const auto [is_redacted, rules] = context.redaction.judge(name, names); is_redacted)
            name = names.intern(stand_in_for(names.text(name), rules, may_be_renamed));
        });
        return stand_ins;
      },
      sum.profile);
}

}  // namespace profmill
