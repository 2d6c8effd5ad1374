#include <ranges>

#include <fmt/format.h>

#include "profmill/report.h"
#include "report/document.h"
#include "text/escape.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

std::string markdown_of(const Table& table) {
  // Markdown is read in reviews and mail, and cannot be searched or paged there.
  const size_t longest = table.id == "dropped" ? 25 : 1000;
  std::string text = fmt::format("\n## {}\n\n|", table.title);
  for (const std::string& column : table.columns) text += fmt::format(" {} |", column);
  text += "\n|";
  for (size_t column = 0; column < table.columns.size(); ++column)
    text += table.is_numeric(column) ? "--:|" : "---|";
  for (const std::vector<Cell>& row : table.rows | std::views::take(longest)) {
    text += "\n|";
    for (const Cell& cell : row) text += fmt::format(" {} |", markdown_text(cell.text));
  }
  if (table.rows.size() > longest)
    text += fmt::format("\n\nThe other forms of the report have {}.",
                        count_of(table.rows.size() - longest, "more row"));
  return text + "\n";
}

}  // namespace

std::string to_markdown(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  const Document document = document_of(outcome);
  std::string text = fmt::format("# {}\n\n", markdown_text(document.title));
  if (!document.verdict.empty())
    text += fmt::format("**The job {}:** {}\n\n", document.verdict, markdown_text(ledger.error));
  for (const Headline& line : document.headlines)
    text += fmt::format("- {}: **{}** ({})\n", line.label, line.value, markdown_text(line.detail));
  for (const Table& table : document.tables) text += markdown_of(table);
  return text;
}

}  // namespace profmill::report
