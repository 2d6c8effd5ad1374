#include "runtime/stored.h"

#include <bit>
#include <concepts>
#include <tuple>
#include <type_traits>

#include "util/buffer.h"
#include "util/byte_cursor.h"
#include "util/strings.h"

namespace profmill {
namespace {

template <class Value, class... Structs>
concept Is = (std::same_as<std::remove_const_t<Value>, Structs> || ...);

/// A structured binding must name every field, so none can be forgotten.
template <class Value>
auto fields(Value& value) {
  using namespace sample;
  if constexpr (Is<Value, Change, Conflicts, Renamed, SourceSamples, Frame, WorkingSet::Row,
                   instr::ValueCount> ||
                requires { value.second; }) {
    auto& [a, b] = value;
    return std::tie(a, b);
  } else if constexpr (Is<Value, CurvePoint, Contribution, Measure, Incidents, WorkingSet,
                          instr::Function>) {
    auto& [a, b, c] = value;
    return std::tie(a, b, c);
  } else if constexpr (Is<Value, GcovExtras, instr::Profile, PartialMerge>) {
    auto& [a, b, c, d] = value;
    return std::tie(a, b, c, d);
  } else if constexpr (Is<Value, InputRecord, SourceRecord, Function, Module, Profile>) {
    auto& [a, b, c, d, e] = value;
    return std::tie(a, b, c, d, e);
  } else if constexpr (Is<Value, Account>) {
    auto& [a, b, is_measured, c, d, e] = value;  // what is read back is measured again
    return std::tie(a, b, c, d, e);
  } else if constexpr (Is<Value, Step, Fate, instr::Record>) {
    auto& [a, b, c, d, e, f] = value;
    return std::tie(a, b, c, d, e, f);
  } else if constexpr (Is<Value, instr::Properties>) {
    auto& [a, b, c, d, e, f, g, h, i, j] = value;
    return std::tie(a, b, c, d, e, f, g, h, i, j);
  } else if constexpr (Is<Value, Properties>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k] = value;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k);
  } else {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v] = value;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v);
  }
}

class Writer {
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
    } else {
      std::apply([this](const auto&... field) { (this->put(field), ...); }, fields(value));
    }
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

  void put(const AnyProfile& profile) {
    put(profile.index());
    std::visit([this](const auto& of_kind) { put(of_kind); }, profile);
  }

  /// It comes before any of its ids.
  void put(const std::shared_ptr<NameTable>& names) {
    put(names->size());
    for (size_t id = 0; id < names->size(); ++id) {
      put(names->is_hash(static_cast<NameId>(id)));
      out_.append_string(names->text(static_cast<NameId>(id)));
    }
  }

  std::string bytes() const { return std::string(out_.view()); }

 private:
  Buffer out_;
};

class Reader {
 public:
  Reader(std::string_view bytes, std::shared_ptr<NameTable> names)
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
      std::apply([this](auto&... field) { (this->get(field), ...); }, fields(value));
    }
  }

  template <class Items>
  void get_items(Items& items, size_t size) {
    if constexpr (requires { typename Items::mapped_type; }) {
      for (; size > 0; --size)
        items.insert(get<std::pair<typename Items::key_type, typename Items::mapped_type>>());
    } else if constexpr (requires { typename Items::key_type; }) {
      for (; size > 0; --size) items.insert(get<typename Items::key_type>());
    } else {
      if constexpr (requires { items.resize(size); }) items.resize(size);
      for (auto& item : items) get(item);
    }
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

  void get(AnyProfile& profile) {
    if (get<ProfileKind>() == ProfileKind::instr) profile.emplace<instr::Profile>();
    std::visit([this](auto& of_kind) { get(of_kind); }, profile);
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
  std::vector<NameId> new_ids_;
};

template <class Value>
std::string store(const Value& value) {
  Writer writer;
  writer.put(value);
  return writer.bytes();
}

}  // namespace

std::string store_ledger(const Ledger& ledger) {
  return store(ledger);
}

Ledger restore_ledger(std::string_view bytes) {
  return Reader(bytes, nullptr).get<Ledger>();
}

std::string store_partial_merge(const PartialMerge& merge) {
  return store(merge);
}

PartialMerge restore_partial_merge(std::string_view bytes,
                                   const std::shared_ptr<NameTable>& names) {
  return Reader(bytes, names).get<PartialMerge>();
}

}  // namespace profmill
