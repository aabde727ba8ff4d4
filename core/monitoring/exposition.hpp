#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace faultline::monitoring {

/// Writes Prometheus's text format. A name that ends in "_total" is a counter, any other a gauge.
class Exposition {
 public:
  /// Begins a metric whose samples follow.
  void family(std::string_view name, std::string_view help) {
    name_ = fmt::format("faultline_{}", name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                         name.ends_with("_total") ? "counter" : "gauge");
  }
  /// `labels` are written as they are, which suits topic names: those need no escapes.
  void sample(std::string_view labels, std::int64_t value) {
    text_ += fmt::format("{}{{{}}} {}\n", name_, labels, value);
  }
  /// A metric with no labels.
  void single(std::string_view name, std::string_view help, std::int64_t value) {
    family(name, help);
    text_ += fmt::format("{} {}\n", name_, value);
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

}  // namespace faultline::monitoring
