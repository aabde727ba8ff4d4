#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/html/markup.hpp"

namespace faultline::report {

struct Page {
  std::string title;
  /// The program's.
  std::string_view version;
  Markup body;
  /// JSON, which the scripts know as `data`.
  std::string data = "null";
  /// Files of page/ without their extension, or "chart" for Chart.js. All pages have "common".
  std::vector<std::string_view> scripts;
};

/// The whole file.
std::string document_of(const Page& page);

}  // namespace faultline::report
