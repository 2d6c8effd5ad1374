// Lists a file in the lines of `llvm-profdata show`, which scripts parse. It is about the file as
// stored: the records keep their order, and one that is there twice counts twice.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "instr/formats/correlation.h"
#include "instr/model/parsed_input.h"
#include "instr/model/summary.h"
#include "io/sink.h"
#include "profmill/profile.h"

namespace profmill::instr {

/// The options of `llvm-profdata show` that `ShowOptions` does not have.
struct ListingOptions {
  bool counts = false;
  bool covered = false;
  bool text = false;
  /// For each `ValueKind`, whether to list its sites.
  std::array<bool, value_kinds> values{};
  bool context_sensitive = false;
  bool hot_functions = false;
  uint64_t value_cutoff = 0;
  bool below_cutoff = false;
  /// In millionths. With none, the usual ones.
  std::vector<uint32_t> cutoffs;
  bool binary_ids = false;
  bool version = false;
  bool traces = false;
};

void list_records(const ParsedInput& input, const NameTable& names, const ShowOptions& shown,
                  const ListingOptions& options, io::Sink& out, Warnings& warnings);

/// What `llvm-profdata show --debug-info` prints about a binary.
std::string describe_correlation(const Correlation& correlation, const ShowOptions& shown);

/// The line on the instrumentation level, and those from `Total functions` to `Total count`.
std::string level_line(const Properties& properties);
std::string summary_lines(const Summary& summary);

}  // namespace profmill::instr
