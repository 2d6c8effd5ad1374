#include "support/random_profile.h"

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include <fmt/format.h>

namespace profmill::test {
namespace {

class Generator {
 public:
  Generator(uint64_t seed, const ProfileShape& shape) : random_(seed), shape_(shape) {}

  std::string profile() {
    std::string text;
    for (const std::string& key : some(shape_.functions, [&] { return function_key(); })) {
      const Body body = function_body(1);
      text += fmt::format("{}:{}:{}\n{}", key, body.total, count(), body.text);
    }
    return text;
  }

 private:
  struct Body {
    uint64_t total = 0;
    std::string text;
  };

  uint64_t below(uint64_t limit) { return random_() % limit; }

  /// Often zero or tied, as real counts are.
  uint64_t count() { return below(4) == 0 ? 0 : below(uint64_t{2} << below(24)); }

  std::string name(uint64_t choices) { return fmt::format("_Z4func{}v", below(choices)); }

  std::string location() {
    const uint64_t line = below(20) == 0 ? 65530 : below(6);
    return below(3) == 0 ? fmt::format("{}.{}", line, 1 + below(2)) : std::to_string(line);
  }

  /// Up to `most` distinct strings, shuffled.
  template <class Make>
  std::vector<std::string> some(size_t most, const Make& make) {
    std::set<std::string> distinct;
    for (size_t i = 0; i < most; ++i) distinct.insert(make());
    std::vector<std::string> items(distinct.begin(), distinct.end());
    std::ranges::shuffle(items, random_);
    return items;
  }

  std::string function_key() {
    if (!shape_.contexts) return name(shape_.functions);
    std::string key = "[";
    for (uint64_t callers = below(4); callers > 0; --callers) {
      const std::string caller = name(3);
      key += fmt::format("{}:{} @ ", caller, 1 + below(2));
    }
    return key + name(3) + "]";
  }

  std::string named_counts(size_t most, std::string_view prefix) {
    std::string text;
    for (const std::string& target : some(most, [&] { return name(6); })) {
      text += fmt::format(" {}{}:{}", prefix, target, count());
    }
    return text;
  }

  Body function_body(size_t depth) {
    const std::string indent(depth, ' ');
    Body body;
    std::vector<std::string> parts;
    for (const std::string& place : some(below(6), [&] { return location(); })) {
      const uint64_t samples = count();
      body.total += samples;
      parts.push_back(fmt::format("{}{}: {}{}\n", indent, place, samples,
                                  named_counts(below(3) == 0 ? 3 : 0, "")));
    }
    if (shape_.vtables && below(2) == 0) {
      // At a location that never has an inlinee, where llvm-profdata would print the line twice.
      parts.push_back(fmt::format("{0}9: 0\n{0}9: vtables{1}\n", indent, named_counts(3, "_ZTV")));
    }
    const size_t inlinees = shape_.contexts || depth > 4 ? 0 : below(3);
    for (const std::string& site : some(inlinees, [&] {
           const std::string place = location();
           return fmt::format("{}: {}", place, name(3));
         })) {
      const Body inlinee = function_body(depth + 1);
      body.total += inlinee.total;
      parts.push_back(fmt::format("{}{}:{}\n{}", indent, site, inlinee.total, inlinee.text));
    }
    std::ranges::shuffle(parts, random_);
    for (const std::string& part : parts) body.text += part;
    if (!shape_.exact_totals) body.total += below(3);
    if (shape_.probes)
      body.text += fmt::format("{}!CFGChecksum: {}\n", indent, below(10) == 0 ? 7 : 11);
    if (shape_.attributes && below(2) == 0)
      body.text += fmt::format("{}!Attributes: {}\n", indent, 2 + below(2));
    return body;
  }

  std::mt19937_64 random_;
  ProfileShape shape_;
};

}  // namespace

std::string random_profile(uint64_t seed, const ProfileShape& shape) {
  return Generator(seed, shape).profile();
}

}  // namespace profmill::test
