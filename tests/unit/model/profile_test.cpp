#include "scenarios/model/profile.hpp"

#include "scenarios/model/write.hpp"
#include "tests/unit/model/loading.hpp"

namespace faultline::scenario {
namespace {

const std::string laptop = R"(cluster.profile={
  "format": 1,
  "host": { "cores": 2, "time_slice": "3ms", "wake_up": "20us", "page_cache": "8GiB" },
  "disk": { "sync_latency": "300us", "seek_latency": "50us", "bandwidth": "800MB/s" },
  "loopback": { "latency": "0s", "bandwidth": "3000MB/s" },
  "cpu_ns": { "server": { "request": 17000, "file_byte": 0.75 } }
})";

ClusterSpec on_laptop(std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.begin(), laptop);
  return loaded(R"({"topics": {"t": {}}})", overrides).scenario.cluster;
}

TEST(Profile, PutsEveryNodeOnTheHostThatItDescribes) {
  const ClusterSpec cluster = on_laptop();
  EXPECT_EQ(cluster.host.value().cores, 2);
  EXPECT_EQ(cluster.disk.sync_latency, 300us);
  EXPECT_EQ(cluster.network.bytes_per_s, 3'000'000'000);
  EXPECT_EQ(cluster.cpu.server[sim::Cost::file_byte], 750);
  EXPECT_EQ(cluster.cpu.producer.values, sim::round_prices.values);
}

TEST(Profile, WithoutTheSharedHostEachNodeHasSuchAMachineOnTheUsualNetwork) {
  const ClusterSpec cluster = on_laptop({"cluster.shared_host=false"});
  EXPECT_FALSE(cluster.host);
  EXPECT_EQ(cluster.network.latency, NetworkSpec().latency);
  EXPECT_EQ(cluster.disk.sync_latency, 300us);
  EXPECT_EQ(cluster.cpu.server[sim::Cost::request], 17'000'000);
}

TEST(Profile, GivesWayToTheScenariosOwnDiskAndNetwork) {
  const ClusterSpec cluster =
      on_laptop({"cluster.disk.sync_latency=5ms", "cluster.network.latency=1ms"});
  EXPECT_EQ(cluster.disk.sync_latency, 5ms);
  EXPECT_EQ(cluster.disk.seek_latency, 50us);
  EXPECT_EQ(cluster.network.latency, 1ms);
}

TEST(Profile, ReadsBackAsItWasWritten) {
  const std::string written = format_json(profile_document(on_laptop()));
  const ClusterSpec again = on_laptop({"cluster.profile=" + written});
  EXPECT_EQ(format_json(profile_document(again)), written);
  EXPECT_THAT(written, AllOf(HasSubstr(R"("wake_up": "20us")"), HasSubstr("0.75")));
}

TEST(Profile, MistakesAreNamed) {
  for (const auto& [change, message] : {
           std::pair{"cluster.profile.format=2", "profiles of format 1"},
           {"cluster.profile.host.cores=0", "cluster.profile.host.cores"},
           {"cluster.profile.cpu_ns.server.reqest=1", R"(did you mean "request")"},
           {"cluster.profile.cpu_ns.server.record=-1", "cpu_ns.server.record"},
           {"cluster.profile=absent.json", "absent.json"},
       }) {
    EXPECT_THAT(refusal(shop, {laptop, change}), HasSubstr(message));
  }
  EXPECT_THAT(refusal(shop, {"cluster.shared_host=true"}), HasSubstr("faultline calibrate"));
}

}  // namespace
}  // namespace faultline::scenario
