#include "cli/job_file.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include <toml++/toml.h>

#include "cli/values.h"
#include "io/file.h"
#include "util/dates.h"

namespace profmill::cli {
namespace {

/// A job's keys by their main name. Its own replace those at the top of the file.
using Keys = std::map<std::string, const toml::node*>;

class JobFileReader {
 public:
  JobFileReader(const std::string& path, const std::map<std::string, std::string>& variables)
      : path_(path), variables_(variables) {}

  std::vector<NamedJob> read() const {
    const toml::table root = parse();
    const toml::node* const jobs = root.get("job");
    const Keys defaults = keys_of(root, {}, jobs);
    if (jobs == nullptr) return {make_job(root, defaults, 1)};
    if (jobs->is_table()) return {make_job(*jobs, keys_of(*jobs->as_table(), defaults), 1)};
    if (!jobs->is_array_of_tables())
      reject(*jobs, "'job' must be a table: start each job with [[job]]");
    std::vector<NamedJob> result;
    for (const toml::node& job : *jobs->as_array())
      result.push_back(make_job(job, keys_of(*job.as_table(), defaults), result.size() + 1));
    return result;
  }

 private:
  toml::table parse() const {
    const Buffer bytes = io::read_file(path_);
    try {
      io::refuse_utf16(bytes.view());
      return toml::parse(bytes.view());
    } catch (const toml::parse_error& error) {
      fail<UsageError>("{}: line {}: {}", path_, error.source().begin.line, error.description());
    } catch (const Error& error) {
      fail<UsageError>("{}: {}", path_, error.what());
    }
  }

  std::string place_of(const toml::node& node) const {
    return fmt::format("{}: line {}", path_, std::max(node.source().begin.line, 1U));
  }

  static uint64_t position_of(const toml::node& node) {
    return uint64_t{node.source().begin.line} << 32 | node.source().begin.column;
  }

  [[noreturn]] void reject(const toml::node& node, std::string_view cause) const {
    fail<UsageError>("{}: {}", place_of(node), cause);
  }

  Keys keys_of(const toml::table& table, Keys defaults, const toml::node* except = nullptr) const {
    Keys keys;
    for (const auto& [key, value] : table) {
      if (&value == except) continue;
      std::string name(key.str());
      std::ranges::replace(name, '_', '-');

      if (const Option* option = find_option(command::jobs, name)) {
        name = option->names.front();
      } else if (name != "inputs" && name != "command" && name != "name") {
        reject(value, fmt::format("unknown key {}{}", quote(key.str()),
                                  suggest_option(command::jobs, name, "")));
      }
      if (!keys.emplace(name, &value).second)
        reject(value, fmt::format("{} is given twice", quote(name)));
    }
    keys.merge(defaults);
    return keys;
  }

  std::string value_of(const std::string& name, const toml::node& use) const {
    if (variables_.contains(name)) return variables_.at(name);
    if (const char* const value = secure_getenv(name.c_str())) return value;
    if (name == "today") return today_;
    reject(use,
           fmt::format("${{{0}}} has no value; give --set {0}=VALUE, or set it in the environment",
                       name));
  }

  /// `$${` stands for `${`. What a name stands for is not expanded again.
  std::string expanded(std::string_view rest, const toml::node& use) const {
    std::string text;
    while (!rest.empty()) {
      const std::string_view name =
          rest.starts_with("${") ? rest.substr(2, rest.find('}') - 2) : "";
      if (consume(rest, "$${")) {
        text += "${";
      } else if (is_variable_name(name) && consume(rest, fmt::format("${{{}}}", name))) {
        text += value_of(std::string(name), use);
      } else {
        text += rest.front();
        rest.remove_prefix(1);
      }
    }
    return text;
  }

  /// The value as the command line would give it.
  std::string text_of(const toml::node& value, const std::string& key, Option::Type type,
                      bool may_be_true = false) const {
    using enum Option::Type;
    if (value.is_boolean() && (type == boolean || may_be_true))
      return value.as_boolean()->get() ? "true" : "false";
    if (value.is_integer() && (type == whole || type == quantity))
      return std::to_string(value.as_integer()->get());
    if (value.is_string()) {
      const std::string& written = value.as_string()->get();
      std::string given = expanded(written, value);
      // A number or a flag can only come from a variable by way of a string.
      if ((type != boolean && type != whole) || given != written) return given;
    }
    const std::map<Option::Type, std::string_view> expected = {
        {boolean, "true or false"},
        {whole, "a whole number"},
        {quantity, "a whole number or a string"},
        {text, "a string"},
        {file, "a string"}};
    reject(value, fmt::format("{} must be {}", quote(key), expected.at(type)));
  }

  static std::vector<const toml::node*> items_of(const toml::node& value, bool may_be_list) {
    if (!may_be_list || !value.is_array()) return {&value};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *value.as_array()) items.push_back(&item);
    return items;
  }

  void apply(const Option& option, const std::string& key, const toml::node& value,
             Settings& settings) const {
    const bool has_default = option.type != Option::Type::boolean && !option.implied_value.empty();
    for (const toml::node* item : items_of(value, option.repeatable)) {
      const std::string text = text_of(*item, key, option.type, has_default);
      settings.position = position_of(*item);
      if (has_default && text == "false") continue;
      try {
        option.set(settings, has_default && text == "true" ? option.implied_value : text);
      } catch (const UsageError& error) {
        reject(*item, fmt::format("{}: {}", key, error.what()));
      }
    }
  }

  Commands command_of(Keys& keys) const {
    const auto key = keys.extract("command");
    if (!key) return keys.contains("out-dir") ? command::batch : command::merge;
    const std::string name = text_of(*key.mapped(), "command", Option::Type::text);
    if (name != "merge" && name != "batch")
      reject(*key.mapped(), R"('command' must be "merge" or "batch")");
    return name == "batch" ? command::batch : command::merge;
  }

  NamedJob make_job(const toml::node& start, Keys keys, size_t number) const {
    NamedJob job{
        .name = std::to_string(number), .place = place_of(start), .command = command_of(keys)};
    job.settings.base = std::filesystem::path(path_).parent_path();
    if (job.command == command::batch) job.settings.batch();
    for (const auto& [key, value] : keys) {
      if (key == "name") {
        job.name = text_of(*value, key, Option::Type::text);
      } else if (key == "inputs") {
        job.settings.position = position_of(*value);
        for (const toml::node* item : items_of(*value, true))
          job.settings.add_operand(text_of(*item, key, Option::Type::file));
      } else if (const Option* option = find_option(job.command, key);
                 option != nullptr && key != "help" && key != "version") {
        apply(*option, key, *value, job.settings);
      } else {
        reject(*value, fmt::format("{} does not apply to a {}", quote(key),
                                   job.command == command::batch ? "batch" : "merge"));
      }
    }
    return job;
  }

  const std::string& path_;
  const std::map<std::string, std::string>& variables_;
  /// The same for all jobs, even at midnight.
  std::string today_ = today();
};

}  // namespace

std::vector<NamedJob> read_job_file(const std::string& path,
                                    const std::map<std::string, std::string>& variables) {
  return JobFileReader(path, variables).read();
}

}  // namespace profmill::cli
