#include "perf/cfg_annotator.h"

#include <algorithm>
#include <cctype>

#include "io/file.h"
#include "util/counts.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::perf {
namespace {

constexpr std::string_view end_of_instruction = "<|@";

bool can_run(std::string_view architecture, std::string_view isa) {
  if (isa == "x86")
    return architecture == "x86" || architecture == "x86_64" || architecture == "i686";
  if (isa == "arm") return architecture.starts_with("armv7") || architecture.starts_with("armv8");
  if (isa == "arm64") return architecture == "aarch64" || architecture.starts_with("armv8");
  return architecture == isa;
}

double percent_of(uint64_t count, uint64_t total) {
  return fraction(count, total) * 100;
}

std::string_view heat_flag(double percent) {
  if (percent >= 50) return R"( "HI")";
  if (percent >= 30) return R"( "CO")";
  if (percent >= 10) return R"( "MO")";
  return percent >= 1 ? R"( "LO")" : "";
}

class Annotator {
 public:
  Annotator(std::string_view cfg, const MethodCounts& counts) : rest_(cfg), counts_(counts) {
    consume(rest_, byte_order_mark);
  }

  Buffer run(std::string_view architecture, Warnings& warnings) && try {
    for (bool first = true; copy_blank_lines(); first = false) {
      copy(expect("begin_compilation"));
      const std::string_view name = read_name();
      if (first) check_isa(name, architecture, warnings);
      annotate_compilation(name);
    }
    if (annotated_ == 0) warnings.push_back({Warning::Kind::nothing_annotated});
    return std::move(out_);
  } catch (const Error& error) {
    fail("line {}: {}", number_, error.what());
  }

 private:
  /// Moves on to the next line, and returns it trimmed.
  std::string_view next(std::string_view expected) {
    if (rest_.empty()) fail("the file ends before {}: it is cut short", expected);
    ++number_;
    line_ = take_until(rest_, "\n");
    if (line_.ends_with('\r')) line_.remove_suffix(1);
    return trim(line_);
  }

  std::string_view peek() const { return trim(rest_.substr(0, rest_.find('\n'))); }

  std::string_view expect(std::string_view keyword) {
    if (next(keyword) != keyword) fail("expected {}, found {}", keyword, quote(trim(line_)));
    return line_;
  }

  void copy(std::string_view line) {
    out_.append(line);
    out_.append('\n');
  }

  /// Returns whether anything follows.
  bool copy_blank_lines() {
    while (!rest_.empty() && peek().empty()) copy_next("");
    return !rest_.empty();
  }

  std::string_view copy_next(std::string_view expected) {
    const std::string_view text = next(expected);
    copy(line_);
    return text;
  }

  /// Copies up to and with `end`. No section may be left open, or the next would be swallowed.
  void copy_through(std::string_view end) {
    for (std::string_view text; (text = copy_next(end)) != end;) {
      if (text == "begin_compilation" || text == "begin_cfg")
        fail("expected {} before {}", end, text);
    }
  }

  std::string_view read_name() {
    std::string_view text = next("a name");
    if (!consume(text, "name \"") || !text.ends_with('"'))
      fail("expected name \"...\", found {}", quote(trim(line_)));
    return text.substr(0, text.size() - 1);
  }

  static void check_isa(std::string_view name, std::string_view architecture, Warnings& warnings) {
    const size_t at = name.find("isa:");
    if (at == std::string_view::npos || architecture.empty()) {
      warnings.push_back({Warning::Kind::no_instruction_set});
      return;
    }
    name.remove_prefix(at + 4);
    const std::string_view isa(name.begin(), std::ranges::find_if(name, [](unsigned char c) {
                                 return std::isalnum(c) == 0 && c != '_';
                               }));
    if (!can_run(architecture, isa))
      fail("the CFG is for {}, but the recordings are from {}", isa, architecture);
  }

  void annotate_compilation(std::string_view name) {
    const auto sampled = counts_.methods.find(name);
    method_ = sampled == counts_.methods.end() ? nullptr : &sampled->second;
    copy(method_ == nullptr ? std::string(line_) : start_method(name));
    copy_through("end_compilation");
    while (copy_blank_lines() && peek() != "begin_compilation") {
      copy(expect("begin_cfg"));
      const bool is_code = read_name() == "disassembly (after)";
      copy(line_);
      if (method_ == nullptr || !is_code) {
        copy_through("end_cfg");
        continue;
      }
      while (copy_blank_lines() && peek() != "end_cfg") annotate_block();
      copy(expect("end_cfg"));
    }
  }

