// GCC's counters are not a file but a folder, with a .gcda file for each object file. Such a folder
// is a *run*. A walk finds files, so those of each run are put together again as one input:
//
//   a/main.gcda, a/sub/work.gcda, a/main.o   ->   a: main.gcda, sub/work.gcda
//
// From there on a run is an input like any other, with one weight, source, age and group.
#pragma once

#include <optional>
#include <string>

#include "job/plan/plan.h"

namespace profmill {

bool is_object_file(std::string_view path);

/// Whether it is a run or a stream of runs, so that its result is a folder.
bool holds_runs(const io::FoundFile& file);
bool reads_runs(const Plan& plan);

/// Looks at the inputs from `first` on, so that a walk can call it as it goes.
void gather_runs_in_folders(Plan& plan, size_t first = 0);
void gather_runs_in_archives(Plan& plan);

/// For a path that is read by itself; none if it is no run.
std::optional<io::FoundFile> find_run(const std::string& path);

/// The digest of a file, or of a run's folder; none for anything else, which could keep a reader
/// waiting.
std::optional<std::string> digest_of_profile(const std::string& path);

}  // namespace profmill
