#include "sample/formats/text_parser.h"

#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "sample/formats/text_syntax.h"
#include "sample/tree_queue.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Removes and returns the leading digits of `text`, adding them up in `value` on the way. The
/// value is right for up to 19 digits.
std::string_view take_digits(std::string_view& text, uint64_t& value) {
  size_t size = 0;
  for (value = 0; size < text.size() && is_digit(text[size]); ++size) {
    value = 10 * value + static_cast<uint64_t>(text[size] - '0');
  }
  const std::string_view digits(text.begin(), text.begin() + size);
  text.remove_prefix(size);
  return digits;
}

/// Removes `3:` or `3.1:` and the blanks after it.
Location take_location(std::string_view& text) {
  const std::string_view whole = text;
  uint64_t line = 0;
  uint64_t discriminator = 0;
  const auto is_short = [](std::string_view digits) {
    return !digits.empty() && digits.size() <= 9;
  };
  bool plain = is_short(take_digits(text, line));
  const bool has_discriminator = consume(text, ".");
  if (has_discriminator) plain &= is_short(take_digits(text, discriminator));

  if (text.size() < 2 || text[0] != ':' || !is_blank(text[1])) [[unlikely]] {
    fail("expected 'OFFSET: COUNT' or 'OFFSET: NAME:TOTAL', found {}", quote(whole));
  }
  const Location location =
      plain ? Location(static_cast<uint32_t>(line), static_cast<uint32_t>(discriminator))
            : parse_location({whole.begin(), text.begin()});
  if (!has_discriminator && location.line() > max_line_offset) [[unlikely]] {
    fail("the line offset {} is above {}", location.line(), max_line_offset);
  }
  text = trim(text.substr(2));
  return location;
}

/// The spaces at the start of `line`, which has something else after them. Eight at a time, since
/// a loop that ends at another depth on each line is mispredicted on most.
size_t count_spaces(std::string_view line) {
  constexpr uint64_t spaces = 0x2020202020202020;
  size_t count = 0;
  for (uint64_t word = 0; count + sizeof word <= line.size(); count += sizeof word) {
    std::memcpy(&word, line.begin() + count, sizeof word);
    if (word != spaces) return count + static_cast<size_t>(std::countr_zero(word ^ spaces)) / 8;
  }
  return line.find_first_not_of(' ', count);
}

class TextParser {
 public:
  explicit TextParser(NameTable& names) : names_(names), queue_(names) {}

