#include "scenarios/model/read_hardware.hpp"

#include <cmath>
#include <set>

#include "core/settings/text.hpp"
#include "scenarios/model/load.hpp"
#include "scenarios/model/profile.hpp"
#include "scenarios/model/text_file.hpp"

namespace faultline::scenario {
namespace {

constexpr Named<DiskSpec> disk_presets[] = {
    {"nvme", {.sync_latency = 100us, .seek_latency = 20us, .bytes_per_s = 2'000'000'000}},
    {"ssd", {}},
    {"hdd", {.sync_latency = 10ms, .seek_latency = 8ms, .bytes_per_s = 150'000'000}},
};

/// What `input` leaves out stays as in `disk`.
DiskSpec read_disk(const Input& input, DiskSpec disk) {
  if (!input.is(JsonNode::Type::object)) return input.choice("disk", disk_presets);
  input.allow_keys({"preset", "sync_latency", "seek_latency", "bandwidth", "capacity"});
  if (const auto preset = input.find("preset")) disk = preset->choice("disk", disk_presets);
  if (const auto latency = input.find("sync_latency")) disk.sync_latency = latency->duration();
  if (const auto latency = input.find("seek_latency")) disk.seek_latency = latency->duration();
  if (const auto bandwidth = input.find("bandwidth")) {
    disk.bytes_per_s = bandwidth->bytes_per_second();
  }
  if (const auto capacity = input.find("capacity")) {
    disk.capacity_bytes = capacity->bytes(1, std::int64_t{1} << 50);
  }
  return disk;
}

void read_rack_latencies(const Input& input, const ClusterSpec& cluster, NetworkSpec& network) {
  const std::vector<std::string_view> racks(cluster.racks.begin(), cluster.racks.end());
  const std::set<std::string_view> known(racks.begin(), racks.end());
  const auto need_rack = [&](const Input& member) {
    if (!known.contains(member.key()))
      member.refuse("not one of cluster.racks" + suggestion(member.key(), racks));
  };
  for (const Input& from : input.members()) {
    need_rack(from);
    for (const Input& to : from.members()) {
      need_rack(to);
      network.rack_latencies[{from.key(), to.key()}] = to.duration();
      network.rack_latencies.try_emplace({to.key(), from.key()}, to.duration());
    }
  }
}

NetworkSpec read_network(const Input& input, const ClusterSpec& cluster, NetworkSpec network) {
  input.allow_keys({"latency", "jitter", "cross_rack_latency", "rack_latency", "bandwidth"});
  if (const auto latency = input.find("latency")) {
    network.latency = network.cross_rack_latency = latency->duration();
    network.jitter = network.latency / 5;
  }
  if (const auto jitter = input.find("jitter")) network.jitter = jitter->duration();
  if (const auto cross_rack = input.find("cross_rack_latency")) {
    network.cross_rack_latency = cross_rack->duration();
  }
  if (const auto bandwidth = input.find("bandwidth")) {
    network.bytes_per_s = bandwidth->bytes_per_second();
  }
  read_rack_latencies(input.section("rack_latency"), cluster, network);
  return network;
}

void read_prices(const Input& input, sim::Prices& prices) {
  input.allow_keys(names_in(cost_names));
  for (const Input& price : input.members()) {
    constexpr double one_second_ns = 1e9;
    constexpr double one_byte_limit_ns = 1e6;
    const bool of_a_byte = price.key().ends_with("_byte");
    const double ns = price.number(0, of_a_byte ? one_byte_limit_ns : one_second_ns);
    prices[*value_in(cost_names, price.key())] = std::llround(ns * 1000);
  }
}

SharedHost read_host(const Input& input) {
  input.allow_keys({"cores", "time_slice", "wake_up", "page_cache"});
  SharedHost host{.cores = input.required("cores").count(1, 4096)};
  if (const auto slice = input.find("time_slice")) host.time_slice = slice->duration(1us);
  if (const auto wake_up = input.find("wake_up")) host.wake_up = wake_up->duration();
  if (const auto cache = input.find("page_cache")) {
    host.cache_size = cache->bytes(std::int64_t{64} << 20, std::int64_t{1} << 50);
  }
  return host;
}

/// `shared_host` is the cluster's key of that name.
void read_profile(const Input& input, const std::optional<Input>& shared_host,
                  ClusterSpec& cluster) {
  input.allow_keys({"format", "description", "host", "disk", "loopback", "cpu_ns"});
  if (const auto format = input.find("format"); format && format->scalar() != "1") {
    format->refuse("this version reads profiles of format 1");
  }
  cluster.cpu.measured = input.find("cpu_ns").has_value();
  cluster.disk = read_disk(input.section("disk"), cluster.disk);
  const Input cpu = input.section("cpu_ns");
  cpu.allow_keys(names_in(cpu_roles));
  for (const auto& [role, prices] : cpu_roles) read_prices(cpu.section(role), cluster.cpu.*prices);

  const NetworkSpec loopback = read_network(input.section("loopback"), {}, {});
  if (const auto host = input.find("host")) cluster.host = read_host(*host);
  if (const auto unused = input.find("loopback"); unused && !cluster.host) {
    unused->warn("it has no effect, as the profile has no host");
  }
  if (shared_host && !shared_host->boolean()) cluster.host.reset();
  if (cluster.host) cluster.network = loopback;
}

std::string profile_file(const Input& path) {
  return path.from_command_line() ? path.text() : beside(path.source().name, path.text());
}

}  // namespace

JsonNode read_profile_file(const Input& path) {
  const std::string file = profile_file(path);
  const auto text = read_text_file(file);
  if (!text) path.refuse(text.error().message);
  auto document = parse_file(*text, file);
  if (!document) throw BadInput{document.error().message};
  return std::move(*document);
}

void read_hardware(const Input& input, ClusterSpec& cluster) {
  const auto profile = input.find("profile");
  const auto shared_host = input.find("shared_host");
  if (profile && profile->is(JsonNode::Type::string)) {
    const JsonNode document = read_profile_file(*profile);
    InputSource file{.name = profile_file(*profile)};
    read_profile(Input(document, "", file), shared_host, cluster);
    InputSource& scenario = input.source();
    scenario.included.push_back(file.name);
    scenario.warnings.insert(scenario.warnings.end(), file.warnings.begin(), file.warnings.end());
  } else if (profile) {
    read_profile(*profile, shared_host, cluster);
  }
  if (shared_host && shared_host->boolean() && !cluster.host) {
    shared_host->refuse("it needs a cluster.profile that has a host; see `faultline calibrate`");
  }
  cluster.disk = read_disk(input.section("disk"), cluster.disk);
  cluster.network = read_network(input.section("network"), cluster, cluster.network);
}

}  // namespace faultline::scenario
