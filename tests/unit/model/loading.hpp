#pragma once

#include <gmock/gmock.h>

#include "scenarios/model/load.hpp"

namespace faultline::scenario {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline constexpr std::string_view shop = R"({
  "cluster": { "racks": ["east", "west"], "disk": "hdd" },
  "topics": {
    "orders": { "partitions": 2, "replication_factor": 3, "config": { "min.insync.replicas": 2 } },
    "orders.v2": {}
  },
  "producers": { "app": { "topic": "orders", "config": { "acks": 1 } } },
  "groups": { "billing": { "topics": ["orders"] } },
  "faults": [{ "at": "10s", "kind": "kill", "target": "leader:orders-1" }]
})";

inline Loaded loaded(std::string_view text, const std::vector<std::string>& overrides = {}) {
  auto result = load(text, "shop.json", overrides);
  if (!result) throw std::runtime_error(result.error().message);
  return std::move(*result);
}

inline std::string refusal(std::string_view text, const std::vector<std::string>& overrides = {}) {
  const auto result = load(text, "shop.json", overrides);
  return result ? "accepted" : result.error().message;
}

inline Scenario shop_with(const std::vector<std::string>& overrides) {
  return loaded(shop, overrides).scenario;
}

}  // namespace faultline::scenario
