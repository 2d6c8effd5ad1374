// The lines of `perf script --show-mmap-events -F ip,brstack`:
//
//   PERF_RECORD_MMAP2 7/7: [0x5000(0x2000) @ 0x1000 08:01 21 3600]: r-xp /opt/app      a mapping
//        50c0 0x5326/0x50c0/P/-/-/0/  0x50a2/0x531d/P/-/-/0/                           a sample
//
// With `-F +pid`, each line starts with a process id. With `perf record -g`, the sample's address
// gives way to its call stack, one address on each line after a tab, and the branches follow that.

#include <algorithm>

#include "io/lines.h"
#include "perf/step_readers.h"
#include "perf/text_fields.h"

namespace profmill::perf {
namespace {

constexpr std::string_view record_prefix = "PERF_RECORD_";

std::string_view take_word(std::string_view& line) {
  take_while(line, is_blank);
  return take_while(line, [](char c) { return !is_blank(c); });
}

bool is_branch(std::string_view word) {
  return (word.starts_with("0x") || word.starts_with("0/")) && std::ranges::count(word, '/') >= 2;
}

/// `7`, or `7/8` with the thread's id.
std::optional<uint32_t> try_process(std::string_view word) {
  const std::optional<int32_t> id = parse_number<int32_t>(word.substr(0, word.find('/')));
  return id ? std::optional(static_cast<uint32_t>(*id)) : std::nullopt;
}

class ScriptReader {
 public:
  explicit ScriptReader(Attribution& attribution) : attribution_(attribution) {}

  void read(io::InputStream& stream, Warnings& warnings) {
    io::for_each_line(stream, [this](std::string_view line) { read_line(line); });
    const bool has_branches = !stacks_.steps.empty();
    const Samples& samples = has_branches ? stacks_ : addresses_;
    if (samples.count == 0) return;
    attribution_.totals().has_branches = has_branches;
    attribution_.totals().samples = samples.count;
    attribution_.add_sites(samples.steps, counter_, std::mem_fn(&Mapping::build_id));
    if (has_call_stacks_) warnings.push_back({Warning::Kind::call_stacks_unused});
  }

 private:
  struct Samples {
    StepCounts steps;
    uint64_t count = 0;
  };

  /// Samples without process ids all see the same memory, in which the latest mapping holds.
  static constexpr uint32_t any_process = UINT32_MAX - 1;

  void read_line(std::string_view line) {
    const std::string_view text = trim(line);
    const bool is_frame = line.starts_with('\t');
    const bool is_caller = std::exchange(is_in_call_stack_, is_frame && !text.empty()) && is_frame;
    has_call_stacks_ |= is_caller;
    if (text.empty() || is_comment(text) || is_caller) return;
    if (const size_t record = text.substr(0, 64).find(record_prefix);
        record != std::string_view::npos) {
      lines_have_process_ |= record > 0;
      return read_record(text.substr(record + record_prefix.size()));
    }
    if (const std::optional<uint32_t> process = try_process(text);
        lines_have_process_ && !is_frame && process &&
        text.find_first_of(" \t") == std::string_view::npos) {
      process_ = *process;
    } else if (is_digits(text) && !is_blank(line.front())) {
      times_ = parse_count(text, "how often the next sample was taken");
    } else {
      read_sample(text, is_frame);
    }
  }

