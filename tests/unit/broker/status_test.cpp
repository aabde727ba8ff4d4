#include "core/broker/status.hpp"

#include <gtest/gtest.h>

#include "core/replication/cluster_image.hpp"
#include "core/settings/broker_settings.hpp"

namespace faultline::broker {
namespace {

constexpr BrokerId self(1);
constexpr BrokerId peer(2);

bool awaits(const wire::PartitionState& partition, const std::vector<wire::BrokerInfo>& present) {
  replication::ClusterImage cluster;
  cluster.apply({.brokers = present, .topics = {{.name = "t", .partitions = {partition}}}});
  return awaits_election(cluster, {.broker_id = self});
}

TEST(Readiness, ABrokerWaitsToBeElectedWhereItIsEligible) {
  EXPECT_TRUE(awaits({.replicas = {self, peer}, .eligible = {self}}, {{self}}));
  EXPECT_FALSE(awaits({.replicas = {self, peer}, .leader = self, .isr = {self}}, {{self}}));
}

TEST(Readiness, ABrokerDoesNotWaitForAnElectionThatNeedsAnother) {
  const wire::PartitionState crashed{.replicas = {self, peer}, .struck = {self, peer}};
  EXPECT_TRUE(awaits(crashed, {{self}, {peer}}));
  EXPECT_FALSE(awaits(crashed, {{self}}));
  EXPECT_FALSE(awaits(crashed, {{self}, {.id = peer, .stopping = true}}));
  EXPECT_FALSE(awaits({.replicas = {self, peer}, .eligible = {peer}}, {{self}}));
}

TEST(Readiness, OtherBrokersPartitionsDoNotCount) {
  EXPECT_FALSE(awaits({.replicas = {peer}, .struck = {peer}}, {{self}, {peer}}));
}

}  // namespace
}  // namespace faultline::broker
