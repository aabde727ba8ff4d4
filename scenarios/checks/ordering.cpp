#include <boost/unordered/unordered_flat_map.hpp>

#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/tally.hpp"

namespace faultline::scenario {
namespace {

class Ordering final : public Check {
 public:
  Ordering(const Evidence& evidence, const Hindsight& hindsight, Findings& findings)
      : evidence_(evidence),
        hindsight_(hindsight),
        findings_(findings),
        latest_(evidence.catalog.partition_count()) {}

  void grow() override { latest_.resize(evidence_.catalog.partition_count()); }

  void observe(const Event& event) override {
    event.match([&](const event::LatestOffsetServed& served) { judge_latest_offset(served); });
  }

  void acknowledged(RecordId id) override {
    const SentRecord& record = ledger_.record(id);
    if (ledger_.producer_of(id).guest) return;
    const ProducerSpec& producer = *ledger_.producer_of(id).spec;
    if (!record.key.valid() || producer.settings.partitioner_ignore_keys) return;
    std::vector<std::int32_t>& homes = key_homes_[{&producer, record.key.value}];
    if (std::ranges::count(homes, record.partition) > 0) return;
    // Each number of partitions gives a key one home.
    if (std::ssize(homes) <=
        evidence_.agenda.of_topic(ledger_.producer_of(id).topic).repartitionings) {
      return homes.push_back(record.partition);
    }
    const TopicPartition partition{producer.topic, record.partition};
    findings_.report({.check = CheckName::ordering,
                      .clause = "key moved",
                      .message = fmt::format("key {} went to {} after going to partition {}",
                                             key_text(record.key), partition, homes.back()),
                      .partition = partition});
  }

  void positioned(const Cursor& cursor, PositionSource) override {
    position_of(cursor) = cursor.offset;
  }

  void polled(const Cursor& cursor, const RecordContent&) override {
    const Offset expected = std::exchange(position_of(cursor), cursor.offset + 1);
    if (!expected.valid() || cursor.offset == expected) return;
    if (cursor.offset > expected) return gaps_.push_back({cursor, expected, evidence_.now()});
    report_consumer(cursor, "went back", expected, evidence_.now(), {});
  }

  void finish() override {
    for (const Gap& gap : gaps_) {
      if (!holds_a_record(gap)) continue;
      report_consumer(gap.after, "skipped ahead", gap.first, gap.at,
                      rule_on_gap(gap.after.partition));
    }
    seen_.resize(ledger_.records.size());
    for (PartitionIndex partition = 0; partition < ledger_.final_logs.size(); ++partition) {
      if (ledger_.final_logs[partition]) judge_producers(partition);
    }
    Tally::Report report{.check = CheckName::ordering,
                         .clause = "retried",
                         .noun = "record",
                         .predicate = "written after a later one from the same producer, in",
                         .timed_by = "sent"};
    retried_.report(findings_, report);
    report.clause = "order promised";
    report.role = Role::consequence;
    order_promised_.report(findings_, report);
  }

 private:
  /// Offsets that a consumer passed over. That is lawful if they hold no records.
  struct Gap {
    Cursor after;
    Offset first;
    Duration at{};
  };

  struct LatestOffset {
    Offset offset;
    LeaderEpoch epoch;
    /// When the record before it was written.
    Duration written{};
  };

  /// Compares first copies, and only of records that were acknowledged and kept: any other can be
  /// a request that its producer gave up on, landing late. Compaction can take some first copies
  /// and leave others, so there it is the acknowledged copies that count.
  void judge_producers(PartitionIndex partition) {
    const OffsetTable& log = ledger_.final_logs[partition]->committed;
    const bool compacts = evidence_.agenda.of(partition).laxest.settings.compacts();
    boost::unordered_flat_map<std::int32_t, RecordId> newest_by_producer;
    for (Offset offset = log.start(); offset < log.end(); offset = offset.next()) {
      const RecordId id = log.at(offset);
      if (!id.valid() || seen_[id.value] || ledger_.producer_of(id).guest) continue;
      const SentRecord& record = ledger_.record(id);
      if (compacts && record.offset.valid() && record.offset != offset) continue;
      seen_[id.value] = true;
      if (record.outcome != Outcome::acknowledged) continue;
      if (record.offset.valid() && log.at(record.offset) != id) continue;

      RecordId& newest = newest_by_producer[record.producer.value];
      if (id > newest) {
        newest = id;
      } else {
        count_reordering({partition, offset, id});
      }
    }
  }

