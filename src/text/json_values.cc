#include "text/json_values.h"

#include <algorithm>

#include <fmt/format.h>

namespace profmill {

void write_with_array(const Json& object, std::string_view key, size_t size,
                      const std::function<Json(size_t)>& item, io::Sink& out) {
  constexpr size_t items_per_task = 16;
  constexpr std::string_view closing = "\n}";
  const std::string start = object.dump(2);
  out.write(fmt::format("{},\n  \"{}\": [", start.substr(0, start.size() - closing.size()), key));
  io::write_in_order((size + items_per_task - 1) / items_per_task,
                     [&](size_t task, Buffer& text) {
                       for (size_t i = task * items_per_task;
                            i < std::min(size, (task + 1) * items_per_task); ++i) {
                         text.append(i == 0 ? "\n    " : ",\n    ");
                         text.append(item(i).dump());
                       }
                     },
                     out);
  out.write("\n  ]\n}\n");
}

}  // namespace profmill
