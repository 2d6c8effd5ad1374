#include "cli/options.h"

#include "cli/inspection_options.h"
#include "cli/option_builders.h"

namespace profmill::cli {
namespace {

using enum Option::Type;

Option format_flag(Names names, std::string_view help, Format format) {
  return action(std::move(names), help, [format](Settings& s) {
    std::optional<Format>& chosen = s.job.encoding.format;
    if (chosen && chosen != format)
      fail<UsageError>("--{} is given too; choose one format", name_of(*chosen));
    chosen = format;
  });
}

Option kind_flag(Names names, std::string_view help, ProfileKind kind) {
  return action(std::move(names), help, [kind](Settings& s) {
    if (std::exchange(s.job.reading.kind, kind).value_or(kind) != kind)
      fail<UsageError>("give --sample or --instr, not both");
  });
}

void set_sharding(Settings& settings, const Sharding& sharding) {
  if (settings.job.sharding &&
      settings.job.sharding->index.has_value() != sharding.index.has_value())
    fail<UsageError>("give --shard or --join, not both");
  settings.job.sharding = sharding;
}

std::vector<Option> input_options() {
  return {
      repeatable(
          custom({"weighted-input"}, text, "W,PATH", "An input whose counts are multiplied by W",
                 [](Settings& s, Value v) {
                   s.weighted_inputs.emplace_back(parse_weighted_input(v)).recency = s.position;
                 })),
      repeatable(custom({"input-files", "f"}, file, "LIST",
                        "A file with one PATH or W,PATH per line",
                        [](Settings& s, Value v) {
                          s.input_lists.push_back(s.resolve(parse_path(v)));
                          s.list_positions.push_back(s.position);
                        })),
      repeatable(custom({"source"}, text, "NAME=[W,]PATH",
                        "An input with a label, for the fairness figures",
                        [](Settings& s, Value v) {
                          s.source_inputs.emplace_back(parse_source(v)).recency = s.position;
                        })),
      word({"source-by"}, "REGEX", "Label each file by the first group in its path",
           SETTING(job.selection.source_by)),
      repeatable(
          custom({"share"}, text, "NAME=N", "Scale the source so that it gives N% of the samples",
                 [](Settings& s, Value v) { s.job.merging.shares.push_back(parse_share(v)); })),
      flag({"match-renamed"}, "Move counts from older spellings of a name to the last input's",
           SETTING(job.merging.match_renamed)),
      path({"remapping-file", "r"}, "FILE", "Rename by lines of OLD NEW",
           SETTING(job.reading.remapping_file)),
      flag({"drop-profile-symbol-list"}, "Ignore the inputs' symbol lists",
           SETTING(job.reading.drop_symbols)),
  };
}

std::vector<Option> selection_options() {
  return {
      words({"include"}, "GLOB", "Of folders and archives, read only the files that match",
            SETTING(job.selection.include)),
      words({"exclude"}, "GLOB", "Leave out the files that match", SETTING(job.selection.exclude)),
      number({"latest"}, 1, "Read only the last N by path, of each group and source",
             SETTING(job.selection.latest)),
      flag({"each-subfolder"}, "Take each folder within an input as one run's .gcda files",
           SETTING(job.selection.each_subfolder)),
      custom({"failure-mode"}, text, "any|all|warn", "With all or warn, skip and list bad inputs",
             [](Settings& s, Value v) {
               s.job.failures.mode = parse_choice<FailureMode>(v, {{"any", FailureMode::any},
                                                                   {"all", FailureMode::skip},
                                                                   {"warn", FailureMode::skip}});
             }),
      custom({"max-invalid"}, quantity, "N|P%", "Skip bad inputs, but fail if there are more",
             [](Settings& s, Value v) {
               if (v.ends_with('%')) {
                 s.job.failures.max_invalid_share = parse_percent(v);
               } else {
                 s.job.failures.max_invalid = parse_whole(v, 0);
               }
             }),
  };
}

std::vector<Option> age_options() {
  return {
      days({"max-age"}, 0,
           "Leave out the inputs that are older than the newest by more, going by the date in "
           "their paths",
           SETTING(job.selection.max_age)),
      days({"half-life"}, 1, "Halve an input's counts for each such span of its age",
           SETTING(job.merging.half_life)),
      flag({"normalize"}, "First scale the inputs of each source to equal totals",
           SETTING(job.merging.normalize)),
      implying(
          "40%",
          share(
              {"screen"},
              "An input is bad if under P% (40%) of its functions are in the others of its source",
              SETTING(job.merging.screen))),
  };
}

std::vector<Option> reading_options() {
  return {
      kind_flag({"sample"}, "Assert that the inputs are sample profiles", ProfileKind::sample),
      kind_flag({"instr"}, "Assert that they are instrumentation profiles", ProfileKind::instr),
      flag({"profile-isfs"}, "Text and raw binary inputs have flow-sensitive discriminators",
           SETTING(job.reading.assume_flow_sensitive)),
      custom({"fs-discriminator-pass"}, text, "PASS",
             "Keep the discriminator bits up to Base, Pass1, Pass2, Pass3 or PassLast",
             [](Settings& s, Value v) {
               s.job.reading.discriminator_bits = parse_choice<unsigned>(
                   v, {{"Base", 8}, {"Pass1", 14}, {"Pass2", 20}, {"Pass3", 26}, {"PassLast", 32}});
             }),
  };
}

std::vector<Option> instr_reading_options() {
  return {
      paths({"binary-file", "debug-info"}, "PATH",
            "The binary or debug file of correlated raw profiles, or a folder of them",
            SETTING(job.reading.correlated_binaries)),
      custom({"correlate"}, text, "binary|debug-info",
             "Has no effect: each binary shows which it needs",
             [](Settings&, Value v) {
               parse_choice<bool>(v, {{"binary", true}, {"debug-info", true}});
             }),
      custom({"max-debug-info-correlation-warnings"}, whole, "N",
             "Has no effect: there is one warning of each kind",
             [](Settings&, Value v) { parse_whole(v, 0); }),
      secret(repeatable(custom({"path-prefix-map"}, text, "OLD=NEW",
                               "Replace the start of the paths in the names of static functions",
                               [](Settings& s, Value v) {
                                 s.job.reading.path_prefixes.push_back(parse_path_prefix(v));
                               }))),
  };
}

std::vector<Option> debug_file_options() {
  return {
      paths({"debug-file-directory"}, "DIR",
            "A folder of separate debug files, such as /usr/lib/debug",
            SETTING(job.reading.debug_folders)),
  };
}

std::vector<Option> generation_options() {
  return {
      paths({"profiled-binary"}, "PATH",
            "Turn recordings into sample profiles of this ELF file, or of those in this folder",
            SETTING(job.reading.profiled_binaries)),
      repeatable(custom({"events"}, text, "A,B", "Add up the samples of these events",
                        [](Settings& s, Value v) {
                          for (std::string& event : parse_events(v))
                            s.job.reading.events.push_back(std::move(event));
                        })),
      custom({"address-base"}, text, "file|first-segment|code-segment|zero",
             "What the addresses in lists of counts start from (default: what fits the code)",
             [](Settings& s, Value v) {
               s.job.reading.address_base =
                   parse_choice<AddressBase>(v, {{"file", AddressBase::file},
                                                 {"first-segment", AddressBase::first_segment},
                                                 {"code-segment", AddressBase::code_segment},
                                                 {"zero", AddressBase::zero}});
             }),
      flag({"populate-profile-symbol-list"}, "Add all the binary's functions to the symbol list",
           SETTING(job.reading.lists_symbols)),
  };
}

std::vector<Option> trace_options() {
  return {
      number({"temporal-profile-trace-reservoir-size"}, 0, "Keep a fair sample of N traces (100)",
             SETTING(job.merging.most_traces)),
      number({"temporal-profile-max-trace-length"}, 0, "Keep the first N functions of each (10000)",
             SETTING(job.merging.longest_trace)),
  };
}

std::vector<Option> context_options() {
  return {
      flag({"sample-trim-cold-context"}, "Drop contexts below the cold threshold",
           SETTING(job.passes.cold_contexts.trim)),
      flag({"sample-merge-cold-context"},
           "Shorten contexts below the cold threshold and add them up",
           SETTING(job.passes.cold_contexts.merge)),
      number({"sample-frame-depth-for-cold-context"}, 1, "How many frames they keep (1)",
             SETTING(job.passes.cold_contexts.frames)),
      number({"profile-summary-cold-count"}, 0, "The cold threshold (default: from the summary)",
             SETTING(job.passes.cold_contexts.threshold)),
      custom({"convert-sample-profile-layout"}, text, "nest|flat",
             "Turn contexts into inlinees, or either into top-level functions",
             [](Settings& s, Value v) {
               s.job.passes.layout =
                   parse_choice<Layout>(v, {{"nest", Layout::nest}, {"flat", Layout::flat}});
             }),
      flag({"generate-merged-base-profiles"},
           "When nesting, add each inlinee to a top-level function too",
           SETTING(job.passes.copy_to_base)),
  };
}

std::vector<Option> pass_options() {
  return {
      secret(
          words({"redact"}, "REGEX",
                "Remove every name that matches, as stored or demangled, from all that is written",
                SETTING(job.passes.redact_patterns))),
      paths({"redact-list"}, "FILE", "The same, for each line of the file",
            SETTING(job.passes.redact_lists)),
      secret(words({"function"}, "REGEX", "Keep only the functions that match",
                   SETTING(job.passes.keep_patterns))),
      secret(words({"no-function"}, "REGEX", "Drop the functions that match; wins over --function",
                   SETTING(job.passes.drop_patterns))),
      flag({"demangle"}, "Match patterns against readable C++ and Rust names",
           SETTING(job.passes.demangle)),
      custom({"filter-scope"}, text, "top|all",
             "With all, --no-function redacts, and --function redacts every other name",
             [](Settings& s, Value v) {
               s.job.passes.drop_everywhere =
                   parse_choice<bool>(v, {{"top", false}, {"all", true}});
             }),
      path({"only-in"}, "ELF", "Drop the functions that this binary lacks",
           SETTING(job.passes.only_in)),
      flag({"sparse"}, "Drop the instrumented functions that never ran",
           SETTING(job.passes.sparse)),
      implying("100", number({"redact-icf"}, 2,
                             "Drop each group of N or more (100) functions with equal bodies",
                             SETTING(job.passes.icf_group_size))),
      flag({"remove-indirect-calls"}, "Drop all call targets",
           SETTING(job.passes.remove_call_targets)),
      number({"max-call-targets"}, 0, "Keep the N hottest call targets of each line",
             SETTING(job.passes.max_call_targets)),
      number({"keep"}, 1, "Keep the N hottest functions; ties go by name",
             SETTING(job.budgets.keep)),
      share({"keep-samples"}, "Keep the fewest functions that hold this share of the samples",
            SETTING(job.budgets.keep_samples)),
      custom({"output-size-limit"}, quantity, "SIZE",
             "Keep the most functions that fit; 0 is no limit",
             [](Settings& s, Value v) {
               if (const uint64_t limit = parse_size(v)) s.job.budgets.output_size = limit;
             }),
      flag({"fair"}, "Spend the budget so that the worst-off source keeps as much as it can",
           SETTING(job.budgets.fair)),
  };
}

std::vector<Option> merge_output_options() {
  return {
      path({"output", "o", "output_file"}, "FILE",
           "Where to write; a last suffix .zst, .gz, .xz or .bz2 compresses", SETTING(job.output)),
  };
}

std::vector<Option> batch_output_options() {
  return {
      path({"out-dir"}, "DIR",
           "The folder to write to, or an archive such as out.tar.zst (required)",
           SETTING(batch().folder)),
      word({"group-by"}, "REGEX", "Merge the files whose paths give the same first group",
           SETTING(batch().group_by)),
      flag({"in-place"}, "Let each output replace its own input", SETTING(batch().in_place)),
      custom({"compress"}, text, "zstd|gzip|xz|bzip2|none", "Default: as the input",
             [](Settings& s, Value v) {
               s.batch().codec = parse_choice<Codec>(v, {{"zstd", Codec::zstd},
                                                         {"gzip", Codec::gzip},
                                                         {"xz", Codec::xz},
                                                         {"bzip2", Codec::bzip2},
                                                         {"none", Codec::none}});
             }),
  };
}

std::vector<Option> resume_options() {
  return {
      flag({"force"}, "Make even the outputs that are up to date", SETTING(batch().force)),
      flag({"prune"}, "Remove the outputs of earlier runs that this job would not make",
           SETTING(batch().prune)),
  };
}

std::vector<Option> job_file_options() {
  return {
      words({"job"}, "NAME", "Run only the jobs of this name", SETTING(job_names)),
      secret(
          repeatable(custom({"set"}, text, "NAME=VALUE", "What ${NAME} stands for in the job file",
                            [](Settings& s, Value v) {
                              auto [name, value] = parse_variable(v);
                              s.variables[name] = std::move(value);
                            }))),
  };
}

/// Those that a person gives to `run` for just one night.
std::vector<Option> one_night_options() {
  return {
      flag({"accept"}, "Let this result past the baseline, with a warning",
           SETTING(job.gates.accept)),
      repeatable(
          custom({"report"}, file, "FILE",
                 "Write a .json, .csv, .md or .html report, or with - print JSON; without -o, "
                 "write no profile",
                 [](Settings& s, Value v) { s.reports.push_back(s.resolve(parse_path(v))); })),
      secret(words({"explain"}, "REGEX", "Say what became of the functions that match",
                   SETTING(job.explain))),
  };
}

std::vector<Option> trend_options() {
  return {path({"output", "o"}, "FILE",
               "An .html, .md, .csv or .json file (default: Markdown on standard output)",
               SETTING(job.output))};
}

std::vector<Option> running_options() {
  return {
      custom({"shard"}, text, "I/N", "Do part I, from 0, of N parts of the work",
             [](Settings& s, Value v) { set_sharding(s, parse_shard(v)); }),
      custom({"join"}, whole, "N", "Join the N parts, and apply budgets and gates",
             [](Settings& s, Value v) { set_sharding(s, {parse_whole(v, 1, Sharding::most)}); }),
      path({"parts"}, "DIR", "Where the parts are kept (default: hidden, beside the output)",
           SETTING(parts_folder)),
      flag({"dry-run"}, "Print the plan, and write nothing", SETTING(job.dry_run)),
      custom({"max-memory"}, quantity, "SIZE",
             "Bound the inputs in flight (default: from the memory at hand)",
             [](Settings& s, Value v) { s.job.max_memory = parse_size(v); }),
  };
}

std::vector<Option> format_options() {
  return {
      format_flag({"text"}, "Write LLVM's text format", Format::text),
      format_flag({"extbinary"}, "Write LLVM's extensible binary format", Format::extbinary),
      format_flag({"binary"},
                  "Write LLVM's raw binary format; for instrumentation, the indexed one",
                  Format::binary),
      format_flag({"gcov", "gcc"}, "Write GCC's format", Format::gcov),
      custom({"gcov-version", "gcov_version"}, quantity, "legacy|1|2|3",
             "Default: that of gcov inputs, else 2",
             [](Settings& s, Value v) { s.job.encoding.gcov_version = parse_gcov_version(v); }),
      custom({"for-gcc"}, quantity, "RELEASE",
             "Write what this release of GCC reads, such as 12 or 15.2",
             [](Settings& s, Value v) { s.job.encoding.gcc_release = parse_gcc_release(v); }),
      custom({"indexed-version"}, whole, "N",
             "From 4 to 14 (default: the highest that the inputs call for)",
             [](Settings& s, Value v) {
               s.job.encoding.indexed_version =
                   parse_whole(v, oldest_indexed_version, newest_indexed_version);
             }),
      flag({"use-md5"}, "Store names as MD5 hashes", SETTING(job.encoding.use_md5)),
      flag({"compress-all-sections"}, "Compress within the file",
           SETTING(job.encoding.compress_sections)),
      flag({"gen-partial-profile"}, "Mark that a function without samples need not be cold",
           SETTING(job.encoding.partial)),
      flag({"split-layout"}, "Store the functions without inlinees apart",
           SETTING(job.encoding.split_layout)),
      path({"prof-sym-list"}, "FILE", "Add one name per line to the symbol list",
           SETTING(job.encoding.symbols_file)),
      Option{.names = {"keep-vtable-symbols", "extbinary-write-vtable-type-prof"},
             .type = boolean,
             .help = "Keep vtable names and counts, as is the default; =false drops them",
             .apply = [](Settings& s, Value v) { s.job.passes.drop_vtables = !parse_bool(v); },
             .implied_value = "true"},
  };
}

std::vector<Option> gate_options() {
  return {
      number({"min-functions"}, 0, "Refuse a result with fewer functions",
             SETTING(job.gates.min_functions)),
      share({"min-retained"}, "Refuse it if any source keeps less of its samples",
            SETTING(job.gates.min_retained)),
      share({"min-attributed"}, "Refuse it if less of the binary's recorded samples could be used",
            SETTING(job.gates.min_attributed)),
      path({"baseline"}, "FILE",
           "A profile to compare it with; for a batch, also a folder or archive",
           SETTING(job.gates.baseline)),
      share({"min-overlap"}, "Refuse it if it is less similar to the baseline",
            SETTING(job.gates.min_overlap)),
      days({"baseline-expires"}, 1, "Let it pass, with a warning, once the baseline is this old",
           SETTING(job.gates.baseline_expires)),
      flag({"allow-empty"}, "Accept a result that has no functions",
           SETTING(job.gates.allow_empty)),
  };
}

std::vector<Option> script_options() {
  return {
      path({"input"}, "FILE", "The profile to read (default: standard input)",
           SETTING(script_input)),
      path({"output", "o"}, "FILE", "Where to write the text (default: standard output)",
           SETTING(job.output)),
  };
}

std::vector<Option> cold_function_options() {
  return {
      number({"number"}, 1, "How many functions to keep (required)", SETTING(job.budgets.keep)),
      path({"cwp"}, "FILE", "The field profile that went into the input", SETTING(cwp)),
      path({"benchmark"}, "FILE", "The benchmark profile that went into the input",
           SETTING(benchmark)),
  };
}

std::vector<Option> general_options() {
  return {
      custom({"num-threads", "j"}, whole, "N",
             "How many threads to use (default, or 0: one per core)",
             [](Settings& s, Value v) { s.job.threads = parse_whole(v, 0, Job::most_threads); }),
      custom({"max-input-size"}, quantity, "SIZE",
             "The most that one input may hold after decompression (16G)",
             [](Settings& s, Value v) { s.job.reading.max_input_size = parse_size(v); }),
      custom({"log-format"}, text, "text|json", "The form of the lines on standard error",
             [](Settings& s, Value v) {
               s.json_log = parse_choice<bool>(v, {{"text", false}, {"json", true}});
             }),
      flag({"timings"}, "Print the time that each stage took", SETTING(timings)),
      flag({"quiet", "q"}, "Print only warnings and errors", SETTING(quiet)),
      flag({"help", "h"}, "Print this help", SETTING(help)),
      flag({"version"}, "Print the version", SETTING(version)),
  };
}

}  // namespace

const std::vector<OptionGroup>& option_groups() {
  static const std::vector<OptionGroup> groups = {
      {"Inputs", command::jobs, input_options()},
      {"Graphs", command::annotate_cfg, cfg_options()},
      {"Samples", command::recordings, recording_options()},
      {"Output", command::hotspots, hotspot_options()},
      {"Choosing files, and bad ones", command::jobs | command::recordings, selection_options()},
      {"Inputs from many days", command::jobs, age_options()},
      {"What to check", command::check, check_options()},
      {"What to show", command::show, show_options()},
      {"What to show of instrumentation", command::show, instr_show_options()},
      {"Ordering", command::order, order_options()},
      {"What to compare", command::diff, diff_options()},
      {"Output", command::show | command::diff, listing_options()},
      {"Reading", command::jobs | command::show | command::diff, reading_options()},
      {"Reading instrumentation", command::jobs | command::show | command::diff | command::order,
       instr_reading_options()},
      {"Recordings", command::jobs, generation_options()},
      {"Debug files",
       command::jobs | command::show | command::diff | command::order | command::check,
       debug_file_options()},
      {"Temporal traces", command::jobs, trace_options()},
      {"Contexts and layout", command::jobs, context_options()},
      {"Passes, in this order", command::jobs, pass_options()},
      {"Output", command::merge, merge_output_options()},
      {"Output", command::batch, batch_output_options()},
      {"Format", command::jobs, format_options()},
      {"Gates", command::jobs, gate_options()},
      {"Accepting and reporting", command::jobs | command::run, one_night_options()},
      {"Output", command::trend, trend_options()},
      {"Jobs", command::run, job_file_options()},
      {"Resuming", command::batch | command::run, resume_options()},
      {"Running", command::jobs | command::run, running_options()},
      {"Files", command::scripts, script_options()},
      {"Trimming", command::remove_cold_functions, cold_function_options()},
      {"General", command::all, general_options()},
  };
  return groups;
}

}  // namespace profmill::cli
