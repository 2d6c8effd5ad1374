#include "util/string_sort.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <boost/endian/conversion.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <tbb/parallel_for_each.h>

#include "util/memory.h"
#include "util/parallel.h"
#include "util/region.h"

namespace profmill {
namespace {

/// Keys whose texts agree in the first `depth` bytes. Their words are set.
struct Run {
  std::span<SortKey> keys;
  size_t depth = 0;
};

/// Enough work for a task, and few enough for a plain sort.
constexpr size_t large_run = 1024;
constexpr size_t small_run = 12;

uint64_t key_at(std::string_view text, size_t depth) {
  uint64_t word = 0;
  if (depth + sizeof word <= text.size()) {
    word = word_at(&text[depth]);
  } else if (depth < text.size()) {
    text.copy(reinterpret_cast<char*>(&word), sizeof word, depth);
  }
  return boost::endian::big_to_native(word);
}

/// Sorts by the words, and calls `go_on` for each run of equal ones that needs more.
template <class GoOn>
void sort_level(Run run, const GoOn& go_on) {
  boost::sort::pdqsort_branchless(
      run.keys.begin(), run.keys.end(),
      [](const SortKey& a, const SortKey& b) { return a.word < b.word; });
  for (auto first = run.keys.begin(); first != run.keys.end();) {
    const auto last = std::find_if(first, run.keys.end(),
                                   [&](const SortKey& key) { return key.word != first->word; });
    const std::span<SortKey> equal(std::exchange(first, last), last);
    if (equal.size() <= small_run || std::ranges::all_of(equal, [&](const SortKey& key) {
          return key.text.size() <= run.depth;
        })) {
      std::ranges::sort(equal, {}, &SortKey::text);
      continue;
    }
    for_each_index(equal.size(), 4 * large_run,
                   [&](size_t i) { equal[i].word = key_at(equal[i].text, run.depth); });
    go_on(Run{equal, run.depth + sizeof(uint64_t)});
  }
}

}  // namespace

void sort_by_word_then_text(std::span<SortKey> keys) {
  const auto sort_run = [](Run start, const auto& hand_over) {
    for (std::vector<Run> pending = {start}; !pending.empty();) {
      const Run run = pending.back();
      pending.pop_back();
      sort_level(run, [&](Run next) {
        next.keys.size() >= large_run ? hand_over(next) : pending.push_back(next);
      });
    }
  };
  if (keys.size() < large_run) return sort_run({keys}, [](Run) {});
  const std::array whole = {Run{keys}};
  Region region;
  tbb::parallel_for_each(
      whole,
      [&](Run run, tbb::feeder<Run>& feeder) {
        sort_run(run, [&](Run next) { feeder.add(next); });
      },
      region.context);
}

}  // namespace profmill
