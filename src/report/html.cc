#include <fmt/format.h>
#include <report_assets.h>

#include "profmill/report.h"
#include "report/charts.h"
#include "report/document.h"
#include "text/escape.h"

namespace profmill::report {
namespace {

/// Hidden rows cost a browser almost nothing, which keeps a table of thousands quick.
constexpr size_t rows_shown = 15;

/// Long text is never cut, since its end may be what tells it apart. It scrolls, by keyboard too.
std::string scrolling(std::string_view text) {
  constexpr size_t fits = 160;
  return fmt::format(R"(<div class="code"{}>{}</div>)",
                     text.size() > fits ? R"( tabindex="0")" : "", html_text(text));
}

std::string cell_html(const Cell& cell) {
  if (cell.value)
    return fmt::format(R"(<td data-value="{}">{}</td>)", *cell.value, html_text(cell.text));
  if (cell.hint.empty()) return fmt::format("<td>{}</td>", html_text(cell.text));
  return fmt::format(R"(<td class="name" title="{}">{}</td>)", html_text(cell.hint),
                     scrolling(cell.text));
}

std::string table_html(const Table& table) {
  std::string html = fmt::format(
      R"(<section id="{0}"><header><h2>{1}</h2><input type="search" placeholder="Search" aria-label="Search {1}"></header>)"
      R"(<p class="note">{2}</p><table><thead><tr>)",
      table.id, html_text(table.title), html_text(table.note));
  for (size_t i = 0; i < table.columns.size(); ++i) {
    html += fmt::format("<th{}><button>{}</button></th>",
                        table.is_numeric(i) ? R"( class="number")" : "", table.columns[i]);
  }
  html += "</tr></thead><tbody>\n";
  for (size_t i = 0; i < table.rows.size(); ++i) {
    html += i < rows_shown ? "<tr>" : "<tr hidden>";
    for (const Cell& cell : table.rows[i]) html += cell_html(cell);
    html += "</tr>\n";
  }
  return html +
         R"(</tbody></table><footer><span role="status"></span> <button hidden>Show more</button></footer></section>)"
         "\n";
}

std::string verdict_html(const Document& document) {
  const Verdict& verdict = document.verdict;
  std::string html = fmt::format(R"(<div class="verdict{}"><p><b>{}:</b> {}</p><ul>)",
                                 verdict.is_alarming ? " alarming" : "", verdict.summary,
                                 html_text(verdict.detail));
  for (const std::string& point : verdict.points)
    html += fmt::format("<li>{}</li>", html_text(point));
  html += fmt::format("</ul>\n<p class=\"note\">{}</p>", html_text(document.origin));
  if (!document.command.empty()) html += scrolling(document.command);
  return html + "</div>\n";
}

}  // namespace

std::string html_of(const Document& document, std::string_view charts, size_t charts_at) {
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head><body><h1>{0}</h1>
{2}<dl class="headlines">)",
                                 html_text(document.title), assets::style, verdict_html(document));
  for (const Headline& line : document.headlines) {
    html += fmt::format("<div><dt>{}</dt><dd><b>{}</b>{}</dd></div>", line.label, line.value,
                        html_text(line.detail));
  }
  html += "</dl>\n";
  for (size_t i = 0; i <= document.tables.size(); ++i) {
    if (i == charts_at) html += charts;
    if (i < document.tables.size()) html += table_html(document.tables[i]);
  }
  return html + fmt::format("<script>{}</script></body></html>\n", assets::script);
}

std::string to_html(const Outcome& outcome) {
  return html_of(document_of(outcome), charts_of(outcome));
}

}  // namespace profmill::report