  void count_reordering(const Sighting& overtaken) {
    const auto [partition, offset, id] = overtaken;
    const Duration sent = ledger_.record(id).sent;
    const Ruling& own = evidence_.contract.on_reordering(*ledger_.producer_of(id).spec);
    if (own) return retried_.add(partition, offset, sent, own);
    order_promised_.add(partition, offset, sent,
                        evidence_.contract.on_committed_loss(partition, sent));
  }

  Offset& position_of(const Cursor& cursor) {
    return positions_[{cursor.consumer.value, cursor.partition}];
  }

  bool holds_a_record(const Gap& gap) const {
    const std::optional<FinalLog>& log = ledger_.final_logs[gap.after.partition];
    if (!log) return false;
    const Offset end = std::min(gap.after.offset, log->end());
    for (Offset offset = std::max(gap.first, log->start()); offset < end; offset = offset.next()) {
      if (hindsight_.owed(gap.after.subscription, offset).valid()) return true;
    }
    return false;
  }

  /// Where a log has offsets that give a consumer nothing, a loss can put records in their place.
  Ruling rule_on_gap(PartitionIndex partition) const {
    const TopicSpec& topic = evidence_.agenda.of(partition).laxest;
    const bool has_gaps =
        topic.settings.compacts() || evidence_.scenario.has_guests() ||
        std::ranges::any_of(evidence_.scenario.writers(), [&](const ProducerSpec* writer) {
          return writer->transactional() && writer->topic == topic.name;
        });
    return has_gaps ? evidence_.contract.on_committed_loss(partition) : std::nullopt;
  }

  void report_consumer(const Cursor& cursor, std::string_view what, Offset from, Duration at,
                       Ruling excuse) {
    const TopicPartition& name = evidence_.catalog.name(cursor.partition);
    findings_.report({.check = CheckName::ordering,
                      .clause = what,
                      .message = fmt::format("{} {} in {}, from offset {} to {}",
                                             ledger_.consumer(cursor.consumer).name, what, name,
                                             from, cursor.offset),
                      .partition = name,
                      .excuse = std::move(excuse),
                      .at = at,
                      .role = Role::consequence});
  }

  void judge_latest_offset(const event::LatestOffsetServed& served) {
    const auto partition = evidence_.catalog.find(served.partition);
    if (!partition) return;
    LatestOffset& latest = latest_[*partition];
    if (served.offset < latest.offset) {
      // A deposed leader that does not know it yet gives the last offset that it knew.
      if (served.epoch < latest.epoch) return;
      findings_.report({.check = CheckName::ordering,
                        .clause = "latest offset fell",
                        .message = fmt::format("the latest offset of {} fell from {} to {}, on {}",
                                               served.partition, latest.offset, served.offset,
                                               broker_node(served.broker)),
                        .partition = served.partition,
                        .excuse = evidence_.contract.on_committed_loss(*partition, latest.written),
                        .role = Role::consequence});
    }
    const ReplicaLog* log = evidence_.replicas.find(*partition, served.broker);
    latest = {served.offset, std::max(served.epoch, latest.epoch),
              log ? evidence_.replicas.written_at(*partition, log->content, served.offset - 1)
                  : Duration::zero()};
  }

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  const Hindsight& hindsight_;
  Findings& findings_;

  // These two are only ever looked up, so their order cannot matter.
  boost::unordered_flat_map<std::pair<const ProducerSpec*, std::int32_t>, std::vector<std::int32_t>>
      key_homes_;
  boost::unordered_flat_map<std::pair<std::int32_t, PartitionIndex>, Offset> positions_;
  std::vector<Gap> gaps_;
  /// By partition.
  std::vector<LatestOffset> latest_;
  /// By record.
  std::vector<bool> seen_;
  Tally retried_{evidence_.catalog};
  Tally order_promised_{evidence_.catalog};
};

}  // namespace

std::unique_ptr<Check> check_ordering(const Evidence& evidence, const Hindsight& hindsight,
                                      Findings& findings) {
  return std::make_unique<Ordering>(evidence, hindsight, findings);
}

}  // namespace faultline::scenario
