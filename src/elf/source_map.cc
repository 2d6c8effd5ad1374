#include "elf/source_map.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include <boost/unordered/unordered_flat_map.hpp>

#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::elf {
namespace {

/// `DW_AT_GNU_discriminator`, which the header of libdw lacks.
constexpr unsigned discriminator_attribute = 0x2136;

/// Such as "GNU C++17 12.2.0 -O2".
Compiler compiler_of(std::string_view producer) {
  if (!producer.starts_with("GNU ")) return Compiler::clang;
  while (!producer.empty() && !is_digit(producer.front())) take_until(producer, " ");
  return parse_number(take_while(producer, is_digit)) >= 16U ? Compiler::gcc_from_16
                                                             : Compiler::gcc_to_15;
}

/// What an entry and its origins say about a function.
struct Declaration {
  std::string_view linkage_name;
  std::string_view short_name;
  std::optional<uint64_t> line;
  /// The last of the origins that was looked at.
  Entry entry;

  explicit Declaration(const Entry& function) : entry(function) {
    constexpr int longest_chain = 16;
    for (int links = 0; links < longest_chain; ++links) {
      for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
        if (linkage_name.empty() && entry.has(attribute)) linkage_name = entry.text(attribute);
      }
      if (!line && entry.has(DW_AT_decl_line)) line = entry.number(DW_AT_decl_line);
      if (!linkage_name.empty() && line) return;
      if (short_name.empty() && entry.has(DW_AT_name)) short_name = entry.text(DW_AT_name);
      const std::optional<Entry> origin = entry.origin();
      if (!origin) return;
      entry = *origin;
    }
  }

  std::string_view name() const { return linkage_name.empty() ? short_name : linkage_name; }
};

/// The linker gives the code that it drops an address outside the program, usually 0.
std::vector<AddressRange> live_ranges(const Entry& entry, const Program& program) {
  std::vector<AddressRange> ranges = entry.ranges();
  std::erase_if(ranges, [&](const AddressRange& range) {
    return program.code_between(range.begin, range.end).bytes.empty();
  });
  return ranges;
}

std::vector<SourceFunction> functions_in(const Entry& top, uint32_t unit, const Program& program) {
  const Compiler compiler = compiler_of(top.text(DW_AT_producer));
  std::vector<SourceFunction> functions;
  top.walk([&](const Entry& entry, std::span<const Entry>) {
    const int tag = entry.tag();
    if (tag == DW_TAG_subprogram && (entry.has(DW_AT_low_pc) || entry.has(DW_AT_ranges))) {
      SourceFunction function{Declaration(entry).name(), compiler, live_ranges(entry, program),
                              unit, entry.offset()};
      if (!function.name.empty() && !function.ranges.empty())
        functions.push_back(std::move(function));
    }
    return tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type;
  });
  return functions;
}

/// Reads the scopes of the functions of one unit.
class ScopeReader {
 public:
  explicit ScopeReader(Compiler compiler) : compiler_(compiler) {}

  std::span<const Scope> read(const Entry& function) {
    scopes_ = {scope_of(function)};
    // For each level of the walk, the scope that its entries lie in.
    std::vector<uint32_t> callers = {0};
    function.walk([&](const Entry& entry, std::span<const Entry> parents) {
      const int tag = entry.tag();
      if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) return false;
      callers.resize(parents.size());
      callers.push_back(tag == DW_TAG_lexical_block ? callers.back()
                                                    : add_call(entry, callers.back()));
      return true;
    });
    return scopes_;
  }

 private:
  Scope scope_of(const Entry& function) const {
    const Declaration declaration(function);
    std::optional<uint64_t> line = declaration.line;
    // GCC gives a lambda's body no line, but the class around it has the lambda's.
    if (!line && compiler_ != Compiler::clang && declaration.short_name.starts_with("operator()")) {
      if (const std::optional<Entry> closure = declaration.entry.parent())
        line = closure->number(DW_AT_decl_line);
    }
    return {declaration.name(), static_cast<uint32_t>(line.value_or(0))};
  }

  uint32_t add_call(const Entry& call, uint32_t caller) {
    const Entry callee = call.origin().value_or(call);
    const auto [known, is_new] = callees_.try_emplace(callee.identity());
    if (is_new) known->second = scope_of(callee);
    Scope& scope = scopes_.emplace_back(known->second);
    const auto number = [&](unsigned attribute) {
      return static_cast<uint32_t>(call.has(attribute) ? call.number(attribute).value_or(0) : 0);
    };
    scope.caller = caller;
    scope.call = {number(DW_AT_call_line), number(discriminator_attribute)};
    scope.ranges = call.ranges();
    return static_cast<uint32_t>(scopes_.size() - 1);
  }

  Compiler compiler_;
  boost::unordered_flat_map<const void*, Scope> callees_;
  std::vector<Scope> scopes_;
};

}  // namespace

