#include "core/settings/properties.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/settings/text.hpp"

namespace faultline {
namespace {

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\f"), text.size()));
}

/// Removes one line from `text`, and returns it without its indentation and its end.
std::string_view take_line(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end);
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return skip_blanks(line);
}

bool ends_in_lone_backslash(std::string_view line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

/// Removes one entry from `text`, and returns its lines joined. A comment comes back empty.
std::string take_entry(std::string_view& text) {
  std::string_view line = take_line(text);
  if (line.starts_with('#') || line.starts_with('!')) return {};
  std::string entry;
  for (; ends_in_lone_backslash(line); line = take_line(text)) {
    entry += line.substr(0, line.size() - 1);
  }
  return entry.append(line);
}

void append_utf8(std::string& text, unsigned code) {
  const auto put = [&text](unsigned byte) { text += static_cast<char>(byte); };
  if (code < 0x80) return put(code);
  if (code < 0x800) {
    put(0xc0 | code >> 6);
  } else {
    put(0xe0 | code >> 12);
    put(0x80 | (code >> 6 & 0x3f));
  }
  put(0x80 | (code & 0x3f));
}

/// None if a \u is not followed by four hexadecimal digits.
std::optional<std::string> unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
      continue;
    }
    switch (text[++i]) {
      case 't': plain += '\t'; break;
      case 'n': plain += '\n'; break;
      case 'r': plain += '\r'; break;
      case 'f': plain += '\f'; break;
      case 'u': {
        const std::string_view digits = text.substr(i + 1, 4);
        unsigned code = 0;
        const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
        if (read.ptr - digits.data() != 4) return std::nullopt;
        append_utf8(plain, code);
        i += 4;
        break;
      }
      default: plain += text[i];
    }
  }
  return plain;
}

/// The name ends at the first '=', ':' or blank that is not escaped.
std::pair<std::string_view, std::string_view> split_entry(std::string_view entry) {
  constexpr std::string_view separators = "=: \t\f";
  std::size_t end = 0;
  while (end < entry.size() && separators.find(entry[end]) == std::string_view::npos) {
    end += entry[end] == '\\' ? 2 : 1;
  }
  std::string_view value = skip_blanks(entry.substr(std::min(end, entry.size())));
  if (value.starts_with('=') || value.starts_with(':')) value.remove_prefix(1);
  return {entry.substr(0, end), trim(value)};
}

}  // namespace

Result<Properties, SettingError> parse_properties(std::string_view text,
                                                  std::vector<std::string>* repeated) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  Properties properties;
  while (!text.empty()) {
    const std::string entry = take_entry(text);
    if (entry.empty()) continue;
    const auto [escaped_name, escaped_value] = split_entry(entry);
    const auto name = unescape(escaped_name);
    const auto value = unescape(escaped_value);
    if (!name || !value) {
      return SettingError{std::string(escaped_name), "\\u needs four hexadecimal digits"};
    }
    std::string& kept = properties.emplace(*name, *value).first->second;
    if (kept == *value) continue;
    // The values stay out of the message, since real files hold passwords.
    if (repeated == nullptr) return SettingError{*name, "given twice, with different values"};
    repeated->push_back(*name);
    kept = *value;
  }
  return properties;
}

}  // namespace faultline
