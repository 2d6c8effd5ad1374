#include "cli/commands/commands.h"
#include "cli/console.h"
#include "io/codec.h"
#include "io/file.h"
#include "trend/history.h"
#include "util/fail.h"

namespace profmill::cli {
namespace {

auto* form_of(std::string_view path) {
  const std::string_view name = io::without_codec_suffix(path);
  if (name.ends_with(".html")) return trend::to_html;
  if (name.ends_with(".csv")) return trend::to_csv;
  if (name.ends_with(".json")) return trend::to_json;
  if (name.ends_with(".md") || name == io::standard_stream) return trend::to_markdown;
  fail<UsageError>("--output: {} must end in .html, .md, .csv or .json", path);
}

}  // namespace

Exit trend_command(Settings& settings) {
  if (settings.operands.empty()) fail<UsageError>("trend takes JSON reports, or folders of them");
  const std::string path = settings.job.output.value_or(std::string(io::standard_stream));
  auto* const form = form_of(path);
  const trend::History history = trend::read_history(settings.operands, path);
  for (const std::string& cause : history.unread) log_warning("skipped " + cause);
  write_listing(path, [&](io::Sink& out) { out.write(form(history)); });
  return Exit::done;
}

}  // namespace profmill::cli
