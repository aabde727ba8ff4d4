#pragma once

#include <concepts>

#include "chaos/generator/draw.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {

/// One object of a scenario that is being drawn.
class Section {
 public:
  void set(std::string_view key, std::integral auto number) {
    node_.set(key, scenario::json_integer(number));
  }
  void set(std::string_view key, bool flag) {
    node_.set(key, {.type = scenario::JsonNode::Type::boolean, .text = flag ? "true" : "false"});
  }
  void set(std::string_view key, const char* text) { node_.set(key, scenario::json_string(text)); }
  void set(std::string_view key, Duration time) { node_.set(key, scenario::json_duration(time)); }
  void set(std::string_view key, const std::vector<const char*>& texts) {
    scenario::JsonNode list{.type = scenario::JsonNode::Type::list};
    for (const char* text : texts) list.children.push_back(scenario::json_string(text));
    node_.set(key, std::move(list));
  }
  void set(std::string_view key, double number) { node_.set(key, scenario::json_number(number)); }
  void set(std::string_view key, scenario::JsonNode value) { node_.set(key, std::move(value)); }
  /// Leaves an empty section out.
  void set(std::string_view key, const Section& inner) {
    if (!inner.node_.children.empty()) node_.set(key, inner.node_);
  }

  /// With a chance in per cent, sets `key` to one of `values`. Returns whether it did.
  template <class Value>
  bool maybe(int chance, std::string_view key, std::initializer_list<Value> values) {
    if (!draw::percent(chance)) return false;
    set(key, draw::one_of(values));
    return true;
  }

  const scenario::JsonNode& node() const { return node_; }

 private:
  scenario::JsonNode node_{.type = scenario::JsonNode::Type::object};
};

}  // namespace faultline::chaos
