#include "scenarios/real/bulletin.hpp"

#include <gmock/gmock.h>

#include "scenarios/checks/transfer.hpp"

namespace faultline::scenario {
namespace {

/// An event as it would cross the channel.
std::string packet_of(const Event& event) { return pack(to_bulletin(event).value()); }

class Reteller final : public Observer {
 public:
  void observe(const Event& event) override { packet = packet_of(event); }

  std::string packet;
};

TEST(Bulletin, EachEventIsRetoldWithEveryFieldInItsPlace) {
  using namespace event;
  const TopicPartition orders{"orders", 7};
  const BrokerId broker(2);
  const std::string name = "billing";
  const std::vector replicas{BrokerId(1), BrokerId(2), BrokerId(3)};
  const std::vector isr{BrokerId(2)};
  const std::vector eligible{BrokerId(3)};
  const std::vector<MemberAssignment> members(4);
  const std::initializer_list<Event> events = {
      LogOpened{broker, orders, Offset(10), Offset(20)},
      Truncated{broker, orders, Offset(20), Offset(10)},
      LogStartMoved{broker, orders, Offset(10)},
      Compacting{broker, orders, Offset(10), Offset(20)},
      LogRemoved{broker, orders},
      BrokerRegistered{broker, BrokerEpoch(1LL << 40), true},
      BrokerLost{broker},
      ControllerElected{broker, ControllerEpoch(5)},
      PartitionChanged{orders, PartitionEpoch(9), broker, LeaderEpoch(5), replicas, isr, eligible},
      UncleanElection{orders, broker, LeaderEpoch(5)},
      LeadershipTaken{broker, orders, LeaderEpoch(5), Offset(10)},
      IsrProposed{orders, broker},
      HighWatermarkMoved{broker, orders, Offset(10), LeaderEpoch(5), true},
      RebalanceStarted{broker, name, "a member left"},
      GenerationSettled{broker, name, Generation(6), members},
      OffsetExpired{name, orders},
      TransactionStored{broker, name, ProducerId(1000), ProducerEpoch(4),
                        TransactionState::prepare_abort},
      ZooKeeperLeaderElected{3, 4, 1LL << 34},
      ZooKeeperSynced{3},
  };
  for (const Event& event : events) {
    Reteller harness;
    retell(unpack<Bulletin>(packet_of(event)).value(), harness);
    EXPECT_EQ(harness.packet, packet_of(event)) << "event " << event.index();
  }
}

TEST(Bulletin, WhatComesWithEveryWriteIsNotTold) {
  const TopicPartition orders{"orders", 7};
  const Bytes batch;
  EXPECT_FALSE(to_bulletin(
      event::Appended{BrokerId(1), orders, Offset(0), Offset(1), LeaderEpoch(0), true, batch}));
  EXPECT_FALSE(to_bulletin(event::ZooKeeperWriteAcknowledged{1, 2}));
}

}  // namespace
}  // namespace faultline::scenario
