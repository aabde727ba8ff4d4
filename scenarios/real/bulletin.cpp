#include "scenarios/real/bulletin.hpp"

#include <sys/socket.h>

#include <boost/mp11/algorithm.hpp>

#include "core/runtime/assert.hpp"
#include "scenarios/checks/transfer.hpp"

namespace faultline::scenario {
namespace {

/// Takes an event's fields in their order.
class BulletinWriter {
 public:
  explicit BulletinWriter(const Event& event) : index_(static_cast<std::int8_t>(event.index())) {}

  void operator()(const auto&... fields) { (put(bulletin ? *bulletin : begin(), fields), ...); }

  std::optional<Bulletin> bulletin;

 private:
  Bulletin& begin() { return bulletin.emplace(Bulletin{.event = index_}); }

  static void put(Bulletin& to, std::int64_t number) { to.numbers.push_back(number); }
  template <class Tag, class Rep>
  static void put(Bulletin& to, Id<Tag, Rep> id) {
    put(to, id.value);
  }
  static void put(Bulletin& to, const std::vector<BrokerId>& some) { to.brokers.push_back(some); }
  static void put(Bulletin& to, std::string_view text) { to.text = text; }
  static void put(Bulletin& to, const TopicPartition& partition) {
    to.name = partition.topic;
    put(to, partition.partition);
  }

  std::int8_t index_;
};

/// Gives them back in that order. The parts of a braced list are evaluated from left to right.
class BulletinReader {
 public:
  explicit BulletinReader(const Bulletin& bulletin) : bulletin_(bulletin) {}

  /// Becomes whatever sort of number or id is wanted.
  struct Number {
    std::int64_t value;

    template <class T>
    operator T() const {
      if constexpr (std::is_class_v<T>) {
        return T(static_cast<decltype(T::value)>(value));
      } else {
        return static_cast<T>(value);
      }
    }
  };

  Number operator()() { return {bulletin_.numbers.at(numbers_read_++)}; }
  const TopicPartition& partition() { return partition_ = {bulletin_.name, (*this)()}; }

 private:
  const Bulletin& bulletin_;
  std::size_t numbers_read_ = 0;
  TopicPartition partition_;
};

template <class T>
constexpr std::int8_t index_of_event = boost::mp11::mp_find<AnyEvent, T>::value;

}  // namespace

std::optional<Bulletin> to_bulletin(const Event& event) {
  using namespace event;
  BulletinWriter put(event);
  event.match([&](const LogOpened& e) { put(e.broker, e.partition, e.start, e.end); },
              [&](const Truncated& e) { put(e.broker, e.partition, e.old_end, e.new_end); },
              [&](const LogStartMoved& e) { put(e.broker, e.partition, e.start); },
              [&](const Compacting& e) { put(e.broker, e.partition, e.first, e.end); },
              [&](const LogRemoved& e) { put(e.broker, e.partition); },
              [&](const BrokerRegistered& e) { put(e.broker, e.epoch, e.intact); },
              [&](const BrokerLost& e) { put(e.broker); },
              [&](const ControllerElected& e) { put(e.broker, e.epoch); },
              [&](const PartitionChanged& e) {
                put(e.partition, e.partition_epoch, e.leader, e.leader_epoch, e.replicas, e.isr,
                    e.eligible);
              },
              [&](const UncleanElection& e) { put(e.partition, e.leader, e.epoch); },
              [&](const LeadershipTaken& e) { put(e.broker, e.partition, e.epoch, e.start); },
              [&](const IsrProposed& e) { put(e.partition, e.joiner); },
              [&](const HighWatermarkMoved& e) {
                put(e.broker, e.partition, e.high_watermark, e.epoch, e.as_leader);
              },
              [&](const RebalanceStarted& e) {
                put(e.coordinator, e.reason);
                put.bulletin->name = e.group;
              },
              [&](const GenerationSettled& e) {
                put(e.coordinator, e.group, e.generation, std::ssize(e.members));
              },
              [&](const OffsetExpired& e) { put(e.group, e.partition); },
              [&](const TransactionStored& e) {
                put(e.coordinator, e.transactional_id, e.producer, e.epoch,
                    static_cast<int>(e.state));
              },
              [&](const ZooKeeperLeaderElected& e) { put(e.server, e.epoch, e.last_zxid); },
              [&](const ZooKeeperSynced& e) { put(e.server); });
  return put.bulletin;
}

void retell(const Bulletin& bulletin, Observer& observer) {
  using namespace event;
  BulletinReader get(bulletin);
  const auto& [kind, index, name, numbers, brokers, text] = bulletin;
  const auto tell = [&](const Event& event) { observer.observe(event); };
  switch (index) {
    case index_of_event<LogOpened>: return tell(LogOpened{get(), get.partition(), get(), get()});
    case index_of_event<Truncated>: return tell(Truncated{get(), get.partition(), get(), get()});
    case index_of_event<LogStartMoved>: return tell(LogStartMoved{get(), get.partition(), get()});
    case index_of_event<Compacting>: return tell(Compacting{get(), get.partition(), get(), get()});
    case index_of_event<LogRemoved>: return tell(LogRemoved{get(), get.partition()});
    case index_of_event<BrokerRegistered>: return tell(BrokerRegistered{get(), get(), get()});
    case index_of_event<BrokerLost>: return tell(BrokerLost{get()});
    case index_of_event<ControllerElected>: return tell(ControllerElected{get(), get()});
    case index_of_event<PartitionChanged>:
      return tell(PartitionChanged{get.partition(), get(), get(), get(), brokers[0], brokers[1],
                                   brokers[2]});
    case index_of_event<UncleanElection>:
      return tell(UncleanElection{get.partition(), get(), get()});
    case index_of_event<LeadershipTaken>:
      return tell(LeadershipTaken{get(), get.partition(), get(), get()});
    case index_of_event<IsrProposed>: return tell(IsrProposed{get.partition(), get()});
    case index_of_event<HighWatermarkMoved>:
      return tell(HighWatermarkMoved{get(), get.partition(), get(), get(), get()});
    case index_of_event<RebalanceStarted>: return tell(RebalanceStarted{get(), name, text});
    case index_of_event<GenerationSettled>: {
      const std::vector<MemberAssignment> members(numbers.back());
      return tell(GenerationSettled{get(), text, get(), members});
    }
    case index_of_event<OffsetExpired>: return tell(OffsetExpired{text, get.partition()});
    case index_of_event<TransactionStored>:
      return tell(TransactionStored{get(), text, get(), get(), get()});
    case index_of_event<ZooKeeperLeaderElected>:
      return tell(ZooKeeperLeaderElected{get(), get(), get()});
    case index_of_event<ZooKeeperSynced>: return tell(ZooKeeperSynced{get()});
    default: fail_assertion(__FILE__, __LINE__, "an event that to_bulletin leaves out");
  }
}

void post(int channel, const Bulletin& bulletin) {
  const std::string packet = pack(bulletin);
  // It fails only if the harness is gone, and then the keeper is about to end this process.
  ::send(channel, packet.data(), packet.size(), MSG_NOSIGNAL);
}

}  // namespace faultline::scenario
