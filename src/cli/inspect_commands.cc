#include "cli/commands.h"
#include "cli/console.h"
#include "io/output_file.h"
#include "report/diff.h"
#include "report/show.h"
#include "runtime/diff.h"
#include "runtime/load.h"
#include "util/fail.h"
#include "util/threads.h"

namespace profmill::cli {

Exit show_command(Settings& settings) {
  if (settings.operands.size() != 1) fail<UsageError>("show takes one file");
  const Job& job = settings.job;
  with_threads(job.threads, [&] {
    LoadedProfile loaded = load_profile(settings.operands.front(), job.reading);
    io::OutputFile out(job.output.value_or(std::string(io::standard_stream)));
    std::visit(
        [&](auto& profile) {
          report::show(std::move(profile), loaded.codec, settings.show, out, loaded.warnings);
        },
        loaded.profile);
    out.commit();
    for (const std::string& warning : loaded.warnings) log_warning(warning);
  });
  return Exit::done;
}

Exit diff_command(Settings& settings) {
  if (settings.operands.size() != 2) fail<UsageError>("diff takes two files, the old and the new");
  const Job& job = settings.job;
  with_threads(job.threads, [&] {
    const Difference difference = diff_files(settings.operands[0], settings.operands[1],
                                             job.reading, job.merging.match_renamed);
    io::OutputFile out(job.output.value_or(std::string(io::standard_stream)));
    out.write(report::render_diff(difference.comparison, difference.renamed, settings.show));
    out.commit();
    for (const std::string& warning : difference.warnings) log_warning(warning);
  });
  return Exit::done;
}

}  // namespace profmill::cli
