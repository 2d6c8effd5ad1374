#include <fmt/format.h>
#include <report_assets.h>

#include "profmill/report.h"
#include "report/document.h"
#include "text/escape.h"

namespace profmill::report {
namespace {

/// Hidden rows cost a browser almost nothing, which keeps a table of thousands quick.
constexpr size_t rows_shown = 15;

std::string html_of(const Cell& cell) {
  if (cell.value)
    return fmt::format(R"(<td data-value="{}">{}</td>)", *cell.value, html_text(cell.text));
  if (cell.hint.empty()) return fmt::format("<td>{}</td>", html_text(cell.text));
  return fmt::format(R"(<td class="name" title="{}"><div>{}</div></td>)", html_text(cell.hint),
                     html_text(cell.text));
}

std::string html_of(const Table& table) {
  std::string html = fmt::format(
      R"(<section id="{0}"><header><h2>{1}</h2><input type="search" placeholder="Search" aria-label="Search {1}"></header>)"
      R"(<div class="scroll"><table><thead><tr>)",
      table.id, table.title);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    html += fmt::format("<th{}><button>{}</button></th>",
                        table.is_numeric(i) ? R"( class="number")" : "", table.columns[i]);
  }
  html += "</tr></thead><tbody>\n";
  for (size_t i = 0; i < table.rows.size(); ++i) {
    html += i < rows_shown ? "<tr>" : "<tr hidden>";
    for (const Cell& cell : table.rows[i]) html += html_of(cell);
    html += "</tr>\n";
  }
  return html +
         "</tbody></table></div><footer><span></span> <button hidden>Show "
         "more</button></footer></section>\n";
}

}  // namespace

std::string to_html(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  const Document document = document_of(outcome);
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head><body><h1>{0}</h1>
)",
                                 html_text(document.title), assets::style);
  if (!document.verdict.empty()) {
    html += fmt::format(R"(<p class="verdict"><b>The job {}:</b> {}</p>)", document.verdict,
                        html_text(ledger.error));
  }
  html += R"(<dl class="headlines">)";
  for (const Headline& line : document.headlines) {
    html += fmt::format("<div><dt>{}</dt><dd><b>{}</b>{}</dd></div>", line.label, line.value,
                        html_text(line.detail));
  }
  html += fmt::format("</dl>\n<div class=\"charts\">{}{}{}</div>\n", budget_chart(outcome),
                      loss_chart(ledger), retention_chart(ledger));
  for (const Table& table : document.tables) html += html_of(table);
  return html + fmt::format("<script>{}</script></body></html>\n", assets::script);
}

}  // namespace profmill::report
