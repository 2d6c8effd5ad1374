#pragma once

#include <optional>

#include "io/input_reader.h"
#include "job/plan/plan.h"
#include "util/pattern.h"

namespace profmill {

/// Whether `--include` and `--exclude` let the file through.
bool passes_globs(const Selection& selection, const io::FoundFile& file);

/// Applies the options that choose among the files of folders and archives, and label them.
class Selector {
 public:
  explicit Selector(const Job& job);

  /// Finds out which of the inputs are runs and archives. Without `opens_pipes`, a pipe is taken
  /// for a single profile.
  void look_into(Plan& plan, io::InputReader& reader, bool opens_pipes) const;

  /// Lists the archives among the inputs: all, or only those whose members are not known yet.
  void list_archives(const std::vector<PlannedInput>& inputs, io::InputReader& reader,
                     bool lists_again) const;

  /// Replaces each archive whose members are known by those members, and marks the inputs that are
  /// not to be read.
  void select(Plan& plan, const io::InputReader& reader) const;

  /// The source of a file that was given with the source `given`.
  std::string source_of(const io::FoundFile& file, const std::string& given) const;

  /// Whether a file of this path would be read, if `--latest` had room for it.
  bool would_choose(const io::FoundFile& file) const;

 private:
  const Job& job_;
  std::optional<Pattern> group_by_;
  std::optional<Pattern> source_by_;
};

}  // namespace profmill
