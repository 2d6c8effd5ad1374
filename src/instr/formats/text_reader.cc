#include <algorithm>
#include <optional>
#include <unordered_map>

#include <boost/algorithm/string/predicate.hpp>

#include "instr/formats/pieces.h"
#include "instr/formats/text.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

/// The lines that are neither blank nor comments, without trailing blanks.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) { advance(); }

  /// Empty at the end.
  std::string_view peek() const { return next_; }

  /// Of the line that was taken last.
  size_t number() const { return taken_number_; }

  std::string_view take(const char* expected) {
    taken_number_ = next_number_;
    if (next_.empty()) fail("the file ends where {} is expected: it is cut short", expected);
    if (next_.size() > longest_line) fail("the line is over the limit of 64 MiB");
    const std::string_view line = next_;
    advance();
    return line;
  }

 private:
  void advance() {
    for (next_ = {}; next_.empty() && !rest_.empty(); ++next_number_) {
      next_ = trim_end(take_until(rest_, "\n"));
      consume(next_, byte_order_mark);
      if (next_.starts_with('#')) next_ = {};
    }
  }

  std::string_view rest_;
  std::string_view next_;
  size_t next_number_ = 0;
  size_t taken_number_ = 0;
};

/// Decimal, hexadecimal after `0x`, or octal after `0`.
std::optional<uint64_t> parse_any_base(std::string_view text) {
  int base = text.starts_with('0') ? 8 : 10;
  if (consume(text, "0x") || consume(text, "0X")) base = 16;
  return parse_number(text, base);
}

bool is_directive(std::string_view line) {
  return line.starts_with(':') && line.find(':', 1) == std::string_view::npos;
}

class TextReader {
 public:
  TextReader(std::string_view text, NameTable& names) : lines_(text), names_(names) {}

  ParsedInput read() && try {
    while (is_directive(lines_.peek())) read_directive(lines_.take("a directive"));
    RecordList& records = parsed_.lists.emplace_back();
    while (!lines_.peek().empty()) read_record(records);
    parsed_.properties.end_hashes();
    add_traces(traces_, parsed_, names_);
    return std::move(parsed_);
  } catch (const Error& error) {
    fail("line {}: {}", lines_.number(), error.what());
  }

 private:
  void read_directive(std::string_view line) {
    const auto is = [&](std::string_view name) { return boost::algorithm::iequals(line, name); };
    Properties& properties = parsed_.properties;
    if (is(traces_directive)) {
      read_traces();
    } else if (is(":fe")) {
      properties.front_end = true;
    } else if (is(":not_entry_first")) {
      properties.flags &= ~flag::entry_first;
    } else if (const auto* const known = std::ranges::find_if(directives, is, &Directive::name);
               known != directives.end()) {
      properties.flags |= known->flags;
    } else {
      fail("the directive {} is unknown", quote(line));
    }
    if (properties.front_end && properties.has(flag::ir))
      fail("a profile cannot be both :fe and :ir");
  }

  void read_traces() {
    Properties& properties = parsed_.properties;
    properties.flags |= flag::temporal;
    const uint64_t count =
        any_base(lines_.take("a number of traces"), max_count, "the number of traces");
    properties.trace_figures.runs =
        any_base(lines_.take("a number of runs"), max_count, "the stream size");
    for (uint64_t i = 0; i < count; ++i) {
      StoredTrace& trace = traces_.emplace_back(
          StoredTrace{any_base(lines_.take("a trace"), max_count, "the trace's weight")});
      for (std::string_view rest = lines_.take("a trace"); !rest.empty();) {
        if (const std::string_view name = trim(take_until(rest, ",")); !name.empty())
          trace.hashes.push_back(spell(name).second);
      }
    }
  }

  /// Such a name is only stored as a hash, but `profmill check` finds it in the name table.
  std::pair<NameId, uint64_t> spell(std::string_view text) {
    const NameId name = names_.intern(text);
    const auto [known, is_new] = hashes_.try_emplace(name);
    if (is_new) known->second = names_.md5(parsed_.spelt_names.emplace_back(name));
    return *known;
  }

