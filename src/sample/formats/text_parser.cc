#include "sample/formats/text_parser.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "sample/formats/plain_line.h"
#include "sample/formats/text_syntax.h"
#include "sample/model/tree_queue.h"
#include "util/control_bytes.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Removes `3:` or `3.1:` and the blanks after it.
Location take_location(std::string_view& text) {
  const std::string_view whole = text;
  const std::string_view spelling = take_while(text, is_in_location);
  if (text.size() < 2 || text[0] != ':' || !is_blank(text[1]))
    fail("expected 'OFFSET: COUNT' or 'OFFSET: NAME:TOTAL', found {}", quote(whole));
  const Location location = parse_location(spelling);
  if (location.line() > max_line_offset && spelling.find('.') == npos)
    fail("the line offset {} is above {}", location.line(), max_line_offset);
  text = trim(text.substr(2));
  return location;
}

class TextParser {
 public:
  explicit TextParser(NameTable& names) : names_(names), queue_(names) {}

  ParsedText parse(std::string_view text) && {
    try {
      read_lines(text);
      result_.functions = std::move(queue_).finish();
    } catch (const Error& error) {
      result_.error = error.what();
    }
    return std::move(result_);
  }

 private:
  void read_lines(std::string_view text) {
    // What it has cached is valid for any input.
    thread_local PlainLineScanner scanner;
    const size_t margin = std::min(text.size(), PlainLineScanner::margin);
    const char* const scan_end = text.end() - margin;
    // A line that starts before this is not scanned.
    const char* scan_from = text.begin() + margin;
    const char* start = text.begin();
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view window = rest.substr(0, ControlBytes::longest_window);
      rest.remove_prefix(window.size());
      // A line this long may break a limit on names or lines.
      if (start + window.size() < window.begin()) scan_from = window.begin();
      for (ControlBytes controls(window); !controls.empty();) {
        const char* const end = controls.take();
        __builtin_prefetch(end + std::min(rest.size(), window.size()));  // in the next window
        if (*end != '\n') [[unlikely]] {
          scan_from = std::max(scan_from, end + 1);
          continue;
        }
        ++result_.lines;
        PlainLine line;
        if (start < scan_from || end >= scan_end || !scanner.scan(start, end, line) ||
            !try_add(line)) [[unlikely]]
          parse_line({start, end});
        start = end + 1;
      }
    }
    if (start == text.end()) return;
    ++result_.lines;
    parse_line({start, text.end()});
  }

  /// Returns false if the line may be out of place, which `parse_line` then judges.
  [[gnu::always_inline]] bool try_add(const PlainLine& line) {
    const size_t depth = std::min(depth_, line.depth);
    if (depth == 0 || depth > max_inline_depth || line.depth == metadata_depth_) [[unlikely]]
      return false;
    const size_t opens = line.is_inlinee ? 1 : 0;
    static_assert(static_cast<int>(EntryKind::line) == 0);
    const auto kind = static_cast<EntryKind>(opens * static_cast<size_t>(EntryKind::function));
    queue_.push(depth, {kind, line.location, {}, line.count}, line.name);
    depth_ = depth + opens;
    metadata_depth_ *= 1 - opens;
    return true;
  }

  [[gnu::noinline]] void parse_line(std::string_view line) {
    if (line.find('\0') != npos) fail("a NUL byte in text: the file is damaged");
    if (line.size() > longest_line) fail("the line is over the limit of 64 MiB");
    line = trim_end(line);
    // Each of several files that were joined may start with the mark.
    if (line.starts_with(byte_order_mark.front())) consume(line, byte_order_mark);
    if (line.empty()) return;
    const size_t depth = take_while(line, [](char c) { return c == ' '; }).size();
    if (line.front() == '#') return;
    if (line.front() == '\t') {
      if (trim(line).starts_with('#')) return;
      fail("the line is indented with a tab; indent with one space per level");
    }
    if (depth == 0) return start_function(line);

    if (depth_ == 0) {
      fail("expected a function header, NAME:TOTAL:HEAD, without indentation; found {}",
           quote(line));
    }
    depth_ = std::min(depth_, depth);
    if (line.front() == '!') return parse_metadata(line, depth);
    if (depth == metadata_depth_) fail("samples cannot follow the ! lines that end a function");
    parse_samples(line);
  }

  void start_function(std::string_view line) {
    if (line == "[DataAccessProfiles]")
      fail("data-access profiles are newer than LLVM 22 and not supported");
    const Header header = parse_header(line);
    const bool context = is_context(header.name);
    size_t& first_line = context ? result_.first_context_line : result_.first_plain_line;
    if (first_line == 0) first_line = result_.lines;
    Function& function = queue_.start_function();
    function.head = header.head;
    depth_ = 0;
    open_function({}, context ? parse_context(header.name, function.callers) : header.name,
                  header.total);
  }

  void open_function(Location location, std::string_view name, uint64_t total) {
    NameTable::check_length(name);
    if (depth_ > max_inline_depth) {
      fail("{}", depth_limit_message);
    }
    queue_.push(depth_++, {EntryKind::function, location, {}, total}, name);
    metadata_depth_ = 0;
  }

  /// Reads `[main:3 @ f:1.2 @ g]` into the callers, and returns the last name.
  std::string_view parse_context(std::string_view context, std::vector<Frame>& callers) {
    std::string_view frames = context.substr(1, context.size() - 2);
    while (true) {
      const bool last = frames.find(" @ ") == npos;
      std::string_view frame = take_until(frames, " @ ");
      const bool has_location = frame.find(':') != npos;
      const std::string_view name = take_until(frame, ":");
      if (name.empty()) fail("a frame of the context {} has no name", quote(context));
      const Location call = has_location ? parse_location(frame) : Location();
      if (last) return name;
      callers.push_back({names_.intern(name), call});
    }
  }

  void parse_samples(std::string_view text) {
    const Location location = take_location(text);
    std::string_view targets = text;
    const std::string_view digits = take_while(targets, is_digit);
    if (!digits.empty() && (targets.empty() || is_blank(targets.front()))) {
      queue_.push(depth_, {EntryKind::line, location, {}, parse_count(digits, "the count")});
      parse_named_counts(trim(targets), depth_ + 1, {EntryKind::target, {}, {}, 0});
    } else if (consume(text, "vtables ")) {
      parse_named_counts(trim(text), depth_, {EntryKind::vtable, location, {}, 0});
    } else {
      parse_inlinee(location, text);
    }
  }

  void parse_named_counts(std::string_view list, size_t depth, Entry entry) {
    while (!list.empty()) {
      const NamedCount item = take_named_count(list);
      NameTable::check_length(item.name);
      entry.count = item.count;
      queue_.push(depth, entry, item.name);
    }
  }

  void parse_inlinee(Location location, std::string_view text) {
    const size_t colon = text.rfind(':');
    const std::string_view name = text.substr(0, colon);
    // A name of digits alone is an MD5 hash.
    if (starts_like_count(name) && !is_digits(name)) {
      parse_count(text.substr(0, text.find(' ')), "the count");
    }
    if (colon == npos || colon == 0) {
      fail("expected a count or NAME:TOTAL after the offset, found {}", quote(text));
    }
    open_function(location, name, parse_count(text.substr(colon + 1), "the total"));
  }

  void parse_metadata(std::string_view line, size_t depth) {
    metadata_depth_ = depth;
    if (consume(line, "!CFGChecksum:")) {
      const uint64_t checksum = parse_count(trim(line), "the checksum");
      if (checksum == 0) return;
      queue_.push(depth_, {EntryKind::checksum, {}, {}, checksum});
      result_.properties.probes = true;
    } else if (consume(line, "!Attributes:")) {
      const uint64_t attributes = parse_count(trim(line), "the attributes");
      if (attributes > std::numeric_limits<uint32_t>::max())
        fail("the attributes do not fit in 32 bits");
      if (attributes == 0) return;
      queue_.push(depth_, {EntryKind::attributes, {}, {}, attributes});
      result_.properties.preinlined |= (attributes & should_be_inlined) != 0;
    } else if (line == "!Flat" && depth == 1) {
      result_.properties.split_layout = true;
    } else {
      fail("expected '!CFGChecksum: N', '!Attributes: N' or a function's '!Flat', found {}",
           quote(line));
    }
  }

  NameTable& names_;
  TreeQueue queue_;
  /// How many functions are open: the top-level one, and those inlined in it.
  size_t depth_ = 0;

  size_t metadata_depth_ = 0;
  ParsedText result_;
};

}  // namespace

ParsedText parse_text(std::string_view text, NameTable& names) {
  return TextParser(names).parse(text);
}

}  // namespace profmill::sample
