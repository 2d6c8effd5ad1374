// Reports of every release have schema 1, but older ones lack keys. So nearly every key is
// optional.

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "io/codec.h"
#include "io/file.h"
#include "trend/history.h"
#include "util/fail.h"

namespace profmill::trend {
namespace {

using Json = nlohmann::json;

const Json& at_or_null(const Json& object, const char* key) {
  static const Json null;
  return object.contains(key) ? object[key] : null;
}

double number_at(const Json& object, const char* key) {
  const Json& value = at_or_null(object, key);
  return value.is_null() ? no_figure : value.get<double>();
}

/// An output whose name has each night's date is still one output.
std::string name_of_output(const Json& ledger) {
  std::string name = ledger.value("output", "(no profile)");
  while (const std::optional<DateInPath> date = date_in(name))
    name.replace(date->offset, date->size, "(date)");
  return name;
}

/// For an output or a source. The first release gave figures even for a job that failed.
Figures figures_of(const Json& part, bool has_failed) {
  if (has_failed) return {};
  const Json& samples = at_or_null(part, "samples");
  return {.retained = part.contains("retained")
                          ? number_at(part, "retained")
                          : number_at(samples, "after") / number_at(samples, "before"),
          .functions = number_at(at_or_null(part, "functions"), "after"),
          .samples = number_at(samples, "after"),
          .similarity = number_at(part, "baseline_similarity")};
}

/// The first release did not count a source's bad inputs against it.
void count_bad_inputs(const Json& ledger, Entry& entry) {
  std::map<std::string, double> valid_inputs;
  for (const Json& input : ledger.at("inputs")) {
    if (input.at("status") == "ok") ++valid_inputs[input.value("source", "")];
  }
  for (const Json& source : at_or_null(ledger, "sources")) {
    const auto name = source.at("name").get<std::string>();
    Figures& figures = entry.sources.at(name);
    if (source.contains("retained") || figures.bad_inputs == 0 || std::isnan(figures.samples))
      continue;
    const double valid = valid_inputs[name];
    figures.retained = valid == 0 ? 0 : figures.retained * valid / (valid + figures.bad_inputs);
  }
}

Entry entry_of(const Json& ledger) {
  Entry entry{.status = ledger.at("status").get<std::string>(), .error = ledger.value("error", "")};
  const bool has_failed = entry.status == name_of(Ledger::Status::failed);
  entry.figures = figures_of(ledger, has_failed);
  for (const Json& source : at_or_null(ledger, "sources"))
    entry.sources[source.at("name").get<std::string>()] = figures_of(source, has_failed);
  for (const Json& input : ledger.at("inputs")) {
    if (input.at("status") == "invalid") {
      ++entry.figures.bad_inputs;
      ++entry.sources[input.value("source", "")].bad_inputs;
    } else if (input.at("status") == "ok") {
      if (const std::optional<DateInPath> date = date_in(input.at("path").get<std::string>()))
        entry.newest_input = std::max(entry.newest_input, std::optional(date->day));
    }
  }
  count_bad_inputs(ledger, entry);
  // A result can only be written below the limit if the gate was waived.
  for (const Json& warning : at_or_null(ledger, "warnings")) {
    const auto text = warning.get<std::string>();
    if (entry.is_done() && !std::isnan(entry.figures.similarity) &&
        text.find("less than --min-overlap") != std::string::npos)
      entry.waiver = text;
  }
  return entry;
}

Moment start_of(const Json& report, const std::string& path) {
  if (report.contains("run")) {
    const std::optional<Moment> started = parse_moment(report["run"].value("started", ""));
    if (!started) fail("the report is damaged: its start is no time such as 2025-03-01T02:00:00Z");
    return *started;
  }
  if (const std::optional<DateInPath> date = date_in(path)) return date->day;
  return time_of_file(path).value_or(current_time());
}

Run run_of(const Json& report, const std::string& path) {
  if (!report.contains("schema") || !report.contains("inputs"))
    fail("it is not a report of profmill");
  if (report["schema"].get<int>() != 1) fail("its schema is not 1, so it needs a newer profmill");
  Run run{.report = path,
          .started = start_of(report, path),
          .version = report.contains("run") ? report["run"].value("version", "") : "",
          .job = name_of_output(report),
          .is_batch = report.contains("outputs")};
  run.outputs[run.job] = entry_of(report);
  std::map<std::string, std::string> output_by_input;
  for (const Json& output : at_or_null(report, "outputs")) {
    // Within the folder a date stays, since several outputs of one run may differ only in that.
    std::string name = output.value("output", "");
    name.replace(0, report.value("output", "").size(), run.job);
    for (const Json& input : output.at("inputs"))
      output_by_input[input.at("path").get<std::string>()] = name;
    run.outputs.emplace(std::move(name), entry_of(output));
  }
  for (const Json& input : report["inputs"]) {
    if (input.at("status") == "skipped") continue;
    const auto input_path = input.at("path").get<std::string>();
    run.inputs.push_back({.path = input_path,
                          .output = output_by_input.try_emplace(input_path, run.job).first->second,
                          .error = input.value("error", ""),
                          .is_thin = input.value("thin", false),
                          .functions = number_at(input, "functions"),
                          .samples = number_at(input, "samples")});
  }
  return run;
}

}  // namespace

Run read_report(const std::string& path) try {
  io::InputStream stream = io::decode(io::open_file(path)).stream;
  stream.limit_size(Reading().max_input_size);
  const Buffer text = stream.take_all();
  io::refuse_utf16(text.view());
  return run_of(Json::parse(text.view()), path);
} catch (const Json::parse_error& error) {
  fail("offset {}: it is not a JSON report, or it is cut short", error.byte);
} catch (const Json::exception& error) {
  fail("the report is damaged: {}", error.what());
}

}  // namespace profmill::trend
