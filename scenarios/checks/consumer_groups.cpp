#include <algorithm>

#include "core/group/records.hpp"
#include "core/wire/record_reader.hpp"
#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/tally.hpp"

namespace faultline::scenario {
namespace {

class ConsumerGroups final : public Check {
 public:
  ConsumerGroups(const Evidence& evidence, const Hindsight& hindsight, Findings& findings)
      : evidence_(evidence),
        hindsight_(hindsight),
        findings_(findings),
        readings_(evidence.catalog.subscriptions().size()) {}

  void grow() override { readings_.resize(evidence_.catalog.subscriptions().size()); }

  void observe(const Event& event) override {
    event.match([&](const event::Appended& appended) {
      if (appended.as_leader && appended.partition.topic == offsets_topic)
        note_groups(appended.batch);
    });
  }

  void assigned(ConsumerLife consumer, std::span<const SubscriptionIndex> owned) override {
    const ConsumerEntry& member = ledger_.consumer(consumer);
    // A static member's successor takes over within the generation, which its zombie hears of late.
    if (!member.alive) return;
    for (const SubscriptionIndex subscription : owned) {
      Reading& reading = readings_[subscription];
      const bool claimed = reading.owner.valid() && ledger_.consumer(reading.owner).alive &&
                           ledger_.consumer(reading.owner).generation == reading.generation;
      if (claimed && member.generation < reading.generation) continue;
      if (claimed && member.generation == reading.generation && consumer != reading.owner &&
          !may_be_counted_again(member)) {
        report_two_owners(subscription, member);
      }
      reading.owner = consumer;
      reading.generation = member.generation;
    }
  }

  void positioned(const Cursor& cursor, PositionSource source) override {
    const bool reset =
        source == PositionSource::no_commit || source == PositionSource::out_of_range;
    const auto policy = evidence_.group_of(cursor.subscription).settings.auto_offset_reset;
    Reading& reading = readings_[cursor.subscription];
    if (reset && policy == AutoOffsetReset::latest) {
      reading.leaps.push_back({reading.read_to, cursor.offset});
    }
  }

  void commit_attempted(CommitId, const Cursor& cursor) override {
    Reading& reading = readings_[cursor.subscription];
    if (!cursor.consumer.valid()) reading.ordered_leaps.push_back({reading.read_to, cursor.offset});
  }

  void polled(const Cursor& cursor, const RecordContent&) override {
    Offset& read_to = readings_[cursor.subscription].read_to;
    read_to = std::max(read_to, cursor.offset + 1);
  }

  void finish() override {
    for (SubscriptionIndex subscription = 0; subscription < readings_.size(); ++subscription) {
      judge_deliveries(subscription);
    }
    Tally::Report report{.check = CheckName::consumer_groups, .noun = "record", .timed_by = "sent"};
    for (const auto& [group, missed] : missed_) {
      const std::string predicate =
          fmt::format("never reached group \"{}\", from", evidence_.scenario.groups[group].name);
      report.predicate = predicate;
      report.clause = "reset past";
      report.role = Role::independent;
      missed.by_reset.report(findings_, report);
      report.clause = "passed over";
      report.role = Role::consequence;
      missed.otherwise.report(findings_, report);
    }
  }

 private:
  /// Offsets that a group was taken past.
  struct Leap {
    Offset from;
    Offset to;
  };

  struct Reading {
    ConsumerLife owner;
    Generation generation;
    Offset read_to;
    /// By auto.offset.reset=latest, and by an operator.
    std::vector<Leap> leaps;
    std::vector<Leap> ordered_leaps;
  };

  /// An empty group without offsets is removed, and its next generation is the first again.
  struct Count {
    Generation highest;
    Generation highest_before_removal;
  };

  struct Missed {
    explicit Missed(const Catalog& catalog) : by_reset(catalog), otherwise(catalog) {}

    Tally by_reset;
    Tally otherwise;
  };

