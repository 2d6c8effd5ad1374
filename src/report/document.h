// A page of words and tables, which can be written as Markdown or HTML. All text here is unescaped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/walk.h"
#include "util/counts.h"

namespace profmill::report {

struct Cell {
  std::string text;
  /// What a number is sorted by.
  std::optional<double> value;
  /// For a function, its name as stored, which a reader may search for too.
  std::string hint;
};

Cell number_cell(Uint128 value);
Cell share_cell(double value);

struct Table {
  std::string id;
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
  /// What a reader must know about it.
  std::string note;

  /// The table must have rows.
  bool is_numeric(size_t column) const { return rows.front()[column].value.has_value(); }
};

/// What happened, for the top of a page.
struct Verdict {
  /// Such as "The job failed".
  std::string summary;
  std::string detail;
  bool is_alarming = false;
  /// What needs a look, the most urgent first.
  std::vector<std::string> points;
};

struct Document {
  std::string title;
  Verdict verdict;
  /// When and by what it was made.
  std::string origin;
  std::string command;
  std::vector<Headline> headlines;
  /// Those that have rows, most urgent first.
  std::vector<Table> tables;
};

Document document_of(const Outcome& outcome);
Verdict verdict_of(const Outcome& outcome);

std::string markdown_of(const Document& document);

/// `charts` is HTML, and comes before the table at `charts_at`.
std::string html_of(const Document& document, std::string_view charts, size_t charts_at = 0);

}  // namespace profmill::report
