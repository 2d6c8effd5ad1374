#include "cli/console.h"

#include <cstdlib>
#include <memory>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "io/output_file.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

spdlog::logger make_logger(const char* pattern) {
  const char* const no_color = std::getenv("NO_COLOR");
  const bool plain = no_color != nullptr && *no_color != '\0';
  spdlog::logger logger("profmill",
                        std::make_shared<spdlog::sinks::stderr_color_sink_mt>(
                            plain ? spdlog::color_mode::never : spdlog::color_mode::automatic));
  logger.set_pattern(pattern);
  return logger;
}

struct Console {
  spdlog::logger diagnostics = make_logger("%n: %^%l%$: %v");
  spdlog::logger text = make_logger("%v");
  bool quiet = false;
};

Console& console() {
  static Console instance;
  return instance;
}

}  // namespace

void print(std::string_view data) {
  io::OutputFile out{std::string(io::standard_stream)};
  out.write(data);
  out.commit();
}

void set_quiet(bool quiet) {
  console().quiet = quiet;
}

void log_error(std::string_view message) {
  console().diagnostics.error(printable(message));
}

void log_warning(std::string_view message) {
  console().diagnostics.warn(printable(message));
}

void log_progress(std::string_view lines) {
  if (!console().quiet) log_requested(lines);
}

void log_requested(std::string_view lines) {
  while (!lines.empty()) console().text.info(take_until(lines, "\n"));
}

}  // namespace profmill::cli
