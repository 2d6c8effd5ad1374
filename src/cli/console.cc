#include "cli/console.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <nlohmann/json.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "io/codec.h"
#include "io/file.h"
#include "io/output_file.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

spdlog::logger make_logger(const char* pattern) {
  const auto color =
      environment("NO_COLOR").empty() ? spdlog::color_mode::automatic : spdlog::color_mode::never;
  spdlog::logger logger("profmill", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(color));
  logger.set_pattern(pattern);
  return logger;
}

struct Console {
  spdlog::logger diagnostics = make_logger("%n: %^%l%$: %v");
  spdlog::logger text = make_logger("%v");
  spdlog::logger json = make_logger(R"({"time":"%Y-%m-%dT%T.%e%z","level":"%l","message":%v})");
  ConsoleStyle style;

  void log(spdlog::level::level_enum level, std::string_view line) {
    if (style.json) return json.log(level, nlohmann::json(as_utf8(line)).dump());
    (level == spdlog::level::info ? text : diagnostics).log(level, printable(line));
  }
};

Console& console() {
  static Console instance;
  return instance;
}

}  // namespace

void print(std::string_view data) {
  write_listing(std::string(io::standard_stream), [&](io::Sink& out) { out.write(data); });
}

void set_console(ConsoleStyle style) {
  console().style = style;
}

void log_error(std::string_view message) noexcept try {
  console().log(spdlog::level::err, message);
} catch (...) {
  std::fputs("profmill: error: out of memory\n", stderr);
}

void log_warning(std::string_view message) {
  console().log(spdlog::level::warn, message);
}

void log_progress(std::string_view lines) {
  if (!console().style.quiet) log_requested(lines);
}

void log_requested(std::string_view lines) {
  while (!lines.empty()) console().log(spdlog::level::info, take_until(lines, "\n"));
}

bool shows_status() {
  return isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb" && !console().style.quiet &&
         !console().style.json;
}

void show_status(std::string_view line) {
  // Overwritten with spaces, so that a terminal needs no escape codes.
  static std::atomic<size_t> width = 0;
  const size_t old_width = width.exchange(line.size());
  if (old_width > 0 || !line.empty())
    std::fputs(fmt::format("\r{:<{}}\r", line, old_width).c_str(), stderr);
}

void write_listing(const std::string& path, const std::function<void(io::Sink&)>& render) try {
  io::OutputFile file(path);
  io::CompressingSink sink(io::codec_of_path(path), file);
  render(sink);
  sink.finish();
  file.commit();
} catch (const io::ClosedPipe&) {
  return;
}

}  // namespace profmill::cli
