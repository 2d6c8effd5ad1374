#include "sample/generation/generate.h"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "names/demangle.h"
#include "sample/generation/function_builder.h"
#include "sample/generation/functions.h"
#include "sample/model/function_set.h"
#include "sample/model/rewrite.h"
#include "text/table.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

/// Adds the functions of one binary to a profile.
class BinaryConverter {
 public:
  BinaryConverter(const elf::Program& program, const GenerationContext& context, bool has_branches)
      : program_(program),
        context_(context),
        has_branches_(has_branches),
        sources_(program),
        probes_(elf::read_probes(program)),
        bodies_(program, sources_, probes_.has_value()) {}

  Properties properties() const {
    return {.probes = probes_.has_value(),
            .flow_sensitive = program_.has_flow_sensitive_discriminators()};
  }

  /// Returns how many ranges it could attribute.
  uint64_t convert(std::span<const perf::BinarySteps* const> lists, Profile& profile,
                   RecordingFigures& figures) {
    std::vector<SourceSteps> steps;
    uint32_t first_input = UINT32_MAX;
    for (const perf::BinarySteps* list : lists) {
      steps.push_back({source_named(list->source), list->steps});
      first_input = std::min(first_input, list->first_input);
    }
    const Execution execution(program_, bodies_, steps, has_branches_);
    require_fit(execution.tally());
    const CountedCode code{program_, bodies_, execution, *profile.names,
                           context_.target.format == Format::gcov};
    Generated generated =
        probes_ ? functions_from_probes(code, *probes_) : functions_from_lines(code, sources_);
    lacks_start_lines_ |= generated.lacks_start_lines;

    uint64_t attributed = 0;
    for (size_t body = 0; body < generated.functions.size(); ++body) {
      const Execution::BodyCounts& counts = execution.of_body(body);
      if (!generated.functions[body].empty())
        attributed = saturating_add(attributed, counts.ranges);
      if (counts.ranges > 0) note_folding(bodies_.all()[body]);
      for (Function& function : generated.functions[body]) {
        if (is_ambiguous(profile.names->text(function.name()))) continue;
        function.account.contributions = counts.account.contributions;
        function.account.first_input = first_input;
        function.account.settle(measure_of(function));
        profile.functions.push_back(std::move(function));
      }
    }
    const Execution::Tally& tally = execution.tally();
    figures.attributed = saturating_add(figures.attributed, attributed);
    figures.invalid = saturating_add(figures.invalid, tally.invalid);
    figures.without_debug_info =
        saturating_add(figures.without_debug_info,
                       tally.all - std::min(tally.all, saturating_add(attributed, tally.invalid)));
    return attributed;
  }

  void add_symbols(Profile& profile) const {
    for (const CodeBody& body : bodies_.all())
      profile.symbols.push_back(profile.names->intern(body.name));
  }

  /// Why its samples have given no function.
  std::string reason_for_nothing() const {
    if (!sources_.missing_files().empty()) return missing_files();
    if (sources_.unit_count() > 0)
      return fmt::format("the sampled code of {} has no debug information; build it with -g",
                         program_.path());
    return fmt::format(
        "{} has no debug information; build it with -g, or give its debug file with "
        "--debug-file-directory",
        program_.path());
  }

  void warn(Warnings& warnings) const {
    if (!sources_.missing_files().empty())
      warnings.push_back({Warning::Kind::missing_debug_info, {}, missing_files()});
    if (lacks_start_lines_)
      warnings.push_back({Warning::Kind::line_tables_only, {}, program_.path()});
    if (folded_ > 0) warnings.push_back({Warning::Kind::folded_code, {folded_}, program_.path()});
  }

 private:
  std::optional<uint32_t> source_named(const std::string& name) const {
    const std::vector<SourceRecord>& sources = context_.ledger.sources;
    const auto found = std::ranges::find(sources, name, &SourceRecord::name);
    if (found == sources.end()) return std::nullopt;
    return static_cast<uint32_t>(found - sources.begin());
  }

  /// Without build ids, only the code can show that a binary is of another build. With the right
  /// one nearly all ranges fit, and with a wrong one about a third.
  void require_fit(const Execution::Tally& tally) const {
    constexpr uint64_t enough_to_tell = 8;
    if (tally.misfits < enough_to_tell || tally.misfits <= tally.all / 3) return;
    fail("{} is not the build that was recorded: {} of its samples do not fit its instructions",
         program_.path(), percent(fraction(tally.misfits, tally.all)));
  }

  std::string missing_files() const {
    const std::span missing = sources_.missing_files();
    if (const std::string packed = program_.path() + ".dwp"; io::exists(packed)) {
      return fmt::format(
          "{}: .dwp files are not supported; keep the .dwo files, such as {}, beside the binary",
          packed, printable(missing.front()));
    }
    return fmt::format(
        "{} lacks {}, such as {}; put them where they were built, or beside the binary",
        program_.path(), count_of(missing.size(), ".dwo file"), printable(missing.front()));
  }

  /// A constructor's two symbols read alike, and so do a library's aliases such as `__malloc`.
  void note_folding(const CodeBody& body) {
    const std::span symbols = program_.functions_at(bodies_.parts()[body.parts.front()].begin);
    if (symbols.size() < 2) return;
    const std::string first =
        demangle(symbols.front().name.substr(0, symbols.front().name.find('.', 1)));
    if (std::ranges::any_of(symbols, [&](const elf::Symbol& symbol) {
          const std::string other = demangle(symbol.name.substr(0, symbol.name.find('.', 1)));
          return !other.ends_with(first) && !first.ends_with(other);
        }))
      ++folded_;
  }