SourceMap::SourceMap(const Program& program) : program_(program), file_(program.dwarf_path()) {
  try {
    // They share the file's sections, so all are opened before any thread reads.
    do {
      readers_.emplace_back(file_);
    } while (readers_.size() < std::min(worker_count(), unit_count()));
  } catch (const Error& error) {
    fail("{}: {}", file_.path(), error.what());
  }
  std::vector<std::vector<SourceFunction>> by_unit(unit_count());
  missing_files_.resize(unit_count());
  in_parallel(unit_count(), [&](size_t i, std::span<const Unit> units) {
    if (const std::optional<Entry> top = units[i].top()) {
      by_unit[i] = functions_in(*top, static_cast<uint32_t>(i), program);
      return;
    }
    const Entry skeleton = units[i].skeleton();
    missing_files_[i] =
        skeleton.text(skeleton.has(DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
  });
  std::erase(missing_files_, "");
  for (std::vector<SourceFunction>& functions : by_unit)
    std::ranges::move(functions, std::back_inserter(functions_));
}

void SourceMap::in_parallel(size_t count,
                            const std::function<void(size_t, std::span<const Unit>)>& read) try {
  std::atomic<size_t> next = 0;
  for_each_index(readers_.size(), 1, [&](size_t reader) {
    for (size_t i = next++; i < count; i = next++) read(i, readers_[reader].units());
  });
} catch (const Error& error) {
  fail("{}: {}", file_.path(), error.what());
}

std::vector<std::string_view> SourceMap::all_names() {
  std::vector<size_t> all(functions_.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::vector<std::string_view>> by_unit(unit_count());
  read_scopes(all, [&](size_t function, std::span<const Scope> scopes, const LineTable&) {
    for (const Scope& scope : scopes) by_unit[functions_[function].unit].push_back(scope.name);
  });
  // Each name is stored once in a file, so its address finds the repeats without reading it.
  const auto address_of = [](std::string_view name) { return name.data(); };
  std::vector<std::string_view> names;
  for (std::vector<std::string_view>& of_unit : by_unit) {
    std::ranges::sort(of_unit, {}, address_of);
    std::ranges::unique_copy(std::exchange(of_unit, {}), std::back_inserter(names), {}, address_of);
  }
  return names;
}

void SourceMap::read_scopes(std::span<const size_t> wanted, const Describe& describe) {
  std::vector<std::span<const size_t>> by_unit;
  while (!wanted.empty()) {
    const auto end = std::ranges::find_if(wanted, [&](size_t function) {
      return functions_[function].unit != functions_[wanted.front()].unit;
    });
    by_unit.emplace_back(wanted.begin(), end);
    wanted = {end, wanted.end()};
  }
  // The largest first, so that no thread is left with one of those at the end.
  std::ranges::stable_sort(by_unit, std::greater(), &std::span<const size_t>::size);
  const Section* const section = file_.find_section(".debug_line");
  const std::string_view programs = section == nullptr ? "" : file_.contents(*section);

  in_parallel(by_unit.size(), [&](size_t i, std::span<const Unit> units) {
    const SourceFunction& first = functions_[by_unit[i].front()];
    const Unit& unit = units[first.unit];
    const std::optional<Entry> top = unit.top();
    if (!top) fail("a .dwo file has gone while it was being read");
    const std::optional<uint64_t> offset = unit.skeleton().number(DW_AT_stmt_list);
    const LineTable lines =
        offset ? LineTable(programs, *offset, program_.first_code_address()) : LineTable();
    ScopeReader reader(first.compiler);
    for (const size_t function : by_unit[i])
      describe(function, reader.read(top->in_same_file(functions_[function].entry)), lines);
  });
}

}  // namespace profmill::elf
