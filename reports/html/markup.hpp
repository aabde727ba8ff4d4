#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include "reports/escape.hpp"

namespace faultline::report {

/// A piece of HTML. It is made only from a literal pattern, whose arguments are escaped unless they
/// are Markup themselves, so a name from a scenario cannot become an element:
///
///     Markup(R"(<td title="{}">{}</td>)", name, Markup("<b>{}</b>", count))
///
/// An attribute's value goes in double quotes.
class Markup {
  template <class>
  using Escaped = std::string;

 public:
  Markup() = default;

  template <class... Arguments>
  explicit Markup(fmt::format_string<Escaped<Arguments>...> pattern, const Arguments&... arguments)
      : html_(fmt::format(pattern, escaped(arguments)...)) {}

  Markup& operator+=(const Markup& more) {
    html_ += more.html_;
    return *this;
  }
  friend Markup operator+(Markup one, const Markup& other) { return std::move(one += other); }

  bool empty() const { return html_.empty(); }
  const std::string& html() const { return html_; }

 private:
  static std::string escaped(const Markup& markup) { return markup.html_; }
  static std::string escaped(std::string_view text) { return xml_text(text); }
  static std::string escaped(double number) { return fmt::format("{:.9g}", number); }
  static std::string escaped(std::integral auto number) { return std::to_string(number); }

  std::string html_;
};

}  // namespace faultline::report
