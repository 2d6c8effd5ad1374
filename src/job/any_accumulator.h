#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "job/kinds.h"

namespace profmill {

/// An accumulator for whichever kind its inputs turn out to be. The first input that is admitted
/// decides the kind for the rest. profile/accumulating.h describes the verbs.
class AnyAccumulator {
 public:
  using Loaded = Kinds::AnyLoaded;

  explicit AnyAccumulator(const AccumulatorSetup& setup) : setup_(setup), of_kinds_(setup) {}

  Loaded load(io::Decoded& decoded, const Origin& origin, Warnings& warnings);
  bool admit(Loaded& input, const std::string& path);
  void fold(Loaded& input, size_t lane);
  bool order_may_matter() const;
  AnyProfile finish(Warnings& warnings);

  static std::vector<NameId> names_in(const Loaded& input);
  static std::vector<NameId> functions_in(const Loaded& input);
  static InputSize size_of(const Loaded& input);
  static Kinds::AnyHeader header_of(const Loaded& input);
  Loaded load_sum(const Kinds::AnyHeader& header, std::optional<AnyProfile> sum,
                  const Origin& origin) const;
  static void select(Loaded& input, const std::function<bool(uint64_t)>& is_wanted);

 private:
  Loaded load_file(io::InputStream& stream, const Origin& origin, Warnings& warnings);

  AccumulatorSetup setup_;
  Kinds::Accumulators of_kinds_;
  ProfileKind kind_{};
  /// Of the first input that was admitted.
  std::optional<std::string> first_path_;
};

}  // namespace profmill
