// Charts as HTML. Only their lines are SVG, which stretches to any width. Their text is ordinary
// text, so that it keeps its size on a phone, and long names can wrap.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profmill::report {

/// A series takes the colour of its place among the names.
std::string legend(const std::vector<std::string>& names);

std::string figure(std::string_view title, std::string_view caption,
                   const std::vector<std::string>& series, std::string_view chart);

struct BarGroup {
  std::string name;
  /// From 0 to 1, one for each series.
  std::vector<double> values;
};

std::string bars(const std::vector<BarGroup>& groups);

/// Places are from 0 to 1, from the left and from the bottom.
struct Plot {
  struct Tick {
    double place = 0;
    std::string label;
  };
  struct Point {
    double x = 0;
    /// NaN leaves a gap in the line.
    double y = 0;
  };
  struct Mark {
    double x = 0;
    /// A class of the style sheet.
    std::string_view style;
  };

  std::vector<Tick> x_ticks;
  std::vector<Tick> y_ticks;
  std::vector<std::vector<Point>> series;
  /// Upright lines.
  std::vector<Mark> marks;
  bool has_dots = false;
  /// For a reader who cannot see it.
  std::string description;
};

std::string html_of(const Plot& plot);

}  // namespace profmill::report
