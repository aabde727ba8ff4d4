#include "core/zookeeper/server/path.hpp"

#include <algorithm>

namespace faultline::zookeeper {
namespace {

/// Removes one UTF-8 character of up to three bytes. Gives 0 for anything else.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const std::size_t more = lead < 0xe0 ? 1 : 2;
  if (lead < 0xc0 || lead >= 0xf0 || text.size() < more) return 0;
  char32_t character = lead & (0x3fU >> more);
  for (const unsigned char next : text.substr(0, more)) {
    if ((next & 0xc0U) != 0x80) return 0;
    character = character << 6U | (next & 0x3fU);
  }
  text.remove_prefix(more);
  const bool overlong = character < (more == 1 ? 0x80U : 0x800U);
  return overlong ? 0 : character;
}

bool has_only_allowed_characters(std::string_view text) {
  while (!text.empty()) {
    const char32_t character = take_character(text);
    const bool control = character < 0x20 || (character >= 0x7f && character <= 0x9f);
    if (control || (character >= 0xd800 && character <= 0xf8ff) || character >= 0xfff0)
      return false;
  }
  return true;
}

}  // namespace

bool is_valid_path(std::string_view path) {
  if (path == "/") return true;
  if (!path.starts_with('/') || !has_only_allowed_characters(path)) return false;
  while (!path.empty()) {
    path.remove_prefix(1);
    const std::string_view part = path.substr(0, path.find('/'));
    if (part.empty() || part == "." || part == "..") return false;
    path.remove_prefix(part.size());
  }
  return true;
}

std::string_view parent_of(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace faultline::zookeeper