  const elf::Program& program_;
  const GenerationContext& context_;
  bool has_branches_;
  elf::SourceMap sources_;
  std::optional<elf::Probes> probes_;
  Bodies bodies_;
  bool lacks_start_lines_ = false;
  uint64_t folded_ = 0;
};

using StepsByBinary = std::map<uint32_t, std::vector<const perf::BinarySteps*>>;

std::string no_samples(const std::string& what, const perf::RecordingTotals& totals) {
  if (totals.files.empty())
    return fmt::format("the recordings have no sample in {}, nor in any other file", what);
  return fmt::format("the recordings have no sample in {}; their samples are in {}", what,
                     printable(fmt::format("{}", fmt::join(totals.files, ", "))));
}

void join_properties(Profile& profile, const Properties& theirs, const std::string& path) {
  Properties& ours = profile.properties;
  if (!profile.functions.empty() && addressing(ours) != addressing(theirs)) {
    fail("{} gives {}, but the other inputs have {}; such profiles cannot be merged", path,
         addressing(theirs), addressing(ours));
  }
  ours.probes = theirs.probes;
  ours.contexts = false;
  ours.flow_sensitive |= theirs.flow_sensitive;
  ours.also_named = ours.hashed;
}

/// With `--share`, each source keeps functions of its own until they have been scaled.
void add_up(Profile& profile, bool sources_apart) {
  if (!sources_apart) return join_repeats(profile);
  std::map<uint32_t, std::vector<Function>> by_source;
  for (Function& function : std::exchange(profile.functions, {}))
    by_source[function.account.first_source()].push_back(std::move(function));
  for (auto& [source, functions] : by_source) {
    Profile of_source{.names = profile.names, .functions = std::move(functions)};
    add_up_repeats(of_source, MergeRule::inputs);
    std::ranges::move(of_source.functions, std::back_inserter(profile.functions));
  }
  sort_hottest_first(profile);
}

/// Returns why the binary has given nothing, or else an empty text.
std::string add_binary(const elf::Program& program, std::span<const perf::BinarySteps* const> lists,
                       const GenerationContext& context, Profile& profile,
                       RecordingFigures& figures) {
  const Job& job = context.job;
  BinaryConverter converter(program, context, figures.has_branches);
  Profile own{.names = profile.names, .properties = converter.properties()};
  const size_t at_once = job.merging.shares.empty() ? lists.size() : 1;
  uint64_t attributed = 0;
  for (size_t i = 0; i < lists.size(); i += at_once)
    attributed |= converter.convert(lists.subspan(i, at_once), own, figures);
  if (attributed == 0) return converter.reason_for_nothing();

  converter.warn(context.ledger.warnings);
  if (own.properties.flow_sensitive && job.reading.discriminator_bits < 32)
    mask_discriminators(own, job.reading.discriminator_bits);
  join_properties(profile, own.properties, program.path());
  std::ranges::move(own.functions, std::back_inserter(profile.functions));
  if (job.reading.lists_symbols) converter.add_symbols(profile);
  return "";
}

}  // namespace

void generate_functions(Profile& profile, const GenerationContext& context) {
  if (!profile.recorded) return;
  const perf::Recorded recorded = *std::move(profile.recorded);
  profile.recorded.reset();
  const perf::RecordingTotals& totals = recorded.totals;
  StepsByBinary by_binary;
  for (const perf::BinarySteps& steps : recorded.binaries)
    by_binary[steps.binary].push_back(&steps);
  const std::span profiled = context.binaries.profiled();
  if (by_binary.empty()) {
    const std::optional<uint32_t> only = profiled.size() == 1 ? 0 : context.binary;
    fail("{}", no_samples(only ? profiled[*only]->path() : "any of the binaries", totals));
  }

  RecordingFigures& figures = context.ledger.recordings.emplace(
      RecordingFigures{totals.has_branches.value_or(true), totals.samples, totals.lost_samples});
  std::vector<std::string> complaints;
  for (const auto& [binary, lists] : by_binary) {
    std::string complaint = add_binary(context.binaries.program_of(*profiled[binary]), lists,
                                       context, profile, figures);
    if (!complaint.empty()) complaints.push_back(std::move(complaint));
  }
  if (complaints.size() == by_binary.size()) fail("{}", complaints.front());
  figures.in_other_files = totals.ranges - std::min(totals.ranges, figures.in_binaries());
  for (const std::string& complaint : complaints)
    context.ledger.warnings.push_back({Warning::Kind::missing_debug_info, {}, complaint});
  for (uint32_t i = 0; i < profiled.size() && !context.binary; ++i) {
    if (!by_binary.contains(i) && !profiled[i]->is_in_folder())
      context.ledger.warnings.push_back(
          {Warning::Kind::matched_nothing, {}, no_samples(profiled[i]->path(), totals)});
  }
  add_up(profile, !context.job.merging.shares.empty());
}

Profile part_for_binary(const Profile& profile, uint32_t binary) {
  Profile part{.names = std::make_shared<NameTable>(), .properties = profile.properties};
  if (!profile.recorded) return part;
  std::ranges::copy_if(
      profile.recorded->binaries,
      std::back_inserter(part.recorded.emplace(perf::Recorded{profile.recorded->totals}).binaries),
      [&](const perf::BinarySteps& steps) { return steps.binary == binary; });
  return part;
}

}  // namespace profmill::sample
