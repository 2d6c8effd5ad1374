#include "report/forms.h"

#include "util/fail.h"

namespace profmill::report {

Form form_of(const std::string& path) {
  if (path.ends_with(".json")) return to_json;
  if (path.ends_with(".csv")) return to_csv;
  if (path.ends_with(".md")) return to_markdown;
  if (path.ends_with(".html")) return to_html;
  fail<UsageError>("--report: {} must end in .json, .csv, .md or .html", path);
}

}  // namespace profmill::report
