// Adds up instrumentation profiles, which mostly come from runs of one program. Two things make
// that fast. Name ids are dense, so an array finds a function without hashing. And most records are
// idle: they count nothing. Each function remembers its last idle record, and skips the same one
// next time:
//
//   run 1   f: 0 0 0   added, and remembered
//   run 2   f: 0 0 0   skipped, without visiting f's counters
//   run 3   f: 4 0 1   added
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "instr/formats/raw.h"
#include "instr/model/record_merger.h"
#include "profile/accumulating.h"
#include "profmill/warning.h"

namespace profmill::instr {

/// See profile/accumulating.h.
class Accumulator {
 public:
  /// Without the binary ids, the names of vtables and the MemProf section.
  using Header = Properties;

  struct Loaded {
    struct Place {
      uint32_t list = 0;
      uint32_t record = 0;
      /// The name's number within its lane.
      uint32_t slot = 0;
    };

    ParsedInput parsed;
    Origin origin;
    std::vector<std::vector<Place>> records_by_lane;
    /// In place of records, the functions of a sum; and those of them that were inexact.
    std::vector<std::vector<Function>> sum_by_lane;
    std::vector<std::vector<InexactFunction>> inexact_by_lane;
    InputSize size;

    RecordView operator[](const Place& place) const {
      return parsed.lists[place.list][place.record];
    }
    const Outline& outline(const Place& place) const {
      return parsed.lists[place.list].outline(place.record);
    }
  };

  explicit Accumulator(const AccumulatorSetup& setup);

  Loaded load(io::InputStream& stream, const Origin& origin, Warnings& warnings);
  bool admit(Loaded& input, const std::string& path);
  void fold(Loaded& input, size_t lane);
  bool order_may_matter() const { return order_may_matter_; }
  Profile finish(Warnings& warnings) &&;

  static std::vector<NameId> names_in(const Loaded& input) { return input.parsed.record_names(); }
  static std::vector<NameId> functions_in(const Loaded& input) { return names_in(input); }
  static Header header_of(const Loaded& input);
  Loaded load_sum(const Header& header, Profile sum, const Origin& origin) const;
  static void select(Loaded& input, const std::function<bool(uint64_t)>& is_wanted);

 private:
  struct Slot {
    Function* function = nullptr;
    /// The last idle record that was added without a conflict. The same again changes nothing.
    Outline idle;
    std::optional<uint32_t> idle_source;
  };

  /// Name ids are dense, so a plain array finds a function.
  struct Functions {
    std::deque<Function> all;
    std::vector<Slot> by_name;

    /// The lane's records, without the idle ones that are known.
    std::vector<Loaded::Place> changes_in(const Loaded& input, size_t lane) const;
    void fetch_ahead(const Loaded& input, std::span<const Loaded::Place> next) const;
  };

  struct Lane {
    /// By source, or all under 0.
    std::map<uint32_t, Functions> functions;
    RecordMerger merger;
    /// Room for a record whose counts are scaled.
    Record scaled;
  };

  /// The first input with each combination of flags and MemProf section, to name in a refusal.
  struct FlagExample {
    std::string path;
    Properties properties;
  };

  Loaded divide(ParsedInput parsed, const Origin& origin) const;
  Functions& functions_for(size_t lane, uint32_t source);
  void admit_traces(std::vector<Trace>& traces);
  void finish_traces(Warnings& warnings);
  void fold_record(const Loaded& input, const Loaded::Place& place, Slot& slot, Lane& lane);
  void fold_sum(Loaded& input, size_t lane);

  AccumulatorSetup setup_;
  Profile result_;
  std::vector<Lane> lanes_;
  RawNameCache raw_names_;
  std::vector<FlagExample> examples_;
  std::atomic<bool> order_may_matter_ = false;
};

}  // namespace profmill::instr
