#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace profmill {

/// The choice that `typed` most likely is a slip for, if any is near.
std::optional<std::string_view> nearest(std::string_view typed,
                                        const std::vector<std::string_view>& choices);

}  // namespace profmill
