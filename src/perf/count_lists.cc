// Each list is a line with its length, and then so many lines:
//
//   1                  1                   AutoFDO has these three lists. llvm-profgen leaves out
//   the 910-91b:31         910-91b:31          addresses, and may repeat its pair of lists.
//   simpleperf 1                  1                   follows each binary's lists with comments
//   that give its 914:1              91b->910:32         build id and path.
//   1
//   91b->910:32
//
// The items tell which list they are in, so the reader does not need to know the tool.

#include <algorithm>

#include "elf/instructions.h"
#include "io/lines.h"
#include "perf/step_readers.h"
#include "perf/text_fields.h"

namespace profmill::perf {
namespace {

uint64_t address_in(const elf::Program& program, AddressBase base, uint64_t listed) {
  constexpr uint64_t page_size = 4096;
  const std::span segments = program.segments();
  const auto code = std::ranges::find_if(segments, &elf::Segment::is_code);
  if (base == AddressBase::file || code == segments.end())
    return elf::code_address(segments, listed).value_or(Step::stray);
  if (base == AddressBase::first_segment) listed += segments.front().address;
  if (base == AddressBase::code_segment) listed += code->address / page_size * page_size;
  return listed < Step::stray ? listed : Step::stray;
}

/// Decodes from the start of the function that holds the address, since only that is sure to be
/// the start of an instruction.
std::optional<elf::Flow> flow_at(const elf::Program& program, uint64_t address) {
  constexpr uint64_t longest_instruction = 15;
  const elf::Symbol* const function = program.function_around(address);
  if (function == nullptr) return std::nullopt;
  const std::vector<elf::Instruction> instructions = elf::decode(
      program.code_between(function->address, address + longest_instruction), program.machine());
  const auto found = std::ranges::find(instructions, address, &elf::Instruction::address);
  return found == instructions.end() ? std::nullopt : std::optional(found->flow);
}

/// Nothing in a file says what its addresses count from. With the right base, nearly every range
/// ends in a branch; with a wrong one, few do.
AddressBase likeliest_base(const elf::Program& program, std::span<const CountedStep> steps,
                           bool has_branches) {
  constexpr size_t most_tried = 200;
  const auto score = [&](AddressBase base) {
    size_t fitting = 0;
    for (size_t i = 0; i < steps.size(); i += steps.size() / most_tried + 1) {
      const std::optional<elf::Flow> flow =
          flow_at(program, address_in(program, base, steps[i].step.end));
      if (flow && (!has_branches || flow != elf::Flow::goes_on)) ++fitting;
    }
    return fitting;
  };
  constexpr std::array bases = {AddressBase::file, AddressBase::code_segment,
                                AddressBase::first_segment, AddressBase::zero};
  std::array<size_t, bases.size()> scores{};
  std::ranges::transform(bases, scores.begin(), score);
  return bases.at(static_cast<size_t>(std::ranges::max_element(scores) - scores.begin()));
}

class ListReader {
 public:
  ListReader(std::optional<AddressBase> base, Attribution& attribution)
      : base_(base), attribution_(attribution) {}

  void read(io::InputStream& stream) {
    io::for_each_line(stream, [this](std::string_view line) { read_line(trim(line)); });
    if (items_left_ > 0)
      fail("the file ends {} before the end of a list: it is cut short",
           count_of(items_left_, "line"));
    if (!ranges_.empty() && branches_.empty() && lists_ == 1)
      fail("the file ends after its ranges: it is cut short");
    end_binary(nullptr);
  }

 private:
  void read_line(std::string_view line) {
    // A line in brackets starts a calling context. The contexts are added up.
    if (line.empty() || line.starts_with('#') || line.starts_with('[')) return;
    if (consume(line, "//")) return read_comment(trim(line));
    if (items_left_ > 0) return read_item(line);
    items_left_ = parse_count(line, "the length of a list");
    ++lists_;
  }

