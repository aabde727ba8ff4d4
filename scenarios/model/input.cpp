#include "scenarios/model/input.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::scenario {
namespace {

using JsonType = JsonNode::Type;

template <class Number>
std::optional<Number> number_in(const JsonNode& node) {
  const char* const end = node.text.data() + node.text.size();
  Number value{};
  const auto read = std::from_chars(node.text.data(), end, value);
  if (read.ec != std::errc() || read.ptr != end) {
    return std::nullopt;
  }
  return value;
}

std::string sketch(const JsonNode& node) {
  switch (node.type) {
    case JsonType::string: return quote(node.text);
    case JsonType::list: return node.children.empty() ? "an empty list" : "a list";
    case JsonType::object: return "an object";
    default: return node.text.substr(0, 40);
  }
}

}  // namespace

std::string Input::location() const {
  std::string location = source_->name;
  if (!path_.empty()) location += ": " + path_;
  if (!node_->set_by.empty()) location += fmt::format(" (from --set {})", node_->set_by);
  return location;
}

void Input::refuse(std::string_view problem) const {
  throw BadInput{fmt::format("{}: {}", location(), problem)};
}

void Input::expected(std::string_view what) const {
  refuse(fmt::format("expected {}, found {}", what, sketch(*node_)));
}

void Input::warn(std::string_view problem) const {
  source_->warnings.push_back(fmt::format("{}: {}", location(), problem));
}

const std::string& Input::text() const {
  // A command line has no quotes to tell the name 7 from the number.
  if (!is(JsonType::string) && (node_->set_by.empty() || !is(JsonType::number))) {
    expected("a string");
  }
  return node_->text;
}

const std::string& Input::scalar() const {
  if (!is(JsonType::string) && !is(JsonType::number) && !is(JsonType::boolean)) {
    expected("a string, a number or a boolean");
  }
  return node_->text;
}

bool Input::boolean() const {
  if (!is(JsonType::boolean)) expected("true or false");
  return node_->text == "true";
}

void Input::need_number() const {
  if (is(JsonType::number)) return;
  expected(number_in<double>(*node_) ? "a number without quotes" : "a number");
}

double Input::number(double min, double max) const {
  need_number();
  const auto value = number_in<double>(*node_);
  if (!value || *value < min || *value > max) {
    expected(fmt::format("a number from {} to {}", min, max));
  }
  return *value;
}

std::uint64_t Input::whole_number(std::uint64_t min, std::uint64_t max) const {
  need_number();
  const auto value = number_in<std::uint64_t>(*node_);
  if (!value || *value < min || *value > max) {
    expected(fmt::format("a whole number from {} to the limit of {}", min, max));
  }
  return *value;
}

std::int32_t Input::count(std::int32_t min, std::int32_t max) const {
  return static_cast<std::int32_t>(whole_number(min, max));
}

Duration Input::duration(Duration min) const {
  const auto value = parse_duration(node_->text);
  if (!value) expected(R"(a duration with its unit (ns, us, ms, s, m, h or d), such as "30s")");
  if (*value < min || *value > limits::time) {
    expected(fmt::format("a duration from {} to the limit of {}", format_duration(min),
                         format_duration(limits::time)));
  }
  return *value;
}

std::int64_t Input::bytes(std::int64_t min, std::int64_t max) const {
  if (is(JsonType::number)) return static_cast<std::int64_t>(whole_number(min, max));
  const auto value = parse_bytes(node_->text);
  if (!value) expected(R"(a number of bytes, or a size such as "5kB" or "64MiB")");
  if (*value < static_cast<double>(min) || *value > static_cast<double>(max)) {
    expected(fmt::format("from {} bytes to the limit of {}", min, max));
  }
  return std::llround(*value);
}

std::int64_t Input::bytes_per_second() const {
  const auto value = parse_bytes_per_second(node_->text);
  if (!value) expected(R"(a rate with its unit, such as "5MB/s" or "1Gbit/s")");
  if (*value < 1 || *value > 1e12) expected("a rate from 1B/s to the limit of 1TB/s");
  return std::llround(*value);
}

std::size_t Input::one_of(std::string_view what, std::span<const std::string_view> names) const {
  const std::string_view word = text();
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) {
    refuse(fmt::format("unknown {} {}{}", what, quote(word), suggestion(word, names)));
  }
  return found - names.begin();
}

void Input::refuse_planned(std::string_view word,
                           std::initializer_list<std::string_view> planned) const {
  if (std::ranges::count(planned, word) > 0) {
    refuse(quote(word) + " is not supported in this version");
  }
}

std::vector<Input> Input::items() const {
  if (!is(JsonType::list)) expected("a list");
  std::vector<Input> items;
  for (const JsonNode& item : node_->children) {
    items.emplace_back(item, path_to_item(path_, items.size()), *source_);
  }
  return items;
}

std::vector<Input> Input::one_or_more() const {
  if (!is(JsonType::list)) return {*this};
  if (node_->children.empty()) expected("at least one");
  return items();
}

std::vector<Input> Input::members() const {
  if (!is(JsonType::object)) expected("an object");
  std::vector<Input> members;
  for (const JsonNode& member : node_->children) {
    members.emplace_back(member, path_to_member(path_, member.key), *source_);
  }
  return members;
}

void Input::allow_keys(const std::vector<std::string_view>& keys,
                       std::initializer_list<std::string_view> planned) const {
  for (const Input& member : members()) {
    member.refuse_planned(member.key(), planned);
    if (std::ranges::count(keys, member.key()) == 0) {
      member.refuse("unknown key" + suggestion(member.key(), keys));
    }
  }
}

std::optional<Input> Input::find(std::string_view name) const {
  if (!is(JsonType::object)) expected("an object");
  const JsonNode* member = node_->find(name);
  if (member == nullptr) return std::nullopt;
  return Input(*member, path_to_member(path_, name), *source_);
}

Input Input::required(std::string_view name) const {
  auto member = find(name);
  if (!member) refuse("missing key " + quote(name));
  return std::move(*member);
}

Input Input::section(std::string_view name) const {
  static const JsonNode nothing{.type = JsonType::object};
  return find(name).value_or(Input(nothing, path_to_member(path_, name), *source_));
}

}  // namespace faultline::scenario
