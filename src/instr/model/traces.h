// A merge may meet far more temporal traces than it is to keep. The sample must be fair, and the
// same on any number of threads and machines. So each trace draws a *lot* that depends only on its
// position, and the smallest lots stay:
//
//   input 0, trace 0   lot 1.7
//   input 1, trace 0   lot 0.2   kept
//   input 2, trace 0   lot 0.9   kept
//
// An input that was merged earlier may hold 100 traces for 1,000 runs. Each then stands for ten
// runs, and its lot is a tenth as large.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "instr/model/parsed_input.h"

namespace profmill::instr {

/// Cuts the input's traces to the `longest`, applies its weight, and draws their lots.
void prepare_traces(ParsedInput& input, const Origin& origin, uint64_t longest);

/// Keeps the `most` with the smallest lots, in the order of their positions.
void sample_traces(std::vector<Trace>& traces, uint64_t most);

/// Names the functions of traces that were known only by hash, where the profile has a record.
void name_traced_functions(Profile& profile);

/// Takes the functions that passes have dropped out of the traces too.
void trim_traces_to_functions(Profile& profile);

/// Takes these functions out of the traces, and drops the traces that are then empty.
void remove_from_traces(Profile& profile, const std::function<bool(NameId)>& is_unwanted);

}  // namespace profmill::instr
