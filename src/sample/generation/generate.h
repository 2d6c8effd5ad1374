// Turns the steps that recordings have given into functions, once all inputs are added up:
//
//   steps -> counts of instructions -> their lines or probes -> one tree for each function
//            execution.h               functions.h              function_builder.h
//
// For Clang's code, the result is that of llvm-profgen on all the recordings at once.
#pragma once

#include "profile/pass.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Adds the functions to those that other inputs have given, and enters the figures in the ledger.
/// Throws Error if the recordings give none, or do not fit their binary.
void generate_functions(Profile& profile, const GenerationContext& context);

/// A profile with a name table of its own, and with just the steps of this binary.
Profile part_for_binary(const Profile& profile, uint32_t binary);

}  // namespace profmill::sample
