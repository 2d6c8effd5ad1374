#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/count_ranking.h"
#include "profmill/ledger.h"

namespace profmill::report {

using Row = std::vector<std::string>;

/// Lines the rows up for a terminal: the first column to the left, and the others to the right.
std::string align(const std::vector<Row>& rows);

/// `0.5` as "50.00%". Never rounds to 0% or 100% what is not. NaN is a dash.
std::string percent(double fraction);

/// The lines under a title; nothing if there are none.
std::string section(std::string_view title, std::string_view lines);

std::string cutoff_table(const std::vector<CutoffRow>& cutoffs);

/// "20 of 30".
std::string kept(const Change& change);

/// For ranking sources or outputs. One without a figure comes first, since nothing shows it to be
/// well.
double rank_of(double retained);

/// Indexes into the ledger's sources: those that lost an input, worst first, and then the others.
std::vector<size_t> source_order(const Ledger& ledger);

/// The function's name, unless it is redacted and came from a shard.
std::string shown_name(const Fate& fate);

/// "field 1,200, bench 30".
std::string sources_text(const Fate& fate);

/// "indexed, version 12, compressed with zstd".
std::string format_text(std::string_view format, std::string_view version, Codec codec);
std::string flags_text(const std::vector<std::string_view>& flags);

}  // namespace profmill::report
