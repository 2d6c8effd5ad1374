#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace profmill {

/// A 128-bit hash that tells whether something has changed. It is not cryptographic.
class Digest {
 public:
  Digest();
  Digest(const Digest&) = delete;
  Digest& operator=(const Digest&) = delete;
  ~Digest();

  /// Adds a piece of a stream: how the stream is cut into pieces does not matter.
  void add_bytes(std::string_view bytes);

  /// Adds values, so that no two lists of them run together.
  template <class... Values>
  void add(const Values&... values) {
    (add_value(values), ...);
  }

  std::string hex() const;

 private:
  void add_value(std::string_view text) {
    add_value(text.size());
    add_bytes(text);
  }
  template <class Number>
    requires std::integral<Number> || std::is_enum_v<Number>
  void add_value(Number number) {
    const auto wide = static_cast<uint64_t>(number);
    add_bytes({reinterpret_cast<const char*>(&wide), sizeof wide});
  }
  template <class Value>
  void add_value(const std::optional<Value>& value) {
    add_value(value.has_value());
    if (value) add_value(*value);
  }
  void add_value(const std::vector<std::string>& texts) {
    add_value(texts.size());
    for (const std::string& text : texts) add_value(text);
  }

  struct State;
  std::unique_ptr<State> state_;
};

inline std::string digest_of_bytes(std::string_view bytes) {
  Digest digest;
  digest.add_bytes(bytes);
  return digest.hex();
}

}  // namespace profmill
