#include "job/gates.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "io/file.h"
#include "util/counts.h"
#include "util/dates.h"
#include "util/strings.h"

namespace profmill {

void excuse_empty_inputs(Ledger& ledger, const Failures& failures) {
  const bool is_among_raw = std::ranges::any_of(ledger.inputs, [](const InputRecord& input) {
    return input.status == InputRecord::Status::ok && input.size && input.size->is_raw;
  });
  if (!is_among_raw || failures.mode == FailureMode::any) return;
  for (InputRecord& input : ledger.inputs) input.is_excused = input.is_empty;
}

std::string failure_of(const InputRecord& input) {
  return fmt::format("{}: {}", io::shown_input(input.path), input.error);
}

std::optional<std::string> check_inputs(const Ledger& ledger, const Failures& failures) {
  const uint64_t valid = ledger.count(InputRecord::Status::ok);
  const uint64_t invalid = ledger.count(InputRecord::Status::invalid);
  if (valid == 0)
    return invalid == 0 ? "no input is left after choosing among the files" : "no input is valid";
  std::string finding =
      fmt::format("{} of {} {} invalid", with_commas(invalid), count_of(valid + invalid, "input"),
                  invalid == 1 ? "is" : "are");
  const auto excused = std::ranges::count_if(ledger.inputs, &InputRecord::is_excused);
  if (std::cmp_greater(invalid, excused) && !failures.skips_invalid()) return finding;
  if ((failures.max_invalid && invalid > *failures.max_invalid) ||
      (failures.max_invalid_share &&
       compare_share(invalid, valid + invalid, *failures.max_invalid_share) > 0)) {
    return finding + ", more than --max-invalid allows";
  }
  return std::nullopt;
}

std::optional<std::string> check_figures(const Ledger& ledger, const Gates& gates) {
  if (const std::optional<RecordingFigures>& recorded = ledger.recordings;
      recorded && gates.min_attributed &&
      compare_share(recorded->attributed, recorded->in_binaries(), *gates.min_attributed) < 0) {
    return fmt::format(
        "{:.3f}% of the binary's samples are valid and have debug information, less than "
        "--min-attributed {:g}%",
        100 * fraction(recorded->attributed, recorded->in_binaries()),
        100 * gates.min_attributed->fraction());
  }
  if (ledger.functions.after < gates.min_functions) {
    return fmt::format("the result has {}, fewer than --min-functions {}",
                       count_of(ledger.functions.after, ledger.unit()), gates.min_functions);
  }
  if (ledger.functions.after == 0 && !gates.allow_empty)
    return "the result is empty; --allow-empty accepts that";
  return check_retention(ledger, gates);
}

std::optional<std::string> check_retention(const Ledger& ledger, const Gates& gates) {
  if (!gates.min_retained || gates.min_retained->billionths == 0) return std::nullopt;
  const std::string limit =
      fmt::format("--min-retained {:g}%", 100 * gates.min_retained->fraction());
  for (const SourceRecord& source : ledger.sources) {
    const auto [chosen, used] = std::pair(source.inputs.before, source.inputs.after);
    if (source.samples.before == 0 && used == chosen) {
      if (gates.allow_empty || used == 0) continue;
      return fmt::format(
          "the source {} has no samples, so it cannot meet {}; --allow-empty accepts that",
          quote(source.name), limit);
    }
    if (source.samples.before > 0 &&
        compare_share(source.samples.exact_after() * used, source.samples.exact_before() * chosen,
                      *gates.min_retained) >= 0)
      continue;
    return fmt::format("the source {} keeps {:.3f}% of its samples, less than {}{}",
                       quote(source.name), 100 * source.retained(), limit,
                       used == chosen
                           ? ""
                           : fmt::format("; {} of its {} could not be used",
                                         with_commas(chosen - used), count_of(chosen, "input")));
  }
  return std::nullopt;
}

std::optional<std::string> check_similarity(Ledger& ledger, const Gates& gates,
                                            const GatedFiles& files) {
  if (!ledger.baseline_similarity || !gates.min_overlap) return std::nullopt;
  // To three decimals, as it is printed, so that a figure from `diff` passes as a limit.
  if (*ledger.baseline_similarity + 0.000005 >= gates.min_overlap->fraction()) return std::nullopt;
  std::string finding =
      fmt::format("the similarity to {} is {:.3f}%, less than --min-overlap {:g}%", files.baseline,
                  100 * *ledger.baseline_similarity, 100 * gates.min_overlap->fraction());

  const uint64_t age = days_since(time_of_file(files.baseline_on_disk).value_or(current_time()));
  const uint64_t lifetime = gates.baseline_expires.value_or(max_count);
  if (gates.accept || age >= lifetime) {
    ledger.warnings.push_back(
        {.kind = Warning::Kind::baseline_waived,
         .subject = gates.accept ? "--accept is given" : "the baseline has expired",
         .example = std::move(finding)});
    return std::nullopt;
  }
  if (const std::optional<Moment> written = time_of_file(files.output_on_disk))
    finding += fmt::format("; the output stays as it is, and is now {} old",
                           count_of(days_since(*written), "day"));
  finding += ". If the change is real, run once with --accept, or ";
  return finding + (gates.baseline_expires ? fmt::format("wait {} for --baseline-expires",
                                                         count_of(lifetime - age, "day"))
                                           : "set --baseline-expires DAYS");
}

}  // namespace profmill