  ParsedText parse(std::string_view text) && {
    // One search of the whole text is cheaper than one per name.
    const size_t nul = text.find('\0');
    try {
      for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find('\n', start), text.size());
        ++result_.lines;
        if (nul < end) [[unlikely]]
          fail("a NUL byte in text: the file is damaged");
        if (end - start > longest_line) [[unlikely]]
          fail("the line is over the limit of 64 MiB");
        parse_line(trim_end({text.data() + start, end - start}));
        start = end + 1;
      }
      finish_function();
    } catch (const Error& error) {
      result_.error = error.what();
    }
    return std::move(result_);
  }

 private:
  void parse_line(std::string_view line) {
    // Each of several files that were joined may start with the mark.
    if (line.starts_with(byte_order_mark.front())) [[unlikely]]
      consume(line, byte_order_mark);
    if (line.empty()) return;
    const size_t depth = count_spaces(line);
    line.remove_prefix(depth);
    if (line.front() == '#') return;
    if (line.front() == '\t') [[unlikely]] {
      if (trim(line).starts_with('#')) return;
      fail("the line is indented with a tab; indent with one space per level");
    }
    if (depth == 0) return start_function(line);

    if (depth_ == 0) [[unlikely]] {
      fail("expected a function header, NAME:TOTAL:HEAD, without indentation; found {}",
           quote(line));
    }
    depth_ = std::min(depth_, depth);
    if (line.front() == '!') [[unlikely]]
      return parse_metadata(line, depth);
    if (depth == metadata_depth_) [[unlikely]]
      fail("samples cannot follow the '!' lines that end a function");
    parse_samples(line);
  }

  void start_function(std::string_view line) {
    finish_function();
    if (line == "[DataAccessProfiles]")
      fail("data-access profiles are newer than LLVM 22 and not supported");
    const Header header = parse_header(line);
    const bool context = is_context(header.name);
    size_t& first_line = context ? result_.first_context_line : result_.first_plain_line;
    if (first_line == 0) first_line = result_.lines;
    function_.head = header.head;
    open_function({}, context ? parse_context(header.name) : header.name, header.total);
  }

  void open_function(Location location, std::string_view name, uint64_t total) {
    NameTable::check_length(name);
    if (depth_ > max_inline_depth) [[unlikely]] {
      fail("{}", depth_limit_message);
    }
    queue_.push(depth_++, {Kind::function, location, {}, total}, true, name);
    metadata_depth_ = 0;
  }

  void finish_function() {
    if (std::exchange(depth_, 0) == 0) return;
    function_.tree = queue_.finish(function_.account);
    result_.functions.push_back(std::exchange(function_, {}));
  }

  /// Reads `[main:3 @ f:1.2 @ g]` into the callers, and returns the last name.
  std::string_view parse_context(std::string_view context) {
    std::string_view frames = context.substr(1, context.size() - 2);
    while (true) {
      const bool last = frames.find(" @ ") == npos;
      std::string_view frame = take_until(frames, " @ ");
      const bool has_location = frame.find(':') != npos;
      const std::string_view name = take_until(frame, ":");
      if (name.empty()) fail("a frame of the context {} has no name", quote(context));
      const Location call = has_location ? parse_location(frame) : Location();
      if (last) return name;
      function_.callers.push_back({names_.intern(name), call});
    }
  }

  void parse_samples(std::string_view text) {
    const Location location = take_location(text);
    std::string_view targets = text;
    uint64_t count = 0;
    const std::string_view digits = take_digits(targets, count);
    if (!digits.empty() && (targets.empty() || is_blank(targets.front()))) {
      if (digits.size() > 19) [[unlikely]]
        count = parse_count(digits, "the count");
      const Entry line{Kind::line, location, {}, count};
      queue_.push(depth_, line, !targets.empty());
      if (!targets.empty())
        parse_named_counts(trim(targets), depth_ + 1, {Kind::target, {}, {}, 0});
    } else if (consume(text, "vtables ")) {
      parse_named_counts(trim(text), depth_, {Kind::vtable, location, {}, 0});
    } else {
      parse_inlinee(location, text);
    }
  }

  void parse_named_counts(std::string_view list, size_t depth, Entry entry) {
    while (!list.empty()) {
      const NamedCount item = take_named_count(list);
      NameTable::check_length(item.name);
      entry.count = item.count;
      queue_.push(depth, entry, false, item.name);
    }
  }

  void parse_inlinee(Location location, std::string_view text) {
    const size_t colon = text.rfind(':');
    const std::string_view name = text.substr(0, colon);
    // A name of digits alone is an MD5 hash.
    if (starts_like_count(name) && !is_digits(name)) [[unlikely]] {
      parse_count(text.substr(0, text.find(' ')), "the count");
    }
    if (colon == npos || colon == 0) [[unlikely]] {
      fail("expected a count or NAME:TOTAL after the offset, found {}", quote(text));
    }
    open_function(location, name, parse_count(text.substr(colon + 1), "the total"));
  }

  void parse_metadata(std::string_view line, size_t depth) {
    metadata_depth_ = depth;
    if (consume(line, "!CFGChecksum:")) {
      const uint64_t checksum = parse_count(trim(line), "the checksum");
      if (checksum == 0) return;
      queue_.push(depth_, {Kind::checksum, {}, {}, checksum}, false);
      result_.properties.probes = true;
    } else if (consume(line, "!Attributes:")) {
      const uint64_t attributes = parse_count(trim(line), "the attributes");
      if (attributes > std::numeric_limits<uint32_t>::max())
        fail("the attributes do not fit in 32 bits");
      if (attributes == 0) return;
      queue_.push(depth_, {Kind::attributes, {}, {}, attributes}, false);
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
  Function function_;
  size_t metadata_depth_ = 0;
  ParsedText result_;
};

}  // namespace

ParsedText parse_text(std::string_view text, NameTable& names) {
  return TextParser(names).parse(text);
}

}  // namespace profmill::sample
