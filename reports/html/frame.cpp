#include "reports/html/frame.hpp"

#include <algorithm>

namespace faultline::report {
namespace {

struct Asset {
  std::string_view name;
  const char* text;
};

constexpr Asset assets[] = {
#include "embedded_files.inc"
};

const char* asset(std::string_view name) {
  return std::ranges::find(assets, name, &Asset::name)->text;
}

/// In JSON a "<" can only be within a string, and without one nothing can end the element.
std::string data_element(std::string_view json) {
  std::string element = R"(<script type="application/json" id="data">)";
  for (const char letter : json) {
    if (letter == '<') {
      element += "\\u003c";
    } else {
      element += letter;
    }
  }
  return element + "</script>\n";
}

std::string script_element(std::string_view name) {
  return fmt::format("<script>\n{}</script>\n", asset(name));
}

}  // namespace

std::string document_of(const Page& page) {
  const Markup head(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{} · Faultline</title>
)",
                    page.title);
  const Markup body("<main>\n{}\n<footer>Faultline {}</footer>\n</main>\n", page.body,
                    page.version);
  std::string document =
      fmt::format("{}<style>\n{}</style>\n{}{}{}", head.html(), asset("style"), body.html(),
                  data_element(page.data), script_element("common"));
  for (const std::string_view script : page.scripts) document += script_element(script);
  return document;
}

}  // namespace faultline::report