  void read_comment(std::string_view text) {
    if (consume(text, "build_id:")) {
      build_id_ = parse_build_id(trim(text));
    } else if (items_left_ == 0 && lists_ >= 3 && (build_id_ || text.find_first_of("/[") == 0)) {
      const Mapping file{.path = std::string(text),
                         .in_kernel = text.starts_with(kernel_name),
                         .build_id = std::exchange(build_id_, {}).value_or("")};
      end_binary(&file);
    }
  }

  void read_item(std::string_view line) {
    --items_left_;
    if (line.find(':') == std::string_view::npos)
      fail("expected BEGIN-END:N, ADDRESS:N or FROM->TO:N, found {}", quote(line));
    std::string_view places = take_until(line, ":");
    const uint64_t count = parse_count(line, "the count");
    const bool is_pair = places.find('-') != std::string_view::npos;
    const uint64_t first = parse_address(take_until(places, "-"));
    if (!is_pair) {
      addresses_.push_back({{first, first}, count});
    } else if (consume(places, ">")) {
      branches_.push_back({{.end = first, .target = parse_address(places)}, count});
    } else {
      ranges_.push_back({{first, parse_address(places)}, count});
    }
  }

  /// Without a file, the lists are those of the only binary.
  void end_binary(const Mapping* file) {
    // Some scripts write plain samples as ranges of one instruction.
    const bool has_branches =
        !branches_.empty() || std::ranges::any_of(ranges_, [](const CountedStep& range) {
          return range.step.begin != range.step.end;
        });
    std::vector<CountedStep> steps = std::exchange(ranges_.empty() ? addresses_ : ranges_, {});
    uint64_t ranges = 0;
    for (const CountedStep& range : steps) ranges = saturating_add(ranges, range.count);
    steps.insert(steps.end(), branches_.begin(), branches_.end());
    addresses_ = branches_ = {};
    lists_ = 0;
    if (steps.empty()) return;

    RecordingTotals& totals = attribution_.totals();
    totals.ranges = saturating_add(totals.ranges, ranges);
    const std::optional<uint32_t> binary =
        file == nullptr ? attribution_.only_binary()
                        : attribution_.identify(*file, file->build_id, ranges);
    if (!binary) return;
    if (std::exchange(totals.has_branches, has_branches) == !has_branches)
      fail("only some of its binaries have ranges; the others have plain samples");
    add_steps(*binary, steps, has_branches);
  }

  void add_steps(uint32_t binary, std::span<const CountedStep> steps, bool has_branches) {
    const elf::Program& program = attribution_.program_of(binary);
    const AddressBase base = base_ ? *base_ : likeliest_base(program, steps, has_branches);
    const auto address = [&](uint64_t listed) {
      return listed == Step::absent ? listed : address_in(program, base, listed);
    };
    for (const auto& [listed, count] : steps) {
      // simpleperf writes an unknown target as 0, and a module's call to the kernel as a branch to
      // itself.
      if (count == 0 ||
          (!listed.has_range() && (listed.target == 0 || listed.target == listed.end)))
        continue;
      attribution_.add(binary, {address(listed.begin), address(listed.end), address(listed.target)},
                       count);
    }
  }

  std::optional<AddressBase> base_;
  Attribution& attribution_;
  uint64_t items_left_ = 0;
  /// The rest is of the binary that is being read.
  size_t lists_ = 0;
  std::vector<CountedStep> ranges_;
  std::vector<CountedStep> addresses_;
  std::vector<CountedStep> branches_;
  std::optional<std::string> build_id_;
};

}  // namespace

/// Up to three lengths may come before the first item, and a context before those.
bool is_count_lists(std::string_view start) {
  bool has_length = false;
  for (std::string_view line : first_lines(start, 5)) {
    if (line.starts_with('[') && line.ends_with(']')) continue;
    if (!is_digits(line)) {
      return has_length && line.find(':') != std::string_view::npos &&
             try_address(line.substr(0, line.find_first_of("-:")));
    }
    has_length = true;
  }
  return has_length &&
         std::ranges::count(first_lines(start, 5), "0") == std::ssize(first_lines(start, 5));
}

void read_count_lists(io::InputStream& stream, std::optional<AddressBase> base,
                      Attribution& attribution) {
  ListReader(base, attribution).read(stream);
}

}  // namespace profmill::perf