  void note_groups(const Bytes& bytes) {
    const auto batch = wire::BatchSplitter(bytes).next();
    if (!batch) return;
    wire::RecordReader records(*batch);
    while (const auto record = records.next()) {
      const auto decoded = group::decode_record(record->key.value_or(ByteView()), record->value);
      const auto* stored = decoded ? std::get_if<group::GroupRecord>(&*decoded) : nullptr;
      if (stored == nullptr) continue;
      Count& count = counts_[stored->group];
      if (stored->value) {
        count.highest = std::max(count.highest, stored->value->generation);
      } else {
        count.highest_before_removal = count.highest;
      }
    }
  }

  bool may_be_counted_again(const ConsumerEntry& member) {
    const std::string& group = evidence_.scenario.groups[member.group].name;
    return member.generation <= counts_[group].highest_before_removal;
  }

  void report_two_owners(SubscriptionIndex subscription, const ConsumerEntry& second) {
    const TopicPartition& name =
        evidence_.catalog.name(evidence_.subscription(subscription).partition);
    // A group that loses its stored state counts its generations again.
    const PartitionIndex home = evidence_.catalog.home_of(second.group);
    findings_.report(
        {.check = CheckName::consumer_groups,
         .clause = "two owners",
         .message = fmt::format("generation {} gave {} to both {} and {}", second.generation, name,
                                ledger_.consumer(readings_[subscription].owner).name, second.name),
         .partition = evidence_.catalog.name(home),
         .excuse = evidence_.contract.on_committed_loss(home),
         .role = Role::consequence});
  }

  /// Only as far as the group has come: whether it gets to the end is a matter of liveness.
  void judge_deliveries(SubscriptionIndex subscription) {
    const Subscription& reader = evidence_.subscription(subscription);
    const Progress& progress = ledger_.progress[subscription];
    const std::optional<FinalLog>& log = ledger_.final_logs[reader.partition];
    if (!log || !progress.first_position.valid()) return;
    const Offset end = std::min(progress.frontier, log->end());
    for (Offset offset = std::max(progress.first_position, log->start()); offset < end;
         offset = offset.next()) {
      const RecordId id = hindsight_.owed(subscription, offset);
      if (id.valid() && !ledger_.was_delivered(reader.group, id)) miss(subscription, offset, id);
    }
  }

  void miss(SubscriptionIndex subscription, Offset offset, RecordId id) {
    const auto [group, partition] = evidence_.subscription(subscription);
    Missed& missed = missed_.try_emplace(group, evidence_.catalog).first->second;
    const Duration sent = ledger_.record(id).sent;
    const auto covers = [&](Leap leap) { return leap.from <= offset && offset < leap.to; };
    if (hindsight_.may_be_gone({partition, offset, id}) ||
        std::ranges::any_of(readings_[subscription].ordered_leaps, covers)) {
      return;
    }
    if (std::ranges::any_of(readings_[subscription].leaps, covers)) {
      return missed.by_reset.add(partition, offset, sent, reset_to_latest_);
    }
    // After a loss, new records take offsets that the group has passed already.
    missed.otherwise.add(partition, offset, sent, evidence_.contract.on_committed_loss(partition));
  }

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  const Hindsight& hindsight_;
  Findings& findings_;
  const Ruling reset_to_latest_ =
      Excuse{"with auto.offset.reset=latest, a group that has no valid position skips to the end",
             "--set auto.offset.reset=earliest"};
  /// By subscription.
  std::vector<Reading> readings_;
  std::map<GroupIndex, Missed> missed_;
  std::map<std::string, Count> counts_;
};

}  // namespace

std::unique_ptr<Check> check_consumer_groups(const Evidence& evidence, const Hindsight& hindsight,
                                             Findings& findings) {
  return std::make_unique<ConsumerGroups>(evidence, hindsight, findings);
}

}  // namespace faultline::scenario
