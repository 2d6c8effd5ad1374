#pragma once

#include <string>

#include "report/show.h"
#include "runtime/diff.h"

namespace profmill::report {

/// The overall measures, and then the new, gone, hotter and colder functions, each ranked by how
/// much its share of its profile changed.
std::string render_diff(const Difference& difference, const DiffOptions& asked,
                        const ShowOptions& options);

/// The lines that `llvm-profdata overlap` prints for instrumentation profiles, which scripts read.
std::string edge_overlap_text(const instr::EdgeOverlap& edges, const Difference& difference,
                              bool demangle);

}  // namespace profmill::report
