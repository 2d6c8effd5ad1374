// The vocabulary in which the table of options is written.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "cli/options.h"
#include "cli/values.h"

namespace profmill::cli {

using Value = std::string_view;
using Names = std::vector<const char*>;

/// `field(settings)` returns the bool, or optional bool, to set.
template <class Field>
Option flag(Names names, std::string_view help, Field field) {
  return {
      .names = std::move(names),
      .type = Option::Type::boolean,
      .help = help,
      .apply = [field](Settings& settings, Value value) { field(settings) = parse_bool(value); },
      .implied_value = "true"};
}

/// A flag that calls `action(settings)` when it is on.
template <class Action>
Option action(Names names, std::string_view help, Action act) {
  return {.names = std::move(names),
          .type = Option::Type::boolean,
          .help = help,
          .apply =
              [act](Settings& settings, Value value) {
                if (parse_bool(value)) act(settings);
              },
          .implied_value = "true"};
}

/// A whole number of at least `least`.
template <class Field>
Option number(Names names, uint64_t least, std::string_view help, Field field) {
  return {.names = std::move(names),
          .type = Option::Type::whole,
          .value = "N",
          .help = help,
          .apply = [least, field](Settings& settings, Value value) {
            field(settings) = parse_whole(value, least);
          }};
}

template <class Field>
Option path(Names names, std::string_view value_name, std::string_view help, Field field) {
  return {.names = std::move(names),
          .type = Option::Type::file,
          .value = value_name,
          .help = help,
          .apply = [field](Settings& settings, Value value) {
            field(settings) = settings.resolve(parse_path(value));
          }};
}

template <class Field>
Option share(Names names, std::string_view help, Field field) {
  return {.names = std::move(names),
          .value = "P%",
          .help = help,
          .apply = [field](Settings& settings, Value value) {
            field(settings) = parse_percent(value);
          }};
}

template <class Field>
Option word(Names names, std::string_view value_name, std::string_view help, Field field) {
  return {.names = std::move(names),
          .value = value_name,
          .help = help,
          .apply = [field](Settings& settings, Value value) { field(settings) = value; }};
}

/// A repeatable option whose values `field(settings)` collects.
template <class Field>
Option words(Names names, std::string_view value_name, std::string_view help, Field field) {
  return {
      .names = std::move(names),
      .value = value_name,
      .help = help,
      .apply = [field](Settings& settings, Value value) { field(settings).emplace_back(value); },
      .repeatable = true};
}

/// Any other value. `apply(settings, value)` parses it.
inline Option custom(Names names, Option::Type type, std::string_view value_name,
                     std::string_view help, Option::Apply apply) {
  return {.names = std::move(names),
          .type = type,
          .value = value_name,
          .help = help,
          .apply = std::move(apply)};
}

inline Option repeatable(Option option) {
  option.repeatable = true;
  return option;
}

/// A repeatable option whose paths `field(settings)` collects.
template <class Field>
Option paths(Names names, std::string_view value_name, std::string_view help, Field field) {
  return repeatable(custom(std::move(names), Option::Type::file, value_name, help,
                           [field](Settings& settings, Value value) {
                             field(settings).push_back(settings.resolve(parse_path(value)));
                           }));
}

inline Option secret(Option option) {
  option.may_be_secret = true;
  return option;
}

/// A number of days.
template <class Field>
Option days(Names names, uint64_t least, std::string_view help, Field field) {
  Option option = number(std::move(names), least, help, field);
  option.value = "DAYS";
  return option;
}

inline Option implying(std::string_view value, Option option) {
  option.implied_value = value;
  return option;
}

}  // namespace profmill::cli

/// A member of the settings, as a function that returns it.
#define SETTING(member) ([](Settings& settings) -> auto& { return settings.member; })
