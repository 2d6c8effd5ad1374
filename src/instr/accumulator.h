#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "instr/dump.h"
#include "instr/record_merger.h"
#include "profile/inexact.h"
#include "profmill/warning.h"

namespace profmill::instr {

/// Merges many inputs into one profile. The calls are those of `sample::Accumulator`.
class Accumulator {
 public:
  /// Without the binary ids and the names of vtables.
  using Header = Properties;

  struct Part {
    struct Place {
      uint32_t list = 0;
      uint32_t record = 0;
      /// The name's number within its shard.
      uint32_t slot = 0;
    };

    Dump dump;
    Origin origin;
    std::vector<std::vector<Place>> records_by_shard;
    /// In place of records, the functions of a sum; and those of them that were inexact.
    std::vector<std::vector<Function>> sum_by_shard;
    std::vector<std::vector<InexactFunction>> inexact_by_shard;

    RecordView operator[](const Place& place) const { return dump.lists[place.list][place.record]; }
    const Outline& outline(const Place& place) const {
      return dump.lists[place.list].outline(place.record);
    }
  };

  Accumulator(std::shared_ptr<NameTable> names, size_t shards, bool sources_apart);

  Part prepare(Dump dump, const Origin& origin) const;
  bool admit(const Part& part, const std::string& path);
  void fold(Part& part, size_t shard);
  static Header header_of(const Part& part);
  Part prepare_sum(const Header& header, Profile sum, const Origin& origin) const;
  static void select(Part& part, const std::function<bool(uint64_t)>& is_wanted);
  Profile finish(Warnings& warnings) &&;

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

    /// The shard's records, without the idle ones that are known.
    std::vector<Part::Place> news_in(const Part& part, size_t shard) const;
    void fetch_ahead(const Part& part, std::span<const Part::Place> next) const;
  };

  struct Shard {
    /// By source, or all under 0.
    std::map<uint32_t, Functions> functions;
    RecordMerger merger;
  };

  /// The first input with each combination of flags, to name in a refusal.
  struct Witness {
    std::string path;
    Properties properties;
  };

  Functions& functions_for(size_t shard, uint32_t source);
  void fold_sum(Part& part, size_t shard);

  Profile result_;
  std::vector<Shard> shards_;
  bool sources_apart_;
  std::vector<Witness> witnesses_;
};

/// The names in an input, in no order and perhaps repeated.
std::vector<NameId> distinct_names(const Accumulator::Part& part);

}  // namespace profmill::instr
