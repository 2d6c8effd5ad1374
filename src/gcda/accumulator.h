// Adds up runs. A run is read and checked whole before any of it is added: `admit` compares the
// outline of each of its files with the first that was seen, and `fold` then adds only counts.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "gcda/format.h"
#include "io/codec.h"
#include "profile/accumulating.h"
#include "profmill/warning.h"

namespace profmill::gcda {

/// See profile/accumulating.h.
class Accumulator {
 public:
  /// The outlines are too large to keep for each input. A shard's sum has them.
  struct Header {};

  struct Loaded {
    std::vector<ObjectFile> objects;
    /// Those of the objects that are to be folded.
    std::vector<std::vector<size_t>> by_lane;
    /// It has an item for each lane only if the input is a shard's sum.
    std::vector<std::vector<InexactFunction>> inexact_by_lane;
    InputSize size;
  };

  explicit Accumulator(const AccumulatorSetup& setup) : setup_(setup), lanes_(setup.lanes) {}

  Loaded load(const io::FolderInput& run, const Origin& origin) const;
  /// For a stream.
  Loaded load(io::InputStream& stream, const Origin& origin, Warnings& warnings) const;
  bool admit(Loaded& input, const std::string& path);
  void fold(Loaded& input, size_t lane);
  /// The first input decides which build is the right one.
  bool order_may_matter() const { return has_admitted_; }
  Profile finish(Warnings& warnings) &&;

  static std::vector<NameId> names_in(const Loaded& input);
  static std::vector<NameId> functions_in(const Loaded& input) { return names_in(input); }
  static Header header_of(const Loaded& /*input*/) { return {}; }
  Loaded load_sum(const Header& header, Profile sum, const Origin& origin) const;
  static void select(Loaded& input, const std::function<bool(uint64_t)>& is_wanted);

 private:
  struct Known {
    Outline outline;
    /// The first input that had the file.
    std::string input;
  };

  /// By name, and by source if sources are kept apart.
  using Lane = std::map<std::pair<NameId, uint32_t>, ObjectFile>;

  Loaded weigh(std::vector<ObjectFile> objects, const Origin& origin) const;
  Loaded divide(std::vector<ObjectFile> objects) const;

  AccumulatorSetup setup_;
  std::unordered_map<NameId, Known> known_;
  std::vector<Lane> lanes_;
  std::atomic<bool> has_admitted_ = false;
};

}  // namespace profmill::gcda
