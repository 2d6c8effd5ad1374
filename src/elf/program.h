#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "elf/file.h"

namespace profmill::elf {

/// Machine code, and the address at which it starts.
struct Code {
  uint64_t address = 0;
  std::string_view bytes;

  uint64_t end() const { return address + bytes.size(); }
};

/// The code and symbols of an executable, a library, a kernel or a kernel module. Of a module, only
/// `.text` counts, and it starts at 0. Thread-safe.
class Program {
 public:
  /// Takes the symbols from `debug_path` if the binary has none, and that is not empty. Throws
  /// Error if either file is damaged, or if the binary has no code.
  Program(File binary, std::string debug_path);

  const std::string& path() const { return binary_.path(); }
  /// The file that should have its DWARF.
  const std::string& dwarf_path() const { return debug_path_.empty() ? path() : debug_path_; }
  uint16_t machine() const { return binary_.machine(); }

  /// A kernel or module, which patches its own code while it runs.
  bool patches_itself() const { return binary_.is_relocatable() || !kernel_marks_.empty(); }
  bool is_module() const { return binary_.is_relocatable(); }
  bool has_flow_sensitive_discriminators() const { return is_flow_sensitive_; }
  /// False if only the exported symbols are left.
  bool has_all_symbols() const { return has_all_symbols_; }

  std::span<const Segment> segments() const { return segments_; }
  uint64_t first_code_address() const { return code_.front().address; }

  /// The address of `_text` or `_stext`, by which a recording says where the kernel lay.
  std::optional<uint64_t> kernel_mark(std::string_view name) const;

  /// By address, and among aliases in the table's order. One without a size has been given the
  /// space up to the next.
  std::span<const Symbol> functions() const { return functions_; }
  std::span<const Symbol> functions_at(uint64_t address) const;
  /// The first of the aliases that hold the address; or null.
  const Symbol* function_around(uint64_t address) const;

  /// The stubs of the procedure linkage table, each named after the function that it calls.
  std::span<const Symbol> stubs() const { return stubs_; }

  /// The code from `begin` to `end`, or to the end of its section. Empty if `begin` is in no code.
  Code code_between(uint64_t begin, uint64_t end) const;

 private:
  void read_symbols();
  void give_sizes();
  void read_stubs();

  File binary_;
  std::string debug_path_;
  std::optional<File> debug_file_;
  std::vector<Segment> segments_;
  /// One for each section, by address.
  std::vector<Code> code_;
  std::vector<Symbol> functions_;
  std::vector<Symbol> stubs_;
  std::map<std::string_view, uint64_t> kernel_marks_;
  bool is_flow_sensitive_ = false;
  bool has_all_symbols_ = true;
};

}  // namespace profmill::elf
