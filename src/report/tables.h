// The words and tables that the Markdown and HTML reports share. All text here is unescaped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profmill/ledger.h"

namespace profmill::report {

struct Cell {
  std::string text;
  /// What a number is sorted by.
  std::optional<double> value;
  /// More, for a reader who points at it or searches.
  std::string hint;
};

struct Table {
  std::string id;
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;

  /// The table must have rows.
  bool is_numeric(size_t column) const { return rows.front()[column].value.has_value(); }
};

/// A figure for the top of the report.
struct Headline {
  std::string label;
  std::string value;
  std::string detail;
};

std::string title_of(const Outcome& outcome);
std::vector<Headline> headlines_of(const Outcome& outcome);

/// Those that have rows, most urgent first.
std::vector<Table> tables_of(const Outcome& outcome);

}  // namespace profmill::report
