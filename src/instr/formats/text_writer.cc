#include "instr/formats/text.h"
#include "instr/model/names.h"
#include "io/sink.h"
#include "profile/text_opening.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

class TextWriter {
 public:
  TextWriter(const NameTable& names, const TargetNames& targets, Buffer& out)
      : names_(names), targets_(targets), out_(out) {}

  void write(NameId name, const RecordView& record, std::string_view next_name) {
    out_.append(names_.text(name));
    write_line("\n# Func Hash:\n", record.hash);
    write_line("# Num Counters:\n", record.counters.size());
    out_.append("# Counter Values:\n");
    for (const uint64_t counter : record.counters) write_line("", counter);
    if (!record.bitmap.empty()) {
      write_line("# Num Bitmap Bytes:\n$", record.bitmap.size());
      out_.append("# Bitmap Byte Values:\n");
      for (const uint8_t byte : record.bitmap) out_.append(fmt::format("{:#x}\n", byte));
      out_.append('\n');
    } else if (record.site_sizes.empty() && next_name.starts_with('$')) {
      // Swift's names start so, and LLVM would take one for the size of a bitmap.
      out_.append("# Num Bitmap Bytes:\n$0\n");
    }
    if (!record.site_sizes.empty()) write_values(record);
    out_.append('\n');
  }

 private:
  void write_line(std::string_view before, uint64_t number) {
    out_.append(before);
    out_.append_decimal(number);
    out_.append('\n');
  }

  void write_values(const RecordView& record) {
    constexpr std::array<std::string_view, value_kinds> headings = {
        "# ValueKind = IPVK_IndirectCallTarget:\n", "# ValueKind = IPVK_MemOPSize:\n",
        "# ValueKind = IPVK_VTableTarget:\n"};
    write_line("# Num Value Kinds:\n",
               value_kinds - static_cast<size_t>(std::ranges::count(record.site_counts, 0U)));
    size_t kind_so_far = value_kinds;
    record.for_each_site([&](ValueKind kind, std::span<const ValueCount> site) {
      if (std::exchange(kind_so_far, kind) != kind) {
        write_line(headings[kind], kind);
        write_line("# NumValueSites:\n", record.site_counts[kind]);
      }
      write_line("", site.size());
      for (const auto& [value, count] : site) {
        if (kind == memory_size) {
          out_.append_decimal(value);
        } else {
          const auto target = targets_.find(value);
          out_.append(target == targets_.end() ? unknown_target : names_.text(target->second));
        }
        write_line(":", count);
      }
    });
  }

  const NameTable& names_;
  const TargetNames& targets_;
  Buffer& out_;
};

void write_traces(const Profile& profile, io::Sink& sink) {
  sink.write(fmt::format(
      "{}\n# Num Temporal Profile Traces:\n{}\n# Temporal Profile Trace Stream Size:\n{}\n",
      traces_directive, profile.traces.size(), profile.properties.trace_figures.runs));
  io::write_in_order(
      profile.traces.size(),
      [&](size_t i, Buffer& out) {
        out.append(fmt::format("# Weight:\n{}\n", profile.traces[i].weight));
        for (const NameId name : profile.traces[i].functions) {
          if (!profile.names->is_hash(name)) out.append(profile.names->text(name));
          out.append(',');
        }
        out.append('\n');
      },
      sink);
  sink.write("\n");
}

}  // namespace

void write_text_record(NameId name, const RecordView& record, std::string_view next_name,
                       const NameTable& names, const TargetNames& targets, Buffer& out) {
  TextWriter(names, targets, out).write(name, record, next_name);
}

bool is_standard_comment(std::string_view comment) {
  constexpr auto labels = std::to_array<std::string_view>(
      {"Func Hash:", "Num Counters:", "Counter Values:", "Num Bitmap Bytes:", "Bitmap Byte Values:",
       "Num Value Kinds:", "NumValueSites:", "ValueKind = IPVK_IndirectCallTarget:",
       "ValueKind = IPVK_MemOPSize:", "ValueKind = IPVK_VTableTarget:",
       "Num Temporal Profile Traces:", "Temporal Profile Trace Stream Size:", "Weight:"});
  return std::ranges::count(labels, comment) > 0 ||
         std::ranges::count(directives, comment, &Directive::comment) > 0;
}

void require_fit_for_text(const Profile& profile) {
  const auto refuse = [](std::string_view name) {
    fail("the name {} would not read back from text; use --binary", quote(name));
  };
  for_each_item(profile.functions, [&](const Function& function) {
    const std::string_view name = profile.names->text(function.name);
    if (name.find('\n') != std::string_view::npos || name.find('\0') != std::string_view::npos ||
        is_blank(name.back()) || name.starts_with('#') || name.rfind(':') == 0 ||
        name.starts_with(byte_order_mark) || is_digits(trim(name))) {
      refuse(name);
    }
  });
  for (const Trace& trace : profile.traces) {
    for (const NameId id : trace.functions) {
      const std::string_view name = profile.names->text(id);
      if (name.find(',') != std::string_view::npos || is_blank(name.front())) refuse(name);
    }
  }
}

void write_text(const Profile& profile, io::Sink& sink) {
  if (!profile.functions.empty())
    sink.write(io::opening_before(profile.names->text(profile.functions.front().name)));
  uint64_t unsaid = profile.properties.flags;
  for (const Directive& directive : directives) {
    if ((unsaid & directive.flags) != directive.flags) continue;
    sink.write(fmt::format("# {}\n{}\n", directive.comment, directive.name));
    unsaid &= ~directive.flags;
  }
  if (profile.properties.has(flag::temporal)) write_traces(profile, sink);
  const TargetNames targets = target_names(profile);
  const auto batches =
      split_by_cost(std::span(profile.functions), counters_per_task, size_estimate);
  io::write_in_order(
      batches.size(),
      [&](size_t i, Buffer& out) {
        TextWriter writer(*profile.names, targets, out);
        for (const Function& function : fetched_ahead(batches[i])) {
          for (const Record& record : function.records) {
            const Function* const next = &function + (&record == &function.records.back() ? 1 : 0);
            const bool is_last = next == profile.functions.data() + profile.functions.size();
            writer.write(function.name, view_of(record),
                         is_last ? "" : profile.names->text(next->name));
          }
        }
      },
      sink);
}

}  // namespace profmill::instr
