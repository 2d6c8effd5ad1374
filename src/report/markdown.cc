#include <ranges>

#include <fmt/format.h>

#include "profmill/report.h"
#include "report/document.h"
#include "text/escape.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

std::string table_markdown(const Table& table) {
  // Markdown is read in reviews and mail, and cannot be searched or paged there.
  const size_t longest = table.id == "dropped" ? 25 : 1000;
  std::string text = fmt::format("\n## {}\n\n", markdown_text(table.title));
  if (!table.note.empty()) text += markdown_text(table.note) + "\n\n";
  text += "|";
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

std::string markdown_of(const Document& document) {
  const Verdict& verdict = document.verdict;
  std::string text = fmt::format("# {}\n\n**{}:** {}\n\n", markdown_text(document.title),
                                 verdict.summary, markdown_text(verdict.detail));
  for (const std::string& point : verdict.points)
    text += fmt::format("- {}\n", markdown_text(point));
  text += (verdict.points.empty() ? "" : "\n") + markdown_text(document.origin);
  if (!document.command.empty()) text += " The command was: " + markdown_text(document.command);
  text += "\n\n";
  for (const Headline& line : document.headlines)
    text += fmt::format("- {}: **{}** ({})\n", line.label, line.value, markdown_text(line.detail));
  for (const Table& table : document.tables) {
    if (table.id != "curve") text += table_markdown(table);
  }
  return text;
}

std::string to_markdown(const Outcome& outcome) {
  return markdown_of(document_of(outcome));
}

}  // namespace profmill::report
