#pragma once

#include <cstddef>

#include <boost/container/small_vector.hpp>

namespace profmill {

/// Boost's does not promise to move without throwing, so a std::vector of anything that holds one
/// would copy it all when it grows.
template <class Item, size_t InlineSize>
class SmallVector : public boost::container::small_vector<Item, InlineSize> {
  using Base = boost::container::small_vector<Item, InlineSize>;

 public:
  SmallVector() = default;
  SmallVector(const SmallVector&) = default;
  SmallVector(SmallVector&& other) noexcept : Base(static_cast<Base&&>(other)) {}
  SmallVector& operator=(const SmallVector&) = default;
  SmallVector& operator=(SmallVector&& other) noexcept {
    Base::operator=(static_cast<Base&&>(other));
    return *this;
  }
  ~SmallVector() = default;
};

}  // namespace profmill
