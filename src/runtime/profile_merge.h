#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "runtime/kinds.h"
#include "runtime/merge.h"

namespace profmill {

/// Merges compiler profiles, and takes the result through the passes to its file.
class ProfileMerge : public Merge {
 public:
  explicit ProfileMerge(const Setting& setting);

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
  bool is_newer(size_t input, size_t than) const;

  AnyAccumulator accumulator_;
  std::vector<Loaded> inputs_;
  /// The last valid input so far, and its names.
  std::optional<size_t> latest_;
  std::vector<NameId> latest_names_;
};

}  // namespace profmill
