// Where a profile holds its names. Each kind lists them in its `names.h`, and both redaction and
// `profmill check` go by that list alone. So a format that brings a new place adds it there.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "names/name_table.h"

namespace profmill {

enum class NamePlace : uint8_t {
  function,
  context,
  inlinee,
  call_target,
  vtable,
  symbol,
  source_file,
  module,
  trace,
};

inline constexpr auto place_names =
    std::to_array<std::string_view>({"function", "context", "inlinee", "call target", "vtable",
                                     "symbol list", "source file", "module", "temporal trace"});

struct NameUse {
  NameId name = NameId::empty;
  /// One bit for each `NamePlace`.
  uint16_t places = 0;

  bool is_in(NamePlace place) const { return (places >> static_cast<unsigned>(place) & 1) != 0; }

  /// Such as "function, call target".
  std::string places_text() const {
    std::string text;
    for (size_t i = 0; i < place_names.size(); ++i) {
      if (is_in(static_cast<NamePlace>(i)))
        text.append(text.empty() ? "" : ", ").append(place_names[i]);
    }
    return text;
  }
};

/// Gathers the uses of the names that are in a table by now. Thread-safe.
class NameCollector {
 public:
  explicit NameCollector(const NameTable& names) : places_(names.size()) {}

  void add(NameId name, NamePlace place) {
    const auto bit = static_cast<uint16_t>(1U << static_cast<unsigned>(place));
    std::atomic<uint16_t>& places = places_[index_of(name)];
    // Reading first keeps the cache lines shared between threads.
    if ((places.load(std::memory_order_relaxed) & bit) == 0)
      places.fetch_or(bit, std::memory_order_relaxed);
  }

  /// One for each name, in an order that must not show in a result.
  std::vector<NameUse> uses() const {
    std::vector<NameUse> all;
    for (size_t id = 1; id < places_.size(); ++id) {
      if (places_[id] != 0) all.push_back({static_cast<NameId>(id), places_[id]});
    }
    return all;
  }

 private:
  std::vector<std::atomic<uint16_t>> places_;
};

}  // namespace profmill
