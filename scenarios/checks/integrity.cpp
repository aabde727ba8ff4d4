#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/tally.hpp"

namespace faultline::scenario {
namespace {

bool is_key(KeyNumber number, std::optional<ByteView> key) {
  return number.valid() ? key && as_text(*key) == key_text(number) : !key;
}

class Integrity final : public Check {
 public:
  Integrity(const Evidence& evidence, Findings& findings)
      : evidence_(evidence), findings_(findings) {}

  void observe(const Event& event) override {
    event.match([&](const event::Appended& appended) {
      if (!appended.as_leader) verify_copy(appended);
    });
  }

  void polled(const Cursor& cursor, const RecordContent& record) override {
    verify(ledger_.consumer(cursor.consumer).name, "read", {cursor.partition, cursor.offset},
           record);
  }

  void stored(PartitionIndex partition, Offset offset, const RecordContent& record, Fate) override {
    verify("the final log", "holds", {partition, offset}, record);
    const RecordId read = ledger_.read[partition].at(offset);
    if (read.valid() && ledger_.knows(record.id) && read != record.id) {
      offset_reused({partition, offset, record.id});
    }
  }

  void finish() override {
    for (const Sighting& sighting : ledger_.read_instead) {
      const std::optional<FinalLog>& log = ledger_.final_logs[sighting.partition];
      const bool counted = log && log->at(sighting.offset) == sighting.record;
      if (!counted) offset_reused(sighting);
    }
    reused_.report(findings_, {.check = CheckName::integrity,
                               .clause = "offset reused",
                               .noun = "record",
                               .predicate = "took the place of one that had been read, in",
                               .timed_by = "sent",
                               .role = Role::consequence});
  }

 private:
  struct Place {
    PartitionIndex partition = 0;
    Offset offset;
  };

  /// Empty for a record that is as it was sent.
  std::string_view flaw_of(Place place, const RecordContent& record) const {
    if (!ledger_.knows(record.id)) return "a record that nobody sent";
    if (!ledger_.plausible(place.offset)) return "a record far beyond all that was written";
    const ProducerEntry& producer = ledger_.producer_of(record.id);
    // A guest's record is known by its place and its content.
    if (producer.guest) return "";
    if (producer.topic != evidence_.catalog.topic_of(place.partition)) {
      return "a record that was sent to another topic";
    }
    if (!is_key(ledger_.record(record.id).key, record.key)) return "a record with an altered key";
    const ValueShape shape = producer.spec->value_shape();
    const bool intact = record.tombstone == is_tombstone(record.id, shape) &&
                        (record.tombstone || is_value_of(record.id, shape, record.value));
    return intact ? "" : "a record with an altered value";
  }

  void verify(std::string_view who, std::string_view verb, Place place,
              const RecordContent& record) {
    const std::string_view flaw = flaw_of(place, record);
    if (flaw.empty()) return;
    const TopicPartition& name = evidence_.catalog.name(place.partition);
    findings_.report({.check = CheckName::integrity,
                      .clause = flaw,
                      .message = fmt::format("{} {} {}, at offset {} of {}", who, verb, flaw,
                                             place.offset, name),
                      .partition = name});
  }

  /// No loss excuses this, and it need not wait for the high watermark.
  void verify_copy(const event::Appended& copy) {
    const auto partition = evidence_.catalog.find(copy.partition);
    if (!partition) return;
    if (evidence_.replicas.find(*partition, copy.broker)->content.at(copy.first) != forged_stint)
      return;
    findings_.report(
        {.check = CheckName::integrity,
         .clause = "altered copy",
         .message = fmt::format("{} copies a batch that no leader wrote, at offset {} of {}",
                                broker_node(copy.broker), copy.first, copy.partition),
         .partition = copy.partition});
  }

  void offset_reused(const Sighting& later) {
    const RecordId earlier = ledger_.read[later.partition].at(later.offset);
    reused_.add(
        later.partition, later.offset, ledger_.record(later.record).sent,
        evidence_.contract.on_committed_loss(later.partition, ledger_.record(earlier).sent));
  }

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  Findings& findings_;
  Tally reused_{evidence_.catalog};
};

}  // namespace

std::unique_ptr<Check> check_integrity(const Evidence& evidence, Findings& findings) {
  return std::make_unique<Integrity>(evidence, findings);
}

}  // namespace faultline::scenario
