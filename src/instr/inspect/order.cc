#include "instr/inspect/order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <unordered_map>
#include <unordered_set>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

struct Traced {
  NameId name = NameId::empty;
  /// Its earliest position in any trace, and its hash, which give the order to start from.
  std::pair<size_t, uint64_t> start;
  /// By rising number.
  std::vector<uint32_t> groups;
  bool is_left = false;
};

/// Keeps the groups whose number of members is `is_useful`, and numbers them densely. Returns how
/// many they are.
template <class IsUseful>
size_t keep_groups(std::span<Traced> functions, size_t groups, const IsUseful& is_useful) {
  constexpr uint32_t dropped = UINT32_MAX;
  std::vector<uint32_t> members(groups);
  for (const Traced& function : functions) {
    for (const uint32_t group : function.groups) ++members[group];
  }
  std::vector<uint32_t> numbers(groups);
  uint32_t kept = 0;
  for (size_t group = 0; group < groups; ++group)
    numbers[group] = members[group] > 1 && is_useful(members[group]) ? kept++ : dropped;
  for (Traced& function : functions) {
    for (uint32_t& group : function.groups) group = numbers[group];
    std::erase(function.groups, dropped);
  }
  return kept;
}

/// Returns the functions in their starting order, and the number of groups.
std::pair<std::vector<Traced>, size_t> group_functions(std::span<const Trace> traces,
                                                       const NameTable& names) {
  // A trace of n functions has the groups 0 to bit_width(n - 1).
  const auto first_group_of = [](size_t position) {
    return static_cast<uint32_t>(std::bit_width(position));
  };
  std::vector<Traced> functions;
  std::unordered_map<NameId, size_t> places;
  uint32_t groups = 0;
  for (const Trace& trace : traces) {
    const uint32_t end = groups + first_group_of(trace.functions.size() - 1) + 1;
    for (size_t position = 0; position < trace.functions.size(); ++position) {
      const NameId name = trace.functions[position];
      const auto [place, is_new] = places.try_emplace(name, functions.size());
      if (is_new) functions.push_back({name, {position, names.md5(name)}});
      Traced& function = functions[place->second];
      function.start.first = std::min(function.start.first, position);
      if (!function.groups.empty() && function.groups.back() >= groups) continue;
      for (uint32_t group = groups + first_group_of(position); group < end; ++group)
        function.groups.push_back(group);
    }
    groups = end;
  }
  const size_t kept = keep_groups(functions, groups,
                                  [&](size_t members) { return 2 * members <= functions.size(); });
  return {std::move(functions), kept};
}

/// Moves functions between the two halves of one set. To get LLVM's order, all arithmetic is in
/// `float`, and the steps that the C++ standard leaves open are spelt out as libstdc++ does them.
class Bisection {
 public:
  Bisection(std::span<Traced> functions, size_t groups, uint32_t seed)
      : functions_(functions), groups_(groups), random_(seed) {
    for (size_t i = 0; i < functions.size(); ++i) {
      functions[i].is_left = i < (functions.size() + 1) / 2;
      for (const uint32_t group : functions[i].groups)
        ++(functions[i].is_left ? groups_[group].left : groups_[group].right);
    }
  }

  void improve() {
    constexpr int most_rounds = 40;
    for (int round = 0; round < most_rounds && swap_functions(); ++round) {
    }
  }

 private:
  struct Group {
    uint32_t left = 0;
    uint32_t right = 0;
    float gain_to_right = 0;
    float gain_to_left = 0;
  };

  using Move = std::pair<float, Traced*>;

  static float cost_of(uint32_t left, uint32_t right) {
    const auto term = [](uint32_t members) {
      return static_cast<float>(members) * static_cast<float>(std::log2(members + 1));
    };
    return -(term(left) + term(right));
  }

  std::vector<Move> possible_moves() {
    for (auto& [left, right, gain_to_right, gain_to_left] : groups_) {
      const float cost = cost_of(left, right);
      gain_to_right = left > 0 ? cost - cost_of(left - 1, right + 1) : 0;
      gain_to_left = right > 0 ? cost - cost_of(left + 1, right - 1) : 0;
    }
    std::vector<Move> moves;
    moves.reserve(functions_.size());
    for (Traced& function : functions_) {
      float gain = 0;
      for (const uint32_t group : function.groups)
        gain += function.is_left ? groups_[group].gain_to_right : groups_[group].gain_to_left;
      moves.emplace_back(gain, &function);
    }
    return moves;
  }

