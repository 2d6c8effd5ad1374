#pragma once

#include <deque>
#include <string>
#include <vector>

#include "io/output_file.h"
#include "job/plan/plan.h"
#include "profmill/ledger.h"
#include "profmill/report.h"

namespace profmill::cli {

using Form = std::string (*)(const Outcome&);

/// The form that the path's suffix asks for. Throws UsageError for any other.
Form form_of(const std::string& path);

/// The reports of a job. They are opened before it runs, so that one that cannot be written stops
/// the job before it changes anything. If the process must end at once while they are open, they
/// are written for a job that failed.
class ReportFiles {
 public:
  explicit ReportFiles(const JobRequest& request);
  ReportFiles(const ReportFiles&) = delete;
  ReportFiles& operator=(const ReportFiles&) = delete;
  ~ReportFiles();

  /// Logs the error of each report that cannot be written, and returns whether there was none.
  bool write(const Outcome& outcome);

  /// Writes those that are still open, for a job that failed without an outcome.
  void write_failure(const char* cause) noexcept;

 private:
  struct Report {
    Report(const std::string& path, const Outcome& out_of_memory);

    Form form;
    io::OutputFile file;
    /// Made ahead. Yesterday's report must not stay and say that all is well, just because there is
    /// no memory left for today's.
    std::string if_out_of_memory;
  };

  Outcome failure_;
  std::deque<Report> open_;
};

}  // namespace profmill::cli
