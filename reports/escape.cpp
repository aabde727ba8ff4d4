#include "reports/escape.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace faultline::report {
namespace {

constexpr char32_t replacement_code = 0xfffd;
constexpr std::string_view replacement_text = "\xef\xbf\xbd";

struct Character {
  char32_t code = replacement_code;
  std::string_view text = replacement_text;
};

/// Takes one character off `rest`, or one byte if no character begins there.
Character take_character(std::string_view& rest) {
  const std::string_view from = rest;
  rest.remove_prefix(1);
  const auto lead = static_cast<unsigned char>(from[0]);
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return {lead, from.substr(0, 1)};
  if (size == 1 || size > 4 || size > from.size()) return {};

  char32_t code = lead & (0x7fU >> size);
  for (const char byte : from.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return {};
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> least_for_size{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_for_size[size] || code > 0x10ffff || surrogate) return {};
  rest = from.substr(size);
  return {code, from.substr(0, size)};
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const Character next = take_character(text);
    if (next.code == '"' || next.code == '\\') out += '\\';
    if (next.code < 0x20) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(next.code));
    } else {
      out += next.text;
    }
  }
  out += '"';
}

std::string xml_text(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const Character next = take_character(text);
    switch (next.code) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\n':
      case '\t': out += next.text; break;
      default:
        // XML 1.0 has no way to write these.
        const bool forbidden = next.code < 0x20 || next.code == 0xfffe || next.code == 0xffff;
        out += forbidden ? replacement_text : next.text;
    }
  }
  return out;
}

std::string csv_text(std::string_view text) {
  std::string field = terminal_text(text);
  const std::size_t first = field.find_first_not_of(' ');
  const bool is_number = field.find_first_not_of("0123456789.", 1) == std::string::npos;
  const bool is_formula = first != std::string::npos && field.find_first_of("=+-@") == first;
  if (is_formula && !(field[0] == '-' && is_number)) field.insert(0, "'");
  // Some spreadsheets split fields at semicolons.
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char letter : field) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string terminal_text(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const Character next = take_character(text);
    const bool control = next.code < 0x20 || (next.code >= 0x7f && next.code < 0xa0);
    out += control ? " " : next.text;
  }
  return out;
}

}  // namespace faultline::report
