#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "runtime/kinds.h"
#include "runtime/merge.h"
#include "runtime/stored.h"

namespace profmill {

/// Merges compiler profiles, and takes the result through the passes to its file.
class ProfileMerge : public Merge {
 public:
  /// With `partial`, the sum goes there in place of all that.
  explicit ProfileMerge(const Setting& setting, PartialMerge* partial = nullptr);

  void fold(size_t input, size_t shard) override;
  void release(size_t input) override { inputs_[input].part.reset(); }

 private:
  struct Part {
    AnyAccumulator::Part counts;
    /// Only if renamed functions are to be matched.
    std::vector<NameId> names;
  };

  struct Loaded {
    Origin origin;
    Codec codec = Codec::none;
    std::unique_ptr<Part> part;
  };

  void read(size_t input, io::Decoded& decoded, std::vector<std::string>& warnings) override;
  bool accept(size_t input, const std::string& path) override;
  void complete() override;

  PartialMerge* partial_;
  AnyAccumulator accumulator_;
  std::vector<Loaded> inputs_;
  /// The last valid input so far, and its names.
  std::optional<size_t> latest_;
  std::vector<NameId> latest_names_;
};

}  // namespace profmill
