#include "cli/options.h"

#include "cli/values.h"

namespace profmill::cli {
namespace {

using Apply = decltype(Option::apply);
using Value = std::string_view;

constexpr uint64_t most_threads = 4096;

Option flag(std::vector<const char*> names, std::string_view help, Apply apply) {
  return {.names = std::move(names), .help = help, .apply = apply, .implied_value = "true"};
}

Option single(std::vector<const char*> names, std::string_view value, std::string_view help,
              Apply apply) {
  return {.names = std::move(names), .value = value, .help = help, .apply = apply};
}

Option repeatable(std::vector<const char*> names, std::string_view value, std::string_view help,
                  Apply apply) {
  return {
      .names = std::move(names), .value = value, .help = help, .apply = apply, .repeatable = true};
}

template <Format format>
void set_format(Settings& s, Value v) {
  if (!parse_bool(v)) return;
  std::optional<Format>& chosen = s.job.encoding.format;
  if (chosen && chosen != format)
    fail<UsageError>("--{} is given too; choose one format", name_of(*chosen));
  chosen = format;
}

std::vector<Option> input_options() {
  return {
      repeatable(
          {"weighted-input"}, "W,PATH", "An input whose counts are multiplied by W",
          [](Settings& s, Value v) { s.weighted_inputs.push_back(parse_weighted_input(v)); }),
      repeatable({"input-files", "f"}, "LIST", "A file with one PATH or W,PATH per line",
                 [](Settings& s, Value v) { s.input_lists.push_back(parse_path(v)); }),
      repeatable({"source"}, "NAME=[W,]PATH", "An input with a label, for the fairness figures",
                 [](Settings& s, Value v) { s.source_inputs.push_back(parse_source(v)); }),
      flag({"sample"}, "Assert that the inputs are sample profiles",
           [](Settings&, Value v) { parse_bool(v); }),
  };
}

std::vector<Option> pass_options() {
  return {
      repeatable({"function"}, "REGEX", "Keep only the functions that match",
                 [](Settings& s, Value v) { s.job.passes.keep_patterns.emplace_back(v); }),
      repeatable({"no-function"}, "REGEX", "Drop the functions that match; wins over --function",
                 [](Settings& s, Value v) { s.job.passes.drop_patterns.emplace_back(v); }),
      {.names = {"redact-icf"},
       .value = "N",
       .help = "Drop each group of N or more (100) functions with equal bodies",
       .apply = [](Settings& s, Value v) { s.job.passes.icf_group_size = parse_whole(v, 2); },
       .implied_value = "100"},
      flag({"remove-indirect-calls"}, "Drop all call targets",
           [](Settings& s, Value v) { s.job.passes.remove_call_targets = parse_bool(v); }),
      single({"keep"}, "N", "Keep the N hottest functions; ties go by name",
             [](Settings& s, Value v) { s.job.passes.keep = parse_whole(v, 1); }),
  };
}

std::vector<Option> output_options() {
  return {
      single({"output", "o"}, "FILE",
             "Where to write; a last suffix .zst, .gz, .xz or .bz2 compresses",
             [](Settings& s, Value v) { s.job.output = parse_path(v); }),
      flag({"text"}, "Write LLVM's text format", set_format<Format::text>),
      flag({"extbinary"}, "Write LLVM's extensible binary format", set_format<Format::extbinary>),
      flag({"gcov", "gcc"}, "Write GCC's format", set_format<Format::gcov>),
      single(
          {"gcov-version"}, "VERSION", "legacy, 1 (GCC 7 to 11) or 2 (GCC 12 to 15, the default)",
          [](Settings& s, Value v) {
            s.job.encoding.gcov_version = parse_choice<GcovVersion>(
                v,
                {{"legacy", GcovVersion::legacy}, {"1", GcovVersion::v1}, {"2", GcovVersion::v2}});
          }),
      flag({"allow-empty"}, "Accept a result that has no functions",
           [](Settings& s, Value v) { s.job.gates.allow_empty = parse_bool(v); }),
      repeatable({"report"}, "FILE.json", "Write a report; without -o, write no profile",
                 [](Settings& s, Value v) { s.reports.push_back(parse_path(v)); }),
  };
}

std::vector<Option> script_options() {
  return {
      single({"input"}, "FILE", "The profile to read (default: standard input)",
             [](Settings& s, Value v) { s.script_input = parse_path(v); }),
      single({"output", "o"}, "FILE", "Where to write the text (default: standard output)",
             [](Settings& s, Value v) { s.job.output = parse_path(v); }),
  };
}

std::vector<Option> cold_function_options() {
  return {
      single({"number"}, "N", "How many functions to keep (required)",
             [](Settings& s, Value v) { s.job.passes.keep = parse_whole(v, 1); }),
      single({"cwp"}, "FILE", "The field profile that went into the input",
             [](Settings& s, Value v) { s.cwp = parse_path(v); }),
      single({"benchmark"}, "FILE", "The benchmark profile that went into the input",
             [](Settings& s, Value v) { s.benchmark = parse_path(v); }),
  };
}

std::vector<Option> general_options() {
  return {
      single({"num-threads", "j"}, "N", "How many threads to use (default, or 0: one per core)",
             [](Settings& s, Value v) { s.job.threads = parse_whole(v, 0, most_threads); }),
      single({"max-input-size"}, "SIZE",
             "The most that one input may hold after decompression (16G)",
             [](Settings& s, Value v) { s.job.reading.max_input_size = parse_size(v); }),
      flag({"timings"}, "Print the time that each stage took",
           [](Settings& s, Value v) { s.timings = parse_bool(v); }),
      flag({"quiet", "q"}, "Print only warnings and errors",
           [](Settings& s, Value v) { s.quiet = parse_bool(v); }),
      flag({"help", "h"}, "Print this help", [](Settings& s, Value v) { s.help = parse_bool(v); }),
  };
}

}  // namespace

const std::vector<OptionGroup>& option_groups() {
  static const std::vector<OptionGroup> groups = {
      {"Inputs", command::merge, input_options()},
      {"Passes, in this order", command::merge, pass_options()},
      {"Output", command::merge, output_options()},
      {"Files", command::scripts, script_options()},
      {"Trimming", command::remove_cold_functions, cold_function_options()},
      {"General", command::all, general_options()},
  };
  return groups;
}

std::vector<const Option*> options_of(Commands command) {
  std::vector<const Option*> options;
  for (const OptionGroup& group : option_groups()) {
    if ((group.commands & command) == 0) continue;
    for (const Option& option : group.options) options.push_back(&option);
  }
  return options;
}

std::string dashed(std::string_view name) {
  return fmt::format("{}{}", name.size() == 1 ? "-" : "--", name);
}

}  // namespace profmill::cli
