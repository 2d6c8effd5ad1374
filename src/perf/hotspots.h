#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "names/name_table.h"
#include "perf/recording.h"
#include "profmill/warning.h"

namespace profmill::perf {

/// The totals of any number of recordings.
struct Hotspots {
  std::shared_ptr<NameTable> names = std::make_shared<NameTable>();
  std::string architecture;
  /// Each place once; by DSO, method, offset and event.
  std::vector<Row> rows;

  std::string_view text(NameId name) const { return names->text(name); }
};

/// Adds up rows by place.
class RowSums {
 public:
  void add(const Row& row);
  void append_to(std::vector<Row>& rows) const;

 private:
  struct Hash {
    size_t operator()(const Place& place) const noexcept;
  };

  std::unordered_map<Place, Total, Hash> totals_;
};

void sort_rows(std::vector<Row>& rows, const NameTable& names);

/// Keeps the rows of the DSOs that match one of the globs, or of these events; with none, all. If
/// that would leave nothing, throws Error that lists what there is. Otherwise one that matches
/// nothing gets such a warning.
void keep_dsos(Hotspots& hotspots, const std::vector<std::string>& globs, Warnings& warnings);
void keep_events(Hotspots& hotspots, const std::vector<std::string>& events, Warnings& warnings);

/// The rows added up by one of their names, with the others empty; the largest count first.
std::vector<Row> totals_by(const Hotspots& hotspots, NameId Place::* name);

}  // namespace profmill::perf
