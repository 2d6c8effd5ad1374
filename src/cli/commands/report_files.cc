#include "cli/commands/report_files.h"

#include "cli/console.h"
#include "cli/process.h"
#include "job/run.h"
#include "util/fail.h"

namespace profmill::cli {

Form form_of(const std::string& path) {
  if (path.ends_with(".json") || path == io::standard_stream) return report::to_json;
  if (path.ends_with(".csv")) return report::to_csv;
  if (path.ends_with(".md")) return report::to_markdown;
  if (path.ends_with(".html")) return report::to_html;
  fail<UsageError>("--report: {} must end in .json, .csv, .md or .html, or be -", path);
}

ReportFiles::Report::Report(const std::string& path, const Outcome& out_of_memory)
    : form(form_of(path)), file(path), if_out_of_memory(form(out_of_memory)) {}

ReportFiles::ReportFiles(const JobRequest& request)
    : failure_(failed_outcome(request, "out of memory")) {
  for (const std::string& path : request.reports) open_.emplace_back(path, failure_);
  set_last_words([this](const char* cause) { write_failure(cause); });
}

ReportFiles::~ReportFiles() {
  set_last_words({});
}

bool ReportFiles::write(const Outcome& outcome) {
  const auto lock = delay_last_words();
  bool all_written = true;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      log_error(current_failure());
      all_written = false;
    }
  };
  for (; !open_.empty(); open_.pop_front()) {
    Report& report = open_.front();
    std::string text = std::move(report.if_out_of_memory);
    attempt([&] { text = report.form(outcome); });
    attempt([&] {
      report.file.write(text);
      report.file.commit();
    });
  }
  return all_written;
}

void ReportFiles::write_failure(const char* cause) noexcept {
  try {
    failure_.ledger.error = cause;
  } catch (const std::bad_alloc&) {
    log_error(current_failure());
  }
  write(failure_);
}

}  // namespace profmill::cli
