#include "scenarios/model/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"

namespace faultline::scenario {
namespace {

template <class Members>
auto position_of(Members& members, std::string_view key) {
  return std::ranges::lower_bound(members, key, std::less<>(), &JsonNode::key);
}

std::string line_and_column(std::string_view text, std::size_t bytes_read) {
  const std::string_view before = text.substr(0, bytes_read == 0 ? 0 : bytes_read - 1);
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     before.size() - (before.rfind('\n') + 1) + 1);
}

/// The library's message without its error number, its position and its echo of the input.
std::string syntax_problem(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  message.remove_prefix(dash != std::string_view::npos ? dash + 3 : message.find(' ') + 1);
  message = message.substr(0, std::min(message.find("; last read"), message.find(" parsing '")));
  const bool closed_early = message.starts_with("unexpected '}'; expected string") ||
                            message.starts_with("unexpected ']'; expected '['");
  return fmt::format("not valid JSON: {}{}", message, closed_early ? " (a trailing comma?)" : "");
}

/// Builds a JsonNode from the parser's events. Returning false stops the parser.
class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  explicit TreeBuilder(std::string_view text) : text_(text) { open_.emplace_back(); }

  Result<JsonNode, JsonError> finish() {
    if (error_) return *error_;
    return std::move(open_.front().children.front());
  }

  bool null() override { return add(Type::null, "null"); }
  bool boolean(bool value) override { return add(Type::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override {
    return add(Type::number, std::to_string(value));
  }
  bool number_unsigned(std::uint64_t value) override {
    return add(Type::number, std::to_string(value));
  }
  bool number_float(double value, const std::string& literal) override {
    const bool whole = std::abs(value) < 0x1p53 && value == std::floor(value);
    return whole ? number_integer(static_cast<std::int64_t>(value)) : add(Type::number, literal);
  }
  bool string(std::string& value) override { return add(Type::string, std::move(value)); }
  bool binary(nlohmann::json::binary_t& /*value*/) override { return refuse("binary data"); }

  bool key(std::string& name) override {
    key_ = std::move(name);
    return true;
  }
  bool start_array(std::size_t /*size*/) override { return open(Type::list); }
  bool end_array() override { return close(); }
  bool start_object(std::size_t /*size*/) override { return open(Type::object); }
  bool end_object() override {
    std::vector<JsonNode>& members = open_.back().children;
    std::ranges::sort(members, {}, &JsonNode::key);
    const auto twice = std::ranges::adjacent_find(members, {}, &JsonNode::key);
    if (twice == members.end()) return close();
    error_ = {path_to_member(path(), twice->key), "duplicated key"};
    return false;
  }

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    error_ = {line_and_column(text_, bytes_read), syntax_problem(error.what())};
    return false;
  }

 private:
  using Type = JsonNode::Type;

  bool add(Type type, std::string text) {
    open_.back().children.push_back({type, std::move(text), std::exchange(key_, {})});
    return count_value();
  }

  bool open(Type type) {
    if (open_.size() > limits::nesting) {
      return refuse(fmt::format("nested deeper than the limit of {} levels", limits::nesting));
    }
    open_.push_back({.type = type, .key = std::exchange(key_, {})});
    return count_value();
  }

  bool close() {
    JsonNode finished = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(finished));
    return true;
  }

  bool count_value() {
    return ++values_ <= limits::json_values ||
           refuse(fmt::format("more values than the limit of {}", limits::json_values));
  }

  bool refuse(std::string problem) {
    error_ = {path(), std::move(problem)};
    return false;
  }

  /// Of the innermost open list or object.
  std::string path() const {
    std::string path;
    for (std::size_t depth = 2; depth < open_.size(); ++depth) {
      const JsonNode& parent = open_[depth - 1];
      path = parent.type == Type::list ? path_to_item(path, parent.children.size())
                                       : path_to_member(path, open_[depth].key);
    }
    return path;
  }

  std::string_view text_;
  /// A holder for the document, and then the lists and objects that have not ended yet.
  std::vector<JsonNode> open_;
  std::string key_;
  std::size_t values_ = 0;
  std::optional<JsonError> error_;
};

}  // namespace

const JsonNode* JsonNode::find(std::string_view name) const {
  const auto found = position_of(children, name);
  return found != children.end() && found->key == name ? &*found : nullptr;
}

JsonNode& JsonNode::member(std::string_view name) {
  const auto found = position_of(children, name);
  if (found != children.end() && found->key == name) return *found;
  return *children.insert(found, {.key = std::string(name)});
}

void JsonNode::set(std::string_view name, JsonNode value) {
  value.key = name;
  member(name) = std::move(value);
}

void JsonNode::erase(std::string_view name) {
  std::erase_if(children, [name](const JsonNode& child) { return child.key == name; });
}

Result<JsonNode, JsonError> parse_json(std::string_view text) {
  TreeBuilder builder(text);
  nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return builder.finish();
}

std::string string_literal(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string path_to_member(std::string_view path, std::string_view key) {
  const std::string quoted = quote(key);
  const bool plain = !key.empty() && trim(key) == key && quoted.substr(1, quoted.size() - 2) == key;
  return fmt::format("{}{}{}", path, path.empty() ? "" : ".", plain ? key : quoted);
}

std::string path_to_item(std::string_view path, std::size_t index) {
  return fmt::format("{}[{}]", path, index);
}

}  // namespace faultline::scenario
