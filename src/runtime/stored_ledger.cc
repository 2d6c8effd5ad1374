#include "runtime/stored_ledger.h"

#include <concepts>
#include <tuple>
#include <type_traits>

#include "util/buffer.h"
#include "util/byte_cursor.h"

namespace profmill {
namespace {

template <class Value, class... Structs>
concept Is = (std::same_as<std::remove_const_t<Value>, Structs> || ...);

// A structured binding must name every field, so none can be forgotten.
template <class Value>
auto fields(Value& value) {
  if constexpr (Is<Value, Change, Conflicts, Renamed, SourceSamples>) {
    auto& [a, b] = value;
    return std::tie(a, b);
  } else if constexpr (Is<Value, CurvePoint>) {
    auto& [a, b, c] = value;
    return std::tie(a, b, c);
  } else if constexpr (Is<Value, InputRecord, SourceRecord>) {
    auto& [a, b, c, d, e] = value;
    return std::tie(a, b, c, d, e);
  } else if constexpr (Is<Value, Step, Fate>) {
    auto& [a, b, c, d, e, f] = value;
    return std::tie(a, b, c, d, e, f);
  } else {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v] = value;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v);
  }
}

template <class Value>
void put(const Value& value, Buffer& out) {
  if constexpr (std::is_same_v<Value, double>) {
    out.append_u64(std::bit_cast<uint64_t>(value));
  } else if constexpr (std::is_scalar_v<Value>) {
    out.append_uleb(static_cast<uint64_t>(value));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    out.append_string(value);
  } else if constexpr (requires { value.has_value(); }) {
    put(value.has_value(), out);
    if (value) put(*value, out);
  } else if constexpr (requires { value.size(); }) {
    put(value.size(), out);
    for (const auto& item : value) put(item, out);
  } else {
    std::apply([&](const auto&... field) { (put(field, out), ...); }, fields(value));
  }
}

template <class Value>
void get(Value& value, ByteCursor& in) {
  constexpr const char* what = "a ledger";
  if constexpr (std::is_same_v<Value, double>) {
    value = std::bit_cast<double>(in.u64(what));
  } else if constexpr (std::is_scalar_v<Value>) {
    value = static_cast<Value>(in.uleb(what));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    value = in.string(what);
  } else if constexpr (requires { value.has_value(); }) {
    if (in.uleb(what) != 0) get(value.emplace(), in);
  } else if constexpr (requires { value.size(); }) {
    value.resize(in.plausible(in.uleb(what), 1, what));
    for (auto& item : value) get(item, in);
  } else {
    std::apply([&](auto&... field) { (get(field, in), ...); }, fields(value));
  }
}

}  // namespace

std::string store_ledger(const Ledger& ledger) {
  Buffer out;
  put(ledger, out);
  return std::string(out.view());
}

Ledger restore_ledger(std::string_view bytes) {
  ByteCursor in(bytes);
  Ledger ledger;
  get(ledger, in);
  return ledger;
}

}  // namespace profmill
