#include "instr/inspect/listing.h"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "elf/file.h"
#include "instr/formats/text.h"
#include "io/input_stream.h"
#include "names/demangle.h"
#include "util/fail.h"
#include "util/pattern.h"

namespace profmill::instr {
namespace {

struct ValueLabels {
  std::string_view sites;
  std::string_view results;
  std::string_view statistics;
};

constexpr std::array<ValueLabels, value_kinds> value_labels = {{
    {"Indirect Call Site Count", "Indirect Target Results", "indirect call sites"},
    {"Number of Memory Intrinsics Calls", "Memory Intrinsic Size Results",
     "memory intrinsic calls sizes"},
    {"Number of instrumented vtables", "VTable Results", "vtable"},
}};

constexpr std::array<ValueKind, value_kinds> listed_order = {call_target, vtable, memory_size};

struct Listed {
  NameId name = NameId::empty;
  RecordView record;
  /// Its details are asked for.
  bool is_chosen = false;
};

class Listing {
 public:
  Listing(const ParsedInput& input, const NameTable& names, const ShowOptions& shown,
          const ListingOptions& options)
      : input_(input), names_(names), shown_(shown), options_(options) {}

  void write(io::Sink& out, Warnings& warnings) {
    gather_records(warnings);
    choose_records();
    if (options_.text && is_ir()) out_.append(":ir\n");
    for (const Listed& listed : records_) {
      list(listed);
      if (out_.size() < io::InputStream::cache_sized) continue;
      out.write(out_.view());
      out_.truncate(0);
    }
    if (!options_.text && !options_.covered) list_totals();
    out.write(out_.view());
  }

 private:
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::memory_buffer line;
    fmt::format_to(fmt::appender(line), format, std::forward<Args>(args)...);
    out_.append({line.data(), line.size()});
  }

  bool is_ir() const { return input_.properties.has(flag::ir); }

  std::string spelling(NameId name) const {
    if (names_.is_hash(name)) return "";
    return shown_.demangle ? demangle(names_.text(name)) : std::string(names_.text(name));
  }

  void gather_records(Warnings& warnings) {
    uint64_t hidden = 0;
    for (const RecordList& list : input_.lists) {
      for (size_t i = 0; i < list.size(); ++i) {
        if (is_ir() && list[i].is_context_sensitive() != options_.context_sensitive) {
          ++hidden;
        } else {
          records_.push_back({list.name(i), list[i], shown_.everything});
        }
      }
    }
    if (records_.empty() && hidden > 0 && !options_.context_sensitive)
      warnings.push_back({Warning::Kind::context_sensitive_hidden, {hidden}});
    if (!options_.text && !options_.values[call_target] && !options_.values[vtable]) return;
    std::vector<NameId> named = input_.record_names();
    named.insert(named.end(), input_.properties.vtable_names.begin(),
                 input_.properties.vtable_names.end());
    targets_ = by_hash(named, names_);
  }

  /// Returns whether any name `matches`.
  template <class Matches>
  bool choose(const Matches& matches) {
    bool has_match = false;
    for (Listed& listed : records_) {
      if (matches(spelling(listed.name))) has_match = listed.is_chosen = true;
    }
    return has_match;
  }

  /// As in LLVM, a name must contain the text. If none does, the text may be meant as a pattern.
  void choose_records() {
    for (const std::string& text : shown_.functions) {
      if (text.empty() ||
          choose([&](const std::string& name) { return name.find(text) != std::string::npos; }))
        continue;
      try {
        const Pattern pattern(text);
        choose([&](const std::string& name) { return pattern.matches(name); });
      } catch (const UsageError&) {
        continue;  // it is plain text that no name has
      }
    }
  }

  void list(const Listed& listed) {
    const auto& [name, record, is_chosen] = listed;
    if (options_.text && is_chosen) {
      const bool is_last = &listed == &records_.back();
      return write_text_record(name, record, is_last ? "" : names_.text((&listed + 1)->name),
                               names_, targets_, out_);
    }
    tally_.add(record.counters);
    const uint64_t largest = std::ranges::max(record.counters);
    if (options_.covered) {
      if (largest > 0) print("{}\n", spelling(name));
      return;
    }
    if (record.is_pseudo()) {
      if (!is_chosen) return;
      list_heading(listed);
      return print("    <Pseudo{}>\n", record.counters[0] == pseudo_hot ? "Hot" : "Warm");
    }
    if (largest < options_.value_cutoff) {
      if (options_.below_cutoff) list_below_cutoff(listed, largest);
      ++below_cutoff_;
    } else if (!options_.below_cutoff) {
      largest_counts_.emplace_back(largest, name);
      if (is_chosen) list_details(listed);
    }
  }