  uint64_t take_count(const char* field) { return parse_count(trim(lines_.take(field)), field); }

  static uint64_t any_base(std::string_view text, uint64_t most, const char* field) {
    const std::optional<uint64_t> number = parse_any_base(trim(text));
    if (!number || *number > most)
      fail("expected {}, a number up to {:#x}, found {}", field, most, quote(text));
    return *number;
  }

  void read_record(RecordList& records) {
    const std::string_view name = lines_.take("a name");
    if (name.find('\0') != std::string_view::npos) fail("a NUL byte in text: the file is damaged");
    if (is_directive(name))
      fail("the directive {} must come before the first function", quote(name));
    const NameId id = names_.intern(name);
    const uint64_t hash = any_base(lines_.take("a hash"), max_count, "the function's hash");
    const uint64_t counters = take_count("the number of counters");
    if (counters == 0) fail("{} has no counters", quote(name));
    for (uint64_t i = 0; i < counters; ++i) records.counters.push_back(take_count("a counter"));

    // What follows is optional, and names may start with `$` or be digits too.
    if (lines_.peek().starts_with('$') && is_digits(lines_.peek().substr(1))) {
      for (uint64_t left = parse_count(lines_.take("a bitmap").substr(1), "the bitmap's size");
           left > 0; --left) {
        records.bitmaps.push_back(
            static_cast<uint8_t>(any_base(lines_.take("a bitmap byte"), 0xff, "a bitmap byte")));
      }
    }
    if (const uint64_t kinds = parse_number(trim(lines_.peek())).value_or(0);
        kinds >= 1 && kinds <= value_kinds)
      read_values(records);
    records.end_record(id, hash);
    parsed_.properties.note_hash(hash, id, names_);
  }

  void read_values(RecordList& records) {
    uint64_t least_kind = 0;
    for (uint64_t kinds = take_count("the number of value kinds"); kinds > 0; --kinds) {
      const uint64_t kind = take_count("a value kind");
      if (kind < least_kind || kind >= value_kinds)
        fail("the value kind {} is unknown or out of order", kind);
      least_kind = kind + 1;
      for (uint64_t sites = take_count("the number of value sites"); sites > 0; --sites) {
        const size_t start = records.values.size();
        for (uint64_t left = take_count("the size of a value site"); left > 0; --left)
          records.values.push_back(read_value(static_cast<ValueKind>(kind)));
        records.site_sizes.push_back(static_cast<uint32_t>(records.values.size() - start));
        ++records.site_counts[kind];
      }
    }
  }

  ValueCount read_value(ValueKind kind) {
    const std::string_view line = lines_.take("VALUE:COUNT");
    const size_t colon = line.rfind(':');
    if (colon == std::string_view::npos) fail("expected VALUE:COUNT, found {}", quote(line));
    const std::string_view value = line.substr(0, colon);
    const uint64_t count = parse_count(line.substr(colon + 1), "the value's count");
    if (kind == memory_size) return {parse_count(trim(value), "the size"), count};
    if (value == unknown_target) return {0, count};
    const auto [name, hash] = spell(value);
    if (kind == vtable) parsed_.properties.vtable_names.insert(name);
    return {hash, count};
  }

  Lines lines_;
  NameTable& names_;
  std::vector<StoredTrace> traces_;
  std::unordered_map<NameId, uint64_t> hashes_;
  ParsedInput parsed_{
      .properties = {.format = Format::text, .file_format = "text", .has_unstated_version = true}};
};

}  // namespace

bool is_text(std::string_view start) {
  Lines lines(start);
  if (lines.peek().empty() || lines.peek().find('\0') != std::string_view::npos) return false;
  return is_directive(lines.take("a name")) || parse_any_base(lines.peek()) ||
         is_digits(lines.peek());
}

ParsedInput read_text(std::string_view text, NameTable& names) {
  return TextReader(text, names).read();
}

}  // namespace profmill::instr