  /// Returns where the moves from the right start.
  static std::vector<Move>::iterator put_left_first(std::vector<Move>& moves) {
    auto front = moves.begin();
    for (auto back = moves.end();; std::iter_swap(front++, --back)) {
      while (front != back && front->second->is_left) ++front;
      while (front != back && !(back - 1)->second->is_left) --back;
      if (front == back) return front;
    }
  }

  /// One round. Returns whether any function has moved.
  bool swap_functions() {
    std::vector<Move> moves = possible_moves();
    const auto middle = put_left_first(moves);
    std::ranges::stable_sort(moves.begin(), middle, std::greater(), &Move::first);
    std::ranges::stable_sort(middle, moves.end(), std::greater(), &Move::first);
    bool has_moved = false;
    for (auto left = moves.begin(), right = middle;
         left != middle && right != moves.end() && left->first + right->first > 0;
         ++left, ++right) {
      has_moved |= try_move(*left->second);
      has_moved |= try_move(*right->second);
    }
    return has_moved;
  }

  /// One move in ten is skipped, so that two functions do not swap back and forth for ever.
  bool try_move(Traced& function) {
    if (static_cast<float>(random_()) / 0x1p32F <= 0.1F) return false;
    for (const uint32_t number : function.groups) {
      Group& group = groups_[number];
      --(function.is_left ? group.left : group.right);
      ++(function.is_left ? group.right : group.left);
    }
    function.is_left = !function.is_left;
    return true;
  }

  std::span<Traced> functions_;
  std::vector<Group> groups_;
  std::mt19937 random_;
};

/// The whole set has the number 1, and the halves of set n have 2n and 2n + 1.
void order_set(std::span<Traced> functions, size_t groups, uint32_t number) {
  constexpr int deepest_split = 18;
  std::ranges::sort(functions, {}, &Traced::start);
  if (functions.size() < 2 || number >> deepest_split != 0) return;
  groups =
      keep_groups(functions, groups, [&](size_t members) { return members < functions.size(); });
  Bisection(functions, groups, number).improve();
  const std::span<Traced> right(std::ranges::partition(functions, &Traced::is_left));
  const std::array halves = {functions.first(functions.size() - right.size()), right};
  for_each_index(2, functions.size() < 256 ? 2 : 1, [&](size_t half) {
    order_set(halves[half], groups, 2 * number + static_cast<uint32_t>(half));
  });
}

/// For each call of each trace, how many pages have been touched by then.
double area_under_page_faults(std::span<const Traced> ordered, std::span<const Trace> traces) {
  constexpr size_t functions_per_page = 32;
  std::unordered_map<NameId, size_t> pages;
  for (const Traced& function : ordered)
    pages.emplace(function.name, pages.size() / functions_per_page);
  uint64_t area = 0;
  for (const Trace& trace : traces) {
    std::unordered_set<size_t> touched;
    for (const NameId name : trace.functions) {
      if (!pages.contains(name)) continue;
      touched.insert(pages.at(name));
      area += touched.size();
    }
  }
  return static_cast<double>(area);
}

}  // namespace

void write_order(const Profile& profile, size_t test_traces, io::Sink& out) {
  const NameTable& names = *profile.names;
  const std::span<const Trace> traces = profile.traces;
  if (test_traces > 0 && test_traces >= traces.size()) {
    fail<UsageError>("--num-test-traces must be below the number of traces, which is {}",
                     traces.size());
  }
  auto [functions, groups] = group_functions(traces.first(traces.size() - test_traces), names);
  order_set(functions, groups, 1);
  std::erase_if(functions, [&](const Traced& function) { return names.is_hash(function.name); });

  std::string text = fmt::format("# Ordered {} functions\n", functions.size());
  if (test_traces > 0) {
    text += fmt::format("# Total area under the page fault curve: {:e}\n",
                        area_under_page_faults(functions, traces.last(test_traces)));
  }
  text +=
      "# Warning: Mach-O symbols may need a leading underscore, which this list does not add.\n";
  for (const Traced& function : functions) {
    std::string_view symbol = names.text(function.name);
    if (const size_t end = symbol.find(';');
        end != std::string_view::npos && end + 1 < symbol.size())
      text += fmt::format("# {}\n", take_until(symbol, ";"));
    text.append(symbol).append("\n");
  }
  out.write(text);
}

}  // namespace profmill::instr
