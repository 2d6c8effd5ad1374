#include "cli/commands.h"
#include "cli/console.h"
#include "io/output_file.h"
#include "report/show.h"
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
    report::show(std::move(loaded.profile), loaded.codec, settings.show, out, loaded.warnings);
    out.commit();
    for (const std::string& warning : loaded.warnings) log_warning(warning);
  });
  return Exit::done;
}

}  // namespace profmill::cli
