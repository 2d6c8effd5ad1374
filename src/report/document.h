// The words and tables that the Markdown and HTML reports share. All text here is unescaped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profmill/ledger.h"
#include "report/walk.h"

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

struct Document {
  std::string title;
  /// Such as "failed"; empty if the job is done.
  std::string_view verdict;
  std::vector<Headline> headlines;
  /// Those that have rows, most urgent first.
  std::vector<Table> tables;
};

Document document_of(const Outcome& outcome);

std::string retention_chart(const Ledger& ledger);
std::string loss_chart(const Ledger& ledger);
std::string budget_chart(const Outcome& outcome);

}  // namespace profmill::report