  void list_below_cutoff(const Listed& listed, uint64_t largest) {
    print("  {}: (Max = {} Sum = {})\n", spelling(listed.name), largest,
          measure_of(listed.record).samples);
  }

  void list_heading(const Listed& listed) {
    if (functions_shown_++ == 0) print("Counters:\n");
    print("  {}:\n    Hash: {:#018x}\n    Counters: {}", spelling(listed.name), listed.record.hash,
          listed.record.counters.size());
  }

  void list_details(const Listed& listed) {
    const RecordView& record = listed.record;
    list_heading(listed);
    print("\n");
    if (!is_ir()) print("    Function count: {}\n", record.counters[0]);
    const auto lists = [&](ValueKind kind) {
      return options_.values[kind] && (kind != memory_size || record.site_counts[kind] > 0);
    };
    for (const ValueKind kind : listed_order) {
      if (lists(kind)) print("    {}: {}\n", value_labels[kind].sites, record.site_counts[kind]);
    }
    if (options_.counts)
      print("    Block counts: [{}]\n", fmt::join(record.counters.subspan(is_ir() ? 0 : 1), ", "));
    for (const ValueKind kind : listed_order) {
      if (lists(kind)) list_sites(record, kind);
    }
  }

  void list_sites(const RecordView& record, ValueKind wanted) {
    print("    {}:\n", value_labels[wanted].results);
    size_t number = 0;
    record.for_each_site([&](ValueKind kind, std::span<const ValueCount> site) {
      if (kind != wanted) return;
      ++sites_by_size_[kind][site.size()];
      uint64_t sum = 0;
      for (const ValueCount& item : site) sum = saturating_add(sum, item.count);
      for (const auto& [value, count] : site) {
        std::string label = fmt::format("{:4}", value);
        if (kind != memory_size)
          label = targets_.contains(value) ? spelling(targets_.at(value)) : "";
        print("\t[ {:2}, {}, {:10} ] ({:.2f}%)\n", number, label, count,
              fraction(static_cast<double>(count) * 100, sum));
      }
      ++number;
    });
  }

  void list_totals() {
    std::vector<uint32_t> cutoffs = options_.cutoffs;
    if (cutoffs.empty()) cutoffs.assign(usual_cutoffs.begin(), usual_cutoffs.end());
    std::ranges::sort(cutoffs);
    const Summary summary = summarize({std::move(tally_)}, cutoffs);
    print("{}", level_line(input_.properties));
    if (shown_.dumps_functions()) print("Functions shown: {}\n", functions_shown_);
    print("{}", summary_lines(summary));
    if (options_.value_cutoff > 0) {
      print(
          "Number of functions with maximum count (< {0}): {1}\n"
          "Number of functions with maximum count (>= {0}): {2}\n",
          options_.value_cutoff, below_cutoff_, summary.records - below_cutoff_);
    }
    list_hottest(summary);
    for (const ValueKind kind : listed_order) {
      if (options_.values[kind] && functions_shown_ > 0) list_statistics(kind);
    }
    if (shown_.cutoffs) list_cutoffs(summary);
    list_file_facts();
  }

  void list_hottest(const Summary& summary) {
    const size_t top = shown_.top.value_or(0);
    if (top == 0 && !options_.hot_functions) return;
    std::ranges::stable_sort(largest_counts_, std::greater(), &std::pair<uint64_t, NameId>::first);
    if (top > 0) print("Top {} functions with the largest internal block counts: \n", top);
    for (const auto& [largest, name] :
         std::span(largest_counts_).first(std::min(top, largest_counts_.size())))
      print("  {}, max count = {}\n", spelling(name), largest);
    if (!options_.hot_functions) return;
    if (summary.rows.back().cutoff < hot_cutoff)
      fail<UsageError>("--hot-func-list needs a cutoff of at least {}", hot_cutoff);
    const uint64_t threshold = threshold_at(summary.rows, hot_cutoff);
    print("# Hot count threshold: {}\n", threshold);
    for (const auto& [largest, name] : largest_counts_) {
      if (largest >= threshold) print("{}\n", spelling(name));
    }
  }

