#pragma once

#include <functional>
#include <string_view>

#include <nlohmann/json.hpp>

#include "io/sink.h"

namespace profmill {

using Json = nlohmann::ordered_json;

/// An array of `convert(item)` for each item.
template <class Items, class Convert>
Json array_of(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

/// For the rows of a profile's summary.
template <class Rows>
Json cutoffs_json(const Rows& rows) {
  return array_of(rows, [](const auto& row) {
    return Json{{"cutoff", row.cutoff}, {"minimum", row.minimum}, {"counts", row.counts}};
  });
}

/// Writes `object`, which must not be empty, with one more key: an array too large to build whole.
/// Its items are made in parallel, and each takes one line.
void write_with_array(const Json& object, std::string_view key, size_t size,
                      const std::function<Json(size_t)>& item, io::Sink& out);

}  // namespace profmill
