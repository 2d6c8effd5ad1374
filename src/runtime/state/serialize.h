// Values as bytes, for fingerprints and for files that only the build of profmill that wrote them
// decodes. Unlike a report or a profile format, this loses nothing: Boost.PFR finds the fields of
// each struct, so a new field cannot be forgotten.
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

#include "sample/tree.h"
#include "util/buffer.h"
#include "util/byte_cursor.h"
#include "util/name_table.h"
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
  void put(const std::string& text) { out_.append_string(text); }
  void put(sample::Location location) {
    out_.append_uleb(location.line(), uint64_t{location.discriminator()});
  }

  void put(const sample::Entry& entry) {
    put(entry.location);
    out_.append_uleb(entry.count, uint64_t{index_of(entry.name)},
                     static_cast<uint64_t>(entry.kind()), uint64_t{entry.size()});
  }

  /// It must come before any of its ids.
  void put(const std::shared_ptr<NameTable>& names) {
    put(names->size());
    for (size_t id = 0; id < names->size(); ++id) {
      put(names->is_hash(static_cast<NameId>(id)));
      out_.append_string(names->text(static_cast<NameId>(id)));
    }
  }

  std::string_view bytes() const { return out_.view(); }

 private:
  Buffer out_;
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
  void get(NameId& name) { name = new_ids_.at(get<size_t>()); }
  void get(sample::Location& location) { location = {get<uint32_t>(), get<uint32_t>()}; }

  void get(sample::Entry& entry) {
    get(entry.location);
    get(entry.count);
    get(entry.name);
    entry = {get<sample::Kind>(), entry.location, entry.name, entry.count};
    entry.set_size(get<size_t>());
  }

  void get(std::shared_ptr<NameTable>& names) {
    names = names_;
    new_ids_.resize(in_.plausible(get<size_t>(), 2, what));
    for (NameId& id : new_ids_) {
      const bool is_hash = get<bool>();
      const std::string_view text = in_.string(what);
      id = is_hash ? names->intern_hash(parse_count(text, what)) : names->intern(text);
    }
  }

  ByteCursor in_;
  std::shared_ptr<NameTable> names_;
  /// By stored id, the id that the name has in `names_`.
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
