#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct DescribeClusterResponse {
  struct Broker {
    BrokerId broker_id;
    std::string host;
    std::int32_t port = 0;
    std::optional<std::string> rack;

    static void fields(auto& self, auto& io) {
      io(self.broker_id, self.host, self.port, self.rack);
    }
    bool operator==(const Broker&) const = default;
  };

  Millis throttle_time_ms{};
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::string cluster_id;
  BrokerId controller_id;
  std::vector<Broker> brokers;
  std::int32_t cluster_authorized_operations = no_authorized_operations;

  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error_code, self.error_message, self.cluster_id);
    io(self.controller_id, self.brokers, self.cluster_authorized_operations);
  }
  bool operator==(const DescribeClusterResponse&) const = default;
};

struct DescribeClusterRequest {
  static constexpr Api api{
      .key = ApiKey::describe_cluster, .min_version = 0, .max_version = 0, .first_flexible = 0};
  using Response = DescribeClusterResponse;

  bool include_cluster_authorized_operations = false;

  static void fields(auto& self, auto& io) { io(self.include_cluster_authorized_operations); }
  bool operator==(const DescribeClusterRequest&) const = default;
};

}  // namespace faultline::wire
