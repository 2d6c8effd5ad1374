#pragma once

#include <optional>

#include "io/input_reader.h"
#include "job/plan/plan.h"
#include "util/pattern.h"

namespace profmill {

/// Applies the options that choose among the files of folders and archives, and label them.
class Selector {
 public:
  explicit Selector(const Job& job);

  /// Replaces each archive among the plan's inputs by its members, and marks the inputs that are
  /// not to be read. Without `opens_pipes`, a pipe is taken for a single profile.
  void select(Plan& plan, io::InputReader& reader, bool opens_pipes) const;

  /// Whether a file of this path would be read, if `--latest` had room for it.
  bool would_choose(const io::FoundFile& file) const;

 private:
  const Job& job_;
  std::optional<Pattern> group_by_;
};

}  // namespace profmill
