// The one place where the runtime meets the kinds of profile.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "instr/accumulator.h"
#include "instr/formats/raw.h"
#include "io/input_stream.h"
#include "profmill/job.h"
#include "profmill/warning.h"
#include "sample/accumulator.h"

namespace profmill {

/// The alternatives are in the order of `ProfileKind`.
using AnyProfile = std::variant<sample::Profile, instr::Profile>;

/// Reads inputs of either kind and merges them. Content decides the kind, and the first input that
/// is admitted settles it for the rest. The calls are those of `sample::Accumulator`.
class AnyAccumulator {
 public:
  using Part = std::variant<sample::Accumulator::Part, instr::Accumulator::Part>;
  using Header = std::variant<sample::Accumulator::Header, instr::Accumulator::Header>;

  struct Shape {
    size_t shards = 1;
    bool single_input = false;
    bool sources_apart = false;
  };

  AnyAccumulator(const std::shared_ptr<NameTable>& names, Shape shape);

  /// Thread-safe. Throws Error, without the path, for a bad input.
  Part read(io::InputStream& stream, const Reading& reading, const Origin& origin,
            Warnings& warnings);

  bool admit(Part& part, const std::string& path);
  void fold(Part& part, size_t shard);
  static Header header_of(const Part& part);
  /// `sum` may be null.
  Part prepare_sum(const Header& header, AnyProfile* sum, const Origin& origin) const;
  static void select(Part& part, const std::function<bool(uint64_t)>& is_wanted);
  /// Call after a sum is folded.
  static std::vector<InexactFunction> inexact_functions(const Part& part);
  AnyProfile finish(Warnings& warnings) &&;

 private:
  void settle_kind(ProfileKind kind, const std::string& path);

  std::shared_ptr<NameTable> names_;
  sample::Accumulator samples_;
  instr::Accumulator counters_;
  instr::RawNameCache raw_names_;
  std::optional<ProfileKind> kind_;
  std::string first_path_;
};

inline ProfileKind kind_of(const AnyProfile& profile) {
  return static_cast<ProfileKind>(profile.index());
}

/// "a sample profile" or "an instrumentation profile".
std::string_view describe(ProfileKind kind);

}  // namespace profmill