  void list_statistics(ValueKind kind) {
    uint64_t all = 0;
    uint64_t with_values = 0;
    uint64_t values = 0;
    std::string histogram;
    for (const auto& [size, sites] : sites_by_size_[kind]) {
      all += sites;
      if (size == 0) continue;
      with_values += sites;
      values += size * sites;
      histogram += fmt::format("\t{}, {}\n", size, sites);
    }
    print(
        "Statistics for {} profile:\n  Total number of sites: {}\n"
        "  Total number of sites with values: {}\n  Total number of profiled values: {}\n"
        "  Value sites histogram:\n\tNumTargets, SiteCount\n{}",
        value_labels[kind].statistics, all, with_values, values, histogram);
  }

  /// LLVM works out both shares in `float`, and that shows in their last digits.
  void list_cutoffs(const Summary& summary) {
    print("Detailed summary:\n");
    for (const CutoffRow& row : summary.rows) {
      const float blocks = 100 * static_cast<float>(row.counts) /
                           static_cast<float>(std::max<uint64_t>(1, summary.counters));
      print("{} blocks ({:.2f}%) with count >= {} account for {:.6g}% of the total counts.\n",
            row.counts, blocks, row.minimum, static_cast<float>(row.cutoff) / 1e6F * 100);
    }
  }

  void list_file_facts() {
    const Properties& properties = input_.properties;
    if (options_.binary_ids &&
        (properties.file_format == "indexed" || !input_.listed_binary_ids.empty())) {
      print("Binary IDs: \n");
      for (const std::string& id : input_.listed_binary_ids) print("{}\n", elf::hex_of(id));
    }
    // For a raw file, LLVM prints the whole word that holds the version.
    if (options_.version) {
      print("Profile version: {}\n",
            properties.file_version | (properties.file_format == "raw" ? properties.flags : 0));
    }
    if (!options_.traces) return;
    print("Temporal Profile Traces (samples={} seen={}):\n", input_.traces.size(),
          properties.trace_figures.runs);
    for (size_t number = 0; const Trace& trace : input_.traces) {
      print("  Temporal Profile Trace {} (weight={} count={}):\n", number++, trace.weight,
            trace.functions.size());
      for (const NameId name : trace.functions) print("    {}\n", spelling(name));
    }
  }

  const ParsedInput& input_;
  const NameTable& names_;
  const ShowOptions& shown_;
  const ListingOptions& options_;
  Buffer out_;
  std::vector<Listed> records_;
  TargetNames targets_;

  Tally tally_;
  uint64_t functions_shown_ = 0;
  uint64_t below_cutoff_ = 0;
  std::vector<std::pair<uint64_t, NameId>> largest_counts_;
  std::array<std::map<size_t, uint64_t>, value_kinds> sites_by_size_;
};

}  // namespace

void list_records(const ParsedInput& input, const NameTable& names, const ShowOptions& shown,
                  const ListingOptions& options, io::Sink& out, Warnings& warnings) {
  if (options.below_cutoff) {
    out.write(fmt::format("The list of functions with the maximum counter less than {}:\n",
                          options.value_cutoff));
  }
  Listing(input, names, shown, options).write(out, warnings);
}

std::string describe_correlation(const Correlation& correlation, const ShowOptions& shown) {
  if (correlation.described.empty())
    fail("{}: its debug information describes no counters", correlation.path);
  std::string text;
  if (shown.symbols) text += fmt::format("{}\n", fmt::join(correlation.described_names, "\n"));
  if (shown.cutoffs)
    text += fmt::format("Counters section size: {:#x} bytes\n", correlation.counters_size);
  return text + fmt::format("Found {} functions\n", correlation.described.size());
}

std::string level_line(const Properties& properties) {
  if (!properties.has(flag::ir)) return "Instrumentation level: Front-end\n";
  return fmt::format(
      "Instrumentation level: IR  entry_first = {:d}  instrument_loop_entries = {:d}\n",
      properties.has(flag::entry_first), properties.has(flag::loop_entries));
}

std::string summary_lines(const Summary& summary) {
  return fmt::format(
      "Total functions: {}\nMaximum function count: {}\nMaximum internal block count: {}\n"
      "Total number of blocks: {}\nTotal count: {}\n",
      summary.records, summary.largest_first, summary.largest_internal, summary.counters,
      summary.total);
}

}  // namespace profmill::instr
