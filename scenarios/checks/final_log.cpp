#include "scenarios/checks/final_log.hpp"

#include "core/group/records.hpp"
#include "core/wire/record_reader.hpp"
#include "scenarios/checks/settled_batches.hpp"

namespace faultline::scenario {
namespace {

void enter_commit(const wire::Record& record, Evidence& evidence) {
  const auto decoded = group::decode_record(record.key.value_or(ByteView()), record.value);
  const auto* commit = decoded ? std::get_if<group::OffsetRecord>(&*decoded) : nullptr;
  if (!commit) return;
  if (const auto reader = evidence.catalog.find_subscription(commit->group, commit->partition)) {
    evidence.ledger.final_commits[*reader] = commit->value ? commit->value->offset : Offset();
  }
}

}  // namespace

void read_final_log(PartitionIndex partition, Offset start, const Payload& batches,
                    Evidence& evidence, Recorder& recorder, Findings& findings) {
  const TopicPartition& name = evidence.catalog.name(partition);
  Offset next = start;
  const auto damaged = [&](std::string_view flaw) {
    findings.report(
        {.check = CheckName::integrity,
         .clause = flaw,
         .message = fmt::format("the final log of {} has {} at offset {}", name, flaw, next),
         .partition = name});
  };

  FinalLog& log = evidence.ledger.final_logs[partition].emplace(start);
  if (!is_internal_topic(name.topic)) recorder.final_log_starts(partition, start);
  wire::BatchSplitter splitter(batches);
  const std::vector<SettledBatch> settled = settle_batches(splitter);

  Offset previous_end(0);
  for (const auto& [batch, fate] : settled) {
    if (batch.base_offset() < previous_end) damaged("offsets that go back");
    if (!batch.crc_matches()) damaged("a batch with a wrong checksum");
    previous_end = batch.end_offset();
    if (fate == Fate::open && !log.open_from.valid()) log.open_from = batch.base_offset();

    wire::RecordReader records(batch);
    while (const auto record = records.next()) {
      if (record->offset < start || batch.control()) continue;
      if (!is_internal_topic(name.topic)) {
        recorder.stored(partition, record->offset,
                        evidence.guests.identify(partition, record->offset, content_of(*record),
                                                 batch.leader_epoch()),
                        fate);
      } else if (name.topic == offsets_topic && fate == Fate::committed) {
        enter_commit(*record, evidence);
      }
    }
    if (!records.ok()) damaged("records that do not parse");
    next = previous_end;
  }
  if (splitter.rest() != wire::BatchSplitter::Rest::nothing) damaged("bytes that are not a batch");
}

}  // namespace faultline::scenario
