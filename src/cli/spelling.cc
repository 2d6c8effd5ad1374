#include "cli/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace profmill {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      diagonal = std::exchange(
          row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == b[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> nearest(std::string_view typed,
                                        const std::vector<std::string_view>& choices) {
  std::optional<std::string_view> best;
  size_t least = std::max<size_t>(2, typed.size() / 3) + 1;
  for (const std::string_view choice : choices) {
    size_t distance = edit_distance(typed, choice);
    if (typed.size() >= 4 && choice.find(typed) != std::string_view::npos)
      distance = std::min<size_t>(distance, 2);
    if (distance >= least || distance >= choice.size()) continue;
    best = choice;
    least = distance;
  }
  return best;
}

}  // namespace profmill
