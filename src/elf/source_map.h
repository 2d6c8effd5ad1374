// Says which function and line each address of a program belongs to, by its DWARF.
//
// Asking libdw about one address at a time takes up to 36 ms for each in C++. So the functions are
// indexed once, and each one that is wanted is then read whole, with all calls inlined into it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "elf/dwarf.h"
#include "elf/line_table.h"
#include "elf/program.h"

namespace profmill::elf {

/// The compilers that differ in their names or discriminators. rustc counts as Clang.
enum class Compiler : uint8_t { clang, gcc_to_15, gcc_from_16 };

/// A function that has code.
struct SourceFunction {
  /// As the linker knows it, if the compiler has stated that.
  std::string_view name;
  Compiler compiler = Compiler::clang;
  /// More than one if, say, its cold blocks have been moved away.
  std::vector<AddressRange> ranges;
  uint32_t unit = 0;
  uint64_t entry = 0;
};

/// A function's body, or a call that is inlined into it.
struct Scope {
  std::string_view name;
  /// Where the function is declared; 0 if that is not stated.
  uint32_t start_line = 0;
  /// The rest is for an inlined call. The index of the scope that makes it, and where.
  uint32_t caller = 0;
  SourceLine call;
  std::vector<AddressRange> ranges;
};

/// The texts that it returns live as long as it does. Errors name the file.
class SourceMap {
 public:
  /// Gets a function's index, and its scopes: the body first, and each caller before its calls.
  using Describe = std::function<void(size_t function, std::span<const Scope>, const LineTable&)>;

  explicit SourceMap(const Program& program);

  /// In the order of the file.
  std::span<const SourceFunction> functions() const { return functions_; }

  size_t unit_count() const { return readers_.front().units().size(); }
  /// The names of the `.dwo` files that could not be found.
  std::span<const std::string_view> missing_files() const { return missing_files_; }

  /// The names of all functions and of all that is inlined into them, in no order.
  std::vector<std::string_view> all_names();

  /// Calls `describe` for each of these functions, whose indexes must rise, on several threads.
  void read_scopes(std::span<const size_t> wanted, const Describe& describe);

 private:
  /// Calls `read(i, units)` for each i in [0, count). `units` are the calling thread's own.
  void in_parallel(size_t count, const std::function<void(size_t, std::span<const Unit>)>& read);

  const Program& program_;
  File file_;
  std::vector<DebugInfo> readers_;
  std::vector<SourceFunction> functions_;
  std::vector<std::string_view> missing_files_;
};

}  // namespace profmill::elf
