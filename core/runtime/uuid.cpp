#include "core/runtime/uuid.hpp"

#include <boost/beast/core/detail/base64.hpp>

#include <algorithm>

namespace faultline {
namespace {

namespace base64 = boost::beast::detail::base64;

constexpr std::size_t uuid_letters = 22;

}  // namespace

std::string format_uuid(const Uuid& id) {
  std::string text(base64::encoded_size(id.size()), '=');
  base64::encode(text.data(), id.data(), id.size());
  text.resize(uuid_letters);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::optional<Uuid> parse_uuid(std::string_view text) {
  if (text.size() != uuid_letters) return std::nullopt;
  std::string standard(text);
  std::ranges::replace(standard, '-', '+');
  std::ranges::replace(standard, '_', '/');
  Uuid id{};
  const auto [written, read] = base64::decode(id.data(), standard.data(), standard.size());
  if (read != uuid_letters) return std::nullopt;
  return id;
}

}  // namespace faultline
