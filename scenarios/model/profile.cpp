#include "scenarios/model/profile.hpp"

#include "scenarios/model/write.hpp"

namespace faultline::scenario {
namespace {

JsonNode json_megabytes_per_s(std::int64_t bytes_per_s) {
  return json_string(fmt::format("{:.1f}MB/s", static_cast<double>(bytes_per_s) / 1e6));
}

JsonNode& object_in(JsonNode& parent, std::string_view key) {
  parent.set(key, {.type = JsonNode::Type::object});
  return parent.member(key);
}

}  // namespace

JsonNode profile_document(const ClusterSpec& cluster) {
  JsonNode root{.type = JsonNode::Type::object};
  root.set("format", json_number(1));

  const SharedHost& shared = cluster.host.value();
  JsonNode& host = object_in(root, "host");
  host.set("cores", json_number(shared.cores));
  host.set("time_slice", json_duration(shared.time_slice));
  host.set("wake_up", json_duration(shared.wake_up));
  host.set("page_cache", json_string(fmt::format("{}MiB", shared.cache_size >> 20)));

  JsonNode& disk = object_in(root, "disk");
  disk.set("sync_latency", json_duration(cluster.disk.sync_latency));
  disk.set("seek_latency", json_duration(cluster.disk.seek_latency));
  disk.set("bandwidth", json_megabytes_per_s(cluster.disk.bytes_per_s));

  JsonNode& loopback = object_in(root, "loopback");
  loopback.set("latency", json_duration(cluster.network.latency));
  loopback.set("bandwidth", json_megabytes_per_s(cluster.network.bytes_per_s));

  JsonNode& cpu = object_in(root, "cpu_ns");
  for (const auto& [role, member] : cpu_roles) {
    JsonNode& prices = object_in(cpu, role);
    for (const auto& [key, cost] : cost_names) {
      prices.set(key, json_number(static_cast<double>((cluster.cpu.*member)[cost]) / 1000));
    }
  }
  return root;
}

}  // namespace faultline::scenario
