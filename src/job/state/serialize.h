// Values as bytes, for fingerprints and for files that only the build of profmill that wrote them
// decodes. Unlike a report or a profile format, this loses nothing: Boost.PFR finds the fields of
// each struct, so a new field cannot be forgotten. A class with private fields lists them in a
// function `stored_fields`.
#pragma once

#include <bit>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <boost/pfr/core.hpp>

#include "names/name_table.h"
#include "profmill/ledger.h"
#include "util/buffer.h"
#include "util/byte_cursor.h"
#include "util/strings.h"

namespace profmill {

class Serializer {
 public:
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      out_.append_uleb(static_cast<uint64_t>(value));
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (requires { value.begin(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else if constexpr (requires { Value::stored_fields(value); }) {
      std::apply([this](const auto&... fields) { (this->put(fields), ...); },
                 Value::stored_fields(value));
    } else if constexpr (requires { value.second; }) {
      put(value.first);
      put(value.second);
    } else {
      boost::pfr::for_each_field(value, [this](const auto& field) { this->put(field); });
    }
  }

  template <class... Alternatives>
  void put(const std::variant<Alternatives...>& value) {
    put(value.index());
    std::visit([this](const auto& alternative) { this->put(alternative); }, value);
  }

  void put(double value) { out_.append_u64(std::bit_cast<uint64_t>(value)); }
  void put(WideCount value) {
    out_.append_uleb(static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64));
  }
  void put(const std::string& text) { out_.append_string(text); }

  /// It must come before any of its ids. A name is stored where it is first used, so those that
  /// were redacted, or came from a bad input, are not.
  void put(const std::shared_ptr<NameTable>& names) {
    names_ = names.get();
    numbers_.assign(names->size(), 0);
  }

  void put(NameId name) {
    uint32_t& number = numbers_[index_of(name)];
    put(number);
    if (number != 0) return;
    number = ++names_stored_;
    put(names_->is_hash(name));
    out_.append_string(names_->text(name));
  }

  std::string_view bytes() const { return out_.view(); }

 private:
  Buffer out_;
  const NameTable* names_ = nullptr;
  /// By id, the place that a name has among those stored, from 1; or 0.
  std::vector<uint32_t> numbers_;
  uint32_t names_stored_ = 0;
};

class Deserializer {
 public:
  Deserializer(std::string_view bytes, std::shared_ptr<NameTable> names)
      : in_(bytes), names_(std::move(names)) {}

  template <class Value>
  Value get() {
    Value value{};
    get(value);
    return value;
  }

 private:
  static constexpr const char* what = "stored state";

  template <class Value>
  void get(Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      value = static_cast<Value>(in_.uleb(what));
    } else if constexpr (requires { value.has_value(); }) {
      if (get<bool>()) get(value.emplace());
    } else if constexpr (requires { value.begin(); }) {
      get_items(value, in_.plausible(get<size_t>(), 1, what));
    } else if constexpr (requires { Value::stored_fields(value); }) {
      std::apply([this](auto&... fields) { (this->get(fields), ...); },
                 Value::stored_fields(value));
    } else {
      boost::pfr::for_each_field(value, [this](auto& field) { this->get(field); });
    }
  }

  template <class Items>
  void get_items(Items& items, size_t size) {
    if constexpr (requires { typename Items::mapped_type; }) {
      for (; size > 0; --size) get(items[get<typename Items::key_type>()]);
    } else if constexpr (requires { typename Items::key_type; }) {
      for (; size > 0; --size) items.insert(get<typename Items::key_type>());
    } else {
      if constexpr (requires { items.resize(size); }) items.resize(size);
      for (auto& item : items) get(item);
    }
  }

  template <class... Alternatives>
  void get(std::variant<Alternatives...>& value) {
    const auto stored = get<size_t>();
    size_t index = 0;
    ((index++ == stored ? get(value.template emplace<Alternatives>()) : void()), ...);
  }

  void get(double& value) { value = std::bit_cast<double>(in_.u64(what)); }
  void get(std::string& text) { text = in_.string(what); }
  void get(WideCount& value) {
    value = get<uint64_t>();
    value |= WideCount{get<uint64_t>()} << 64;
  }

  void get(std::shared_ptr<NameTable>& names) { names = names_; }

  void get(NameId& name) {
    if (const auto number = get<size_t>(); number != 0) {
      name = new_ids_.at(number - 1);
      return;
    }
    const bool is_hash = get<bool>();
    const std::string_view text = in_.string(what);
    name = new_ids_.emplace_back(is_hash ? names_->intern_hash(parse_count(text, what))
                                         : names_->intern(text));
  }

  ByteCursor in_;
  std::shared_ptr<NameTable> names_;
  /// The names that have been read, in order.
  std::vector<NameId> new_ids_;
};

template <class Value>
std::string serialize(const Value& value) {
  Serializer serializer;
  serializer.put(value);
  return std::string(serializer.bytes());
}

/// The names of a stored profile are added to `names`.
template <class Value>
Value deserialize(std::string_view bytes, std::shared_ptr<NameTable> names = nullptr) {
  return Deserializer(bytes, std::move(names)).get<Value>();
}

}  // namespace profmill