  void read_sample(std::string_view rest, bool is_frame) {
    std::array<std::string_view, 2> leading;
    size_t count = 0;
    std::string_view word = take_word(rest);
    for (; !word.empty() && !is_branch(word); word = take_word(rest)) {
      if (count == leading.size()) {
        fail("expected an address and branches, found {}; run perf script with -F ip,brstack",
             quote(word));
      }
      leading.at(count++) = word;
    }
    if (count == 2) {
      const std::optional<uint32_t> process = try_process(leading[0]);
      if (!process) fail("expected a process id, found {}", quote(leading[0]));
      process_ = *process;
    }
    if (!has_mappings_) map_own_addresses();
    const uint32_t process =
        processes_.has_maps(process_) || lines_have_process_ ? process_ : any_process;
    const Thread thread{process, process};
    if (word.empty()) {
      const uint64_t address = parse_address(leading.at(count - 1));
      counter_.add_sample(processes_.stretch_at(thread, address).mapping, address, times_,
                          addresses_.steps);
      addresses_.count = saturating_add(addresses_.count, times_);
      if (!is_frame) times_ = 1;
      return;
    }
    stack_.clear();
    for (; !word.empty(); word = take_word(rest)) {
      if (!is_branch(word)) fail("expected a branch as FROM/TO/..., found {}", quote(word));
      const uint64_t from = parse_address(take_until(word, "/"));
      stack_.push_back({from, parse_address(take_until(word, "/"))});
    }
    counter_.add_stack(stack_, thread, times_, stacks_.steps);
    stacks_.count = saturating_add(stacks_.count, std::exchange(times_, 1));
  }

  /// Without any mapping, the addresses are those that the binary was linked for.
  void map_own_addresses() {
    const elf::Program& program = attribution_.program_of(attribution_.only_binary());
    for (const elf::Segment& segment : program.segments()) {
      if (segment.is_code)
        map(any_process, {program.path(), segment.address, segment.offset}, segment.size);
    }
    lines_have_process_ = false;
  }

  void map(uint32_t process, const Mapping& mapping, uint64_t size) {
    for (const uint32_t owner : {process, any_process})
      processes_.map({owner, owner}, mapping, size);
    has_mappings_ = true;
  }

  void read_record(std::string_view rest) {
    if (consume(rest, "FORK(")) {
      const std::optional<uint32_t> child = try_process(take_until(rest, ":"));
      take_until(rest, "(");
      const std::optional<uint32_t> parent = try_process(take_until(rest, ":"));
      if (child && parent) processes_.fork({*child, *child}, {*parent, *parent});
    }
    if (!take_word(rest).starts_with("MMAP")) return;
    const std::optional<uint32_t> process = try_process(take_word(rest));
    take_until(rest, "[");
    Mapping mapping{.start = parse_address(take_until(rest, "("))};
    const uint64_t size = parse_address(take_until(rest, ") @ "));
    std::string_view identity = take_until(rest, "]: ");
    mapping.file_offset = parse_address(take_word(identity));
    if (identity = trim(identity); consume(identity, "<"))
      mapping.build_id = parse_build_id(take_until(identity, ">"));
    const bool is_code = take_word(rest).find('x') != std::string_view::npos;
    mapping.path = trim(rest);
    if (!process || mapping.path.empty()) fail("the mapping lacks its process or its file");
    mapping.in_kernel = process == UINT32_MAX;
    if (is_code) map(*process, mapping, size);
  }

  Attribution& attribution_;
  Processes processes_;
  StepCounter counter_{processes_};
  /// If any line has branches, the lines without are call stacks or samples that have none.
  Samples stacks_;
  Samples addresses_;
  std::vector<Branch> stack_;

  bool has_mappings_ = false;
  bool has_call_stacks_ = false;
  bool lines_have_process_ = false;
  bool is_in_call_stack_ = false;
  /// For the next sample.
  uint32_t process_ = any_process;
  uint64_t times_ = 1;
};

}  // namespace

bool is_script_text(std::string_view start) {
  for (std::string_view line : first_lines(start, 1)) {
    if (line.substr(0, 64).find(record_prefix) != std::string_view::npos) return true;
    const std::string_view word = take_word(line);
    if (try_address(word) || is_branch(word) || try_process(word)) return true;
    // Other fields may come first, and then the reader says which it needs.
    while (!line.empty()) {
      if (is_branch(take_word(line))) return true;
    }
  }
  return false;
}

void read_script_text(io::InputStream& stream, Attribution& attribution, Warnings& warnings) {
  ScriptReader(attribution).read(stream, warnings);
}

}  // namespace profmill::perf
