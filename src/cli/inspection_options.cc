#include "cli/inspection_options.h"

#include <algorithm>

#include "cli/option_builders.h"

namespace profmill::cli {
namespace {

using enum Option::Type;

/// llvm-profdata has it too, so it asks for that tool's lines.
Option of_llvm(Option option) {
  option.apply = [apply = option.apply](Settings& s, Value v) {
    apply(s, v);
    s.llvm.is_asked_for = true;
  };
  return option;
}

Option only_for_instr(Option option) {
  option.apply = [apply = option.apply, name = option.names.front()](Settings& s, Value v) {
    apply(s, v);
    s.llvm.instr_option = dashed(name);
  };
  return option;
}

Option form_option() {
  return custom({"format"}, text, "table|json", "The form of the output", [](Settings& s, Value v) {
    s.show.json = parse_choice<bool>(v, {{"table", false}, {"text", false}, {"json", true}});
  });
}

template <class Wrap>
std::vector<Option> each(const Wrap& wrap, std::vector<Option> options) {
  std::ranges::transform(options, options.begin(), wrap);
  return options;
}

}  // namespace

std::vector<Option> show_options() {
  std::vector<Option> options = each(
      of_llvm,
      {
          number({"topn"}, 0, "List the N hottest functions (10)", SETTING(show.top)),
          flag({"hot-func-list"}, "List all hot functions", SETTING(llvm.instr.hot_functions)),
          words({"function"}, "NAME",
                "Dump the functions of this name, or else those that match it as a pattern",
                SETTING(show.functions)),
          flag({"all-functions"}, "Dump everything that the file holds", SETTING(show.everything)),
          flag({"counts"}, "Dump the counters of instrumented functions too",
               SETTING(llvm.instr.counts)),
          flag({"detailed-summary"}, "List the cutoffs from which compilers take their thresholds",
               SETTING(show.cutoffs)),
          flag({"show-prof-sym-list"}, "Dump the symbol list", SETTING(show.symbols)),
          flag({"show-sec-info-only"}, "List only the sections of an extbinary file",
               SETTING(llvm.sections)),
      });
  options.push_back(
      flag({"demangle"}, "List and match readable C++ and Rust names", SETTING(show.demangle)));
  return options;
}

std::vector<Option> instr_show_options() {
  return each(
      [](Option option) { return only_for_instr(of_llvm(std::move(option))); },
      {
          flag({"covered"}, "List only the names of the functions that ran",
               SETTING(llvm.instr.covered)),
          flag({"text"}, "Dump functions in the text format", SETTING(llvm.instr.text)),
          flag({"ic-targets"}, "Dump the targets of indirect calls too",
               SETTING(llvm.instr.values[instr::call_target])),
          flag({"memop-sizes"}, "Dump the sizes of memory operations too",
               SETTING(llvm.instr.values[instr::memory_size])),
          flag({"show-vtables"}, "Dump the vtables of virtual calls too",
               SETTING(llvm.instr.values[instr::vtable])),
          flag({"showcs"}, "Show the context-sensitive records in place of the others",
               SETTING(llvm.instr.context_sensitive)),
          number({"value-cutoff"}, 0, "Leave out the functions whose largest counter is below N",
                 SETTING(llvm.instr.value_cutoff)),
          flag({"list-below-cutoff"}, "List only those functions",
               SETTING(llvm.instr.below_cutoff)),
          repeatable(custom({"detailed-summary-cutoffs"}, text, "N,N",
                            "The cutoffs for --detailed-summary, in millionths",
                            [](Settings& s, Value v) {
                              do {
                                s.llvm.instr.cutoffs.push_back(static_cast<uint32_t>(
                                    parse_whole(take_until(v, ","), 0, 999'999)));
                              } while (!v.empty());
                            })),
          flag({"binary-ids"}, "List the build ids of the binaries",
               SETTING(llvm.instr.binary_ids)),
          flag({"profile-version"}, "Print the format's version", SETTING(llvm.instr.version)),
          flag({"temporal-profile-traces"}, "List the temporal traces", SETTING(llvm.instr.traces)),
      });
}

std::vector<Option> order_options() {
  return {
      number({"num-test-traces"}, 0, "Leave the last N traces out, and measure the order by them",
             SETTING(test_traces)),
      path({"output", "o"}, "FILE", "Where to write (default: standard output)",
           SETTING(job.output)),
  };
}

std::vector<Option> diff_options() {
  return {
      number({"topn"}, 0, "List N functions of each kind (10; all in JSON)", SETTING(show.top)),
      flag({"match-renamed"}, "Give older spellings of a name the new profile's first",
           SETTING(diff.match_renamed)),
      flag({"demangle"}, "List and match readable C++ and Rust names", SETTING(show.demangle)),
      flag({"cs"}, "Compare the context-sensitive records of IR instrumentation",
           SETTING(diff.context_sensitive)),
      words({"function"}, "TEXT", "Also compare each function whose name contains TEXT by itself",
            SETTING(diff.functions)),
      number({"value-cutoff"}, 0, "The same for those with a new count of N or more",
             SETTING(diff.value_cutoff)),
      number({"similarity-cutoff"}, 0,
             "The same for sampled functions whose similarity is below N millionths",
             SETTING(diff.similarity_cutoff)),
  };
}

std::vector<Option> check_options() {
  return {
      words({"absent"}, "REGEX", "Refuse a file with a name that matches, as stored or demangled",
            SETTING(absent_patterns)),
      paths({"absent-list"}, "FILE", "The same, for each line of the file", SETTING(absent_lists)),
      path({"against"}, "ELF", "Say how much of the profile this binary still has",
           SETTING(match.binary)),
      paths({"recording"}, "FILE", "Also list the binary's hot functions that the profile lacks",
            SETTING(match.recordings)),
      share({"min-matched"}, "Refuse the profile if the binary has less of its samples",
            SETTING(match.least)),
      number({"topn"}, 0, "List N functions of each kind (10; all in JSON)", SETTING(show.top)),
      flag({"demangle"}, "List readable C++ and Rust names", SETTING(show.demangle)),
      form_option(),
  };
}

std::vector<Option> listing_options() {
  return {
      form_option(),
      flag({"json"}, "For show on samples, llvm-profdata's array; else the same as --format json",
           SETTING(llvm.json)),
      custom({"show-format"}, text, "text|json", "With json, the same as --json",
             [](Settings& s, Value v) {
               if (v == "yaml") fail<UsageError>("YAML is not supported; use json");
               s.llvm.json =
                   parse_choice<bool>(v, {{"table", false}, {"text", false}, {"json", true}});
             }),
      path({"output", "o"}, "FILE", "Where to write (default: standard output)",
           SETTING(job.output)),
  };
}

std::vector<Option> recording_options() {
  return {
      words({"dso"}, "GLOB", "Count only the samples in these files", SETTING(recordings.dsos)),
      repeatable(custom({"events", "e"}, text, "A,B", "Count only these events",
                        [](Settings& s, Value v) {
                          std::ranges::move(parse_events(v),
                                            std::back_inserter(s.recordings.events));
                        })),
      path({"symfs"}, "DIR", "Look for ELF files in this folder", SETTING(recordings.symfs)),
  };
}

std::vector<Option> hotspot_options() {
  using Level = HotspotOptions::Level;
  using Form = HotspotOptions::Form;
  return {
      custom({"by"}, text, "event|method|instruction", "What a row is (default: method)",
             [](Settings& s, Value v) {
               s.recordings.listing.level =
                   parse_choice<Level>(v, {{"event", Level::event},
                                           {"method", Level::method},
                                           {"instruction", Level::instruction}});
             }),
      word({"method"}, "REGEX", "Show the instructions of the methods that match",
           SETTING(recordings.listing.method_pattern)),
      custom({"format"}, text, "table|csv|json", "CSV and JSON hold every row",
             [](Settings& s, Value v) {
               s.recordings.listing.form = parse_choice<Form>(
                   v, {{"table", Form::table}, {"csv", Form::csv}, {"json", Form::json}});
             }),
      number({"topn"}, 0, "How many rows the table shows per event (20; with --method, 200)",
             SETTING(recordings.listing.top)),
      path({"output", "o"}, "FILE", "Where to write (default: standard output)",
           SETTING(job.output)),
  };
}

std::vector<Option> cfg_options() {
  return {
      path({"cfg"}, "FILE", "The graphs that dex2oat dumped (required)", SETTING(recordings.cfg)),
      repeatable(
          custom({"perf-data"}, text, "RECORDING...",
                 "The recordings (required); only .odex samples count, unless --dso is given",
                 [](Settings& s, Value v) { s.add_operand(std::string(v)); })),
      path({"output-file", "output", "o"}, "FILE", "Default: the CFG's name with -annotated",
           SETTING(job.output)),
      word({"primary-event"}, "EVENT", "The event that decides how hot a block is (cpu-cycles)",
           SETTING(recordings.primary_event)),
  };
}

}  // namespace profmill::cli
