// Redaction has two stages. Right after merging, each redacted name is replaced by a stand-in, so
// that nothing later can show it. Then the step that redacts removes whatever has a stand-in.
//
// In between, the ledger takes its first figures, and a shard stores its sum. A name has the same
// stand-in on every machine, so the join still counts a redacted function once.
//
// A stand-in is the text `redacted NAME STABLE RULE...` between two NUL bytes. NAME and STABLE are
// digests of the name and of its `stable_name`, and the rules are those that matched it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "names/redaction.h"

namespace profmill {

inline constexpr std::string_view stand_in_start{"\0redacted ", 10};

inline bool is_stand_in(std::string_view name) {
  return name.starts_with(stand_in_start);
}

/// For a whole context.
inline bool has_stand_in(std::string_view text) {
  return text.find(stand_in_start) != std::string_view::npos;
}

std::vector<uint32_t> rules_in_stand_in(std::string_view stand_in);

/// A digest of `stable_name(name)`, which a stand-in has kept.
std::string stable_digest(std::string_view name);

/// The stand-in for a name that `rules` match. It serves `stable_digest` only if `may_be_renamed`.
std::string stand_in_for(std::string_view name, std::span<const uint32_t> rules,
                         bool may_be_renamed);

/// The stand-ins for the names of one profile.
class StandIns {
 public:
  struct Options {
    bool may_be_renamed = false;
    /// Set if the output format changes the spelling of functions. Both spellings are then judged.
    std::function<std::string(std::string_view)> spelling_in_output;
  };

  StandIns() = default;

  /// A hash that the patterns cannot be applied to gets none, unless it is that of a redacted name.
  StandIns(const Redaction& redaction, std::span<const NameUse> uses, NameTable& names,
           const Options& options);

  /// Whether no name is to be replaced.
  bool empty() const { return originals_.empty(); }

  /// The name's stand-in, or else the name.
  NameId operator()(NameId name) const {
    const size_t id = index_of(name);
    return id < by_name_.size() && by_name_[id] != NameId::empty ? by_name_[id] : name;
  }

  /// The text with the names in place of their stand-ins; none if only a shard has seen one of
  /// them.
  std::optional<std::string> reveal(std::string_view text) const;

  /// Call if the profile had stand-ins already.
  void learn_names_from(const StandIns& earlier);

  /// It includes the names that were stand-ins already.
  const Redacted& figures() const { return figures_; }

 private:
  void note(NameId name, std::span<const uint32_t> rules, const NameTable& names);

  std::vector<NameId> by_name_;
  /// Both are texts of the name table.
  std::unordered_map<std::string_view, std::string_view> originals_;
  Redacted figures_;
};

}  // namespace profmill