  /// Returns its name line, and sets the width of its listings' first column.
  std::string start_method(std::string_view name) {
    ++annotated_;
    std::string shares;
    width_ = 0;
    for (size_t event = 0; event < counts_.events.size(); ++event) {
      shares += fmt::format("{}{}: {:05.2f}%", event == 0 ? "" : ", ", counts_.events[event],
                            percent_of(method_->total[event], counts_.total[event]));
      for (const auto& [offset, counts] : method_->by_offset)
        width_ = std::max(width_, counter_text(event, counts[event], 0).size());
    }
    return fmt::format("  name \"[{}] {}\"", shares, name);
  }

  std::string counter_text(size_t event, uint64_t count, size_t width) const {
    const std::string_view name = counts_.events[event];
    return fmt::format("{}: {:>{}}", name,
                       fmt::format("{} ({:.2f}%)", count, percent_of(count, method_->total[event])),
                       std::max(width, name.size() + 3) - name.size() - 2);
  }

  /// The flags come before the code whose counts they show, so what lies between is held back.
  void annotate_block() {
    copy(expect("begin_block"));
    std::string_view flags;
    while (!consume(flags = next("a block's flags"), "flags")) {
      if (flags == "begin_HIR" || flags == "end_block")
        fail("expected the block's flags before {}", flags);
      copy(line_);
    }
    Buffer before_flags = std::exchange(out_, Buffer());
    copy_through("begin_HIR");
    Counts block(counts_.events.size());
    for (std::string_view text; (text = copy_next("end_HIR")) != "end_HIR";) {
      if (!text.empty() && !text.ends_with(end_of_instruction)) annotate_listing(block);
    }
    copy_blank_lines();
    copy(expect("end_block"));
    const Buffer after_flags = std::exchange(out_, std::move(before_flags));
    copy(flags_line(block, trim(flags)));
    out_.append(after_flags.view());
  }

  void annotate_listing(Counts& block) {
    for (std::string_view text; (text = next(end_of_instruction)) != end_of_instruction;) {
      std::string_view digits = text.substr(0, text.find(':'));
      consume(digits, "0x");
      const std::optional<uint64_t> offset = parse_number(digits, 16);
      if (text.empty()) continue;
      if (!offset || text.find(':') == std::string_view::npos)
        fail("expected an instruction's offset, as in 0x1c:, found {}", quote(text));
      const auto sampled = method_->by_offset.find(*offset);
      if (sampled == method_->by_offset.end()) {
        copy(fmt::format("_{:{}}{}", "", width_, text));
        continue;
      }
      add_counts(block, sampled->second);
      copy(fmt::format("{} {}", counter_text(0, sampled->second[0], width_), text));
      for (size_t event = 1; event < block.size(); ++event)
        copy(counter_text(event, sampled->second[event], width_));
    }
    copy(line_);
  }

  /// Padded to the longest that it could be, as perf2cfg does.
  std::string flags_line(const Counts& block, std::string_view original) const {
    std::string line = "    flags";
    size_t width = line.size() + heat_flag(100).size();
    for (size_t event = 0; event < block.size(); ++event) {
      const auto flag = [&](double percent) {
        return fmt::format(" \"{}: {:05.2f}%\"", counts_.events[event], percent);
      };
      line += flag(percent_of(block[event], method_->total[event]));
      width += flag(method_->has_event[event] ? 100 : 0).size();
    }
    line += heat_flag(percent_of(block[counts_.primary], method_->total[counts_.primary]));
    while (!(original = trim(original)).empty()) {
      if (!consume(original, "\"")) fail("expected a quoted flag, found {}", quote(original));
      const std::string flag = fmt::format(" \"{}\"", take_until(original, "\""));
      line += flag;
      width += flag.size();
    }
    line.resize(std::max(width, line.size()), ' ');
    return line;
  }

  std::string_view rest_;
  std::string_view line_;
  size_t number_ = 0;
  const MethodCounts& counts_;
  const Method* method_ = nullptr;
  size_t width_ = 0;
  size_t annotated_ = 0;
  Buffer out_;
};

}  // namespace

Buffer annotate_cfg(std::string_view cfg, const MethodCounts& counts, std::string_view architecture,
                    Warnings& warnings) {
  io::refuse_utf16(cfg);
  return Annotator(cfg, counts).run(architecture, warnings);
}

}  // namespace profmill::perf
