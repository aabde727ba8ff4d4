#include "scenarios/checks/guest_reads.hpp"

#include "core/settings/text.hpp"
#include "core/wire/record_reader.hpp"

namespace faultline::scenario {

void GuestReads::asked_for(const std::string& client, PartitionIndex partition, Offset offset) {
  Reader& reader = readers_[{partition, client}];
  reader.fetches = true;
  reader.adrift = false;
  // A seek shows only as a fetch from the new position.
  extend(reader, partition, offset);
}

void GuestReads::fetched(const std::string& client, PartitionIndex partition, Offset from,
                         const wire::FetchResponse::Partition& answer) {
  Reader& reader = readers_[{partition, client}];
  reader.adrift |= answer.error_code == wire::ErrorCode::offset_out_of_range;
  wire::BatchSplitter batches(answer.records);
  while (const auto batch = batches.next()) take_batch(reader, partition, from, *batch);
}

void GuestReads::take_batch(Reader& reader, PartitionIndex partition, Offset from,
                            const wire::RecordBatch& batch) {
  wire::RecordReader records(batch);
  while (const auto record = records.next()) {
    if (batch.control() || record->offset < from) continue;
    const RecordId id =
        evidence_.guests
            .identify(partition, record->offset, content_of(*record), batch.leader_epoch())
            .id;
    recorder_.guest_fetched({partition, record->offset, id}, record->offset >= reader.fetched_end);
  }
  reader.fetched_end = std::max(reader.fetched_end, batch.end_offset());
  extend(reader, partition, batch.end_offset());
}

void GuestReads::resumed(const std::string& client, PartitionIndex partition, Offset committed) {
  Reader& reader = readers_[{partition, client}];
  reader.adrift |= !committed.valid();
  extend(reader, partition, committed);
}

void GuestReads::looked_up(const std::string& client, PartitionIndex partition, Offset offset) {
  Reader& reader = readers_[{partition, client}];
  if (reader.adrift) extend(reader, partition, offset);
}

void GuestReads::extend(Reader& reader, PartitionIndex partition, Offset offset) {
  reader.reach = std::max(reader.reach, offset);
  reaches_[partition] = std::max(reaches_[partition], offset);
}

std::optional<Finding> GuestReads::judge(const Commit& commit) const {
  const auto own = readers_.find({commit.partition, commit.client});
  const bool reads = own != readers_.end() && own->second.fetches;
  // An operator's tool moves a group's offsets without reading, and is meant to.
  if (!reads && !commit.by_member) return std::nullopt;
  if (evidence_.agenda.of(commit.partition).doomed) return std::nullopt;
  Offset reach = own == readers_.end() ? Offset(0) : own->second.reach;
  if (const auto any = reaches_.find(commit.partition);
      commit.by_producer && any != reaches_.end()) {
    reach = std::max(reach, any->second);
  }
  if (commit.offset <= reach) return std::nullopt;
  const TopicPartition& name = evidence_.catalog.name(commit.partition);
  return Finding{
      .check = CheckName::consumer_groups,
      .clause = "committed past fetched",
      .message = fmt::format("group {} committed offset {} in {}, having fetched only up to {}",
                             quote(commit.group), commit.offset, name, reach),
      .partition = name,
      .excuse = Excuse{fmt::format("client {} chooses what it commits", quote(commit.client)),
                       "committing the offset after the last record that it has processed"},
      .at = evidence_.now()};
}

}  // namespace faultline::scenario
