#include "perf/hotspots.h"

#include <fnmatch.h>

#include <algorithm>
#include <functional>
#include <unordered_set>

#include <boost/container_hash/hash.hpp>
#include <fmt/ranges.h>

#include "util/fail.h"
#include "util/parallel_sort.h"
#include "util/strings.h"

namespace profmill::perf {
namespace {

struct Filter {
  std::string_view noun;
  NameId Place::* field;
  std::function<bool(const std::string& wanted, const std::string& name)> matches;
};

std::string what_there_is(const Hotspots& hotspots, const std::vector<Row>& totals,
                          const Filter& filter) {
  constexpr size_t longest = 12;
  if (totals.empty()) return "there are no samples";
  std::vector<std::string_view> names;
  for (const Row& row : std::span(totals).first(std::min(longest, totals.size())))
    names.push_back(hotspots.text(row.place.*filter.field));
  return fmt::format(
      "there are samples of {}{}", fmt::join(names, ", "),
      totals.size() > longest ? fmt::format(" and {} more", totals.size() - longest) : "");
}

void keep(Hotspots& hotspots, const std::vector<std::string>& wanted, const Filter& filter,
          Warnings& warnings) {
  if (wanted.empty()) return;
  const std::vector<Row> totals = totals_by(hotspots, filter.field);
  std::unordered_set<NameId> kept;
  std::vector<std::string> unmatched;
  for (const std::string& one : wanted) {
    bool matched = false;
    for (const Row& row : totals) {
      if (!filter.matches(one, std::string(hotspots.text(row.place.*filter.field)))) continue;
      kept.insert(row.place.*filter.field);
      matched = true;
    }
    if (!matched) unmatched.push_back(quote(one));
  }
  if (!unmatched.empty()) {
    std::string message =
        fmt::format("no {} matches {}; {}", filter.noun, fmt::join(unmatched, " or "),
                    what_there_is(hotspots, totals, filter));
    if (kept.empty()) throw Error(message);
    warnings.push_back({Warning::Kind::matched_nothing, {}, std::move(message)});
  }
  std::erase_if(hotspots.rows,
                [&](const Row& row) { return !kept.contains(row.place.*filter.field); });
}

}  // namespace

size_t RowSums::Hash::operator()(const Place& place) const noexcept {
  size_t hash = place.offset;
  for (const NameId name : {place.dso, place.method, place.event})
    boost::hash_combine(hash, index_of(name));
  return hash;
}

void RowSums::add(const Row& row) {
  if (const auto [place, is_new] = totals_.try_emplace(row.place, row.total); !is_new)
    place->second.add(row.total);
}

void RowSums::append_to(std::vector<Row>& rows) const {
  for (const auto& [place, total] : totals_) rows.push_back({place, total});
}

void sort_rows(std::vector<Row>& rows, const NameTable& names) {
  std::vector<NameId> all(names.size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<NameId>(i);
  names.sort(all);
  const std::vector<uint32_t> rank = positions_of(all, names);
  const auto key = [&](const Place& place) {
    return std::tuple(rank[index_of(place.dso)], rank[index_of(place.method)], place.offset,
                      rank[index_of(place.event)]);
  };
  sort_in_parallel(rows, [&](const Row& a, const Row& b) { return key(a.place) < key(b.place); });
}

void keep_dsos(Hotspots& hotspots, const std::vector<std::string>& globs, Warnings& warnings) {
  // Names such as `[kernel.kallsyms]` would otherwise be read as a set of letters.
  const auto matches = [](const std::string& glob, const std::string& path) {
    return glob == path || fnmatch(glob.c_str(), path.c_str(), 0) == 0 ||
           fnmatch(glob.c_str(), path.c_str() + (path.rfind('/') + 1), 0) == 0;
  };
  keep(hotspots, globs, {"DSO", &Place::dso, matches}, warnings);
}

void keep_events(Hotspots& hotspots, const std::vector<std::string>& events, Warnings& warnings) {
  keep(hotspots, events, {"event", &Place::event, std::equal_to()}, warnings);
}

std::vector<Row> totals_by(const Hotspots& hotspots, NameId Place::* name) {
  RowSums sums;
  for (const Row& row : hotspots.rows) {
    Row coarse{.total = row.total};
    coarse.place.*name = row.place.*name;
    sums.add(coarse);
  }
  std::vector<Row> rows;
  sums.append_to(rows);
  std::ranges::sort(rows, {}, [&](const Row& row) {
    return std::pair(~row.total.count, hotspots.text(row.place.*name));
  });
  return rows;
}

}  // namespace profmill::perf
