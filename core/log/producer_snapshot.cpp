/// A ProducerTable as a .snapshot file holds it.

#include "core/log/producer_table.hpp"
#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"

namespace faultline::log {
namespace {

/// Kafka writes one entry for each producer, and lets a later entry replace an earlier one. Ours
/// has one for each remembered batch, so that a restart forgets none and Kafka can still load it.
/// What Kafka has no field for goes before those, in entries with a negative offset_delta.
struct SnapshotEntry {
  /// `last_offset` is the producer's last marker, and `timestamp` that of its last batch of any
  /// kind.
  static constexpr std::int32_t of_producer = -1;
  /// From `transaction_start` to `last_offset`, a marker that may not be replicated yet.
  static constexpr std::int32_t of_ended_transaction = -2;

  ProducerId id;
  ProducerEpoch epoch;
  std::int32_t last_sequence = -1;
  Offset last_offset;
  std::int32_t offset_delta = 0;
  WallTime timestamp;
  std::int32_t coordinator_epoch = -1;
  Offset transaction_start;

  static void fields(auto& self, auto& io) {
    io(self.id, self.epoch, self.last_sequence, self.last_offset, self.offset_delta, self.timestamp,
       self.coordinator_epoch, self.transaction_start);
  }
};

using SnapshotEntries = std::vector<SnapshotEntry>;

constexpr std::int16_t snapshot_version = 1;
/// The version, then the CRC of the entries.
constexpr std::size_t snapshot_header_size = sizeof(std::int16_t) + sizeof(std::uint32_t);

std::optional<SnapshotEntries> parse_snapshot(const Bytes& snapshot) {
  std::int16_t version = 0;
  std::uint32_t crc = 0;
  SnapshotEntries entries;
  wire::Decoder decoder(snapshot, {});
  decoder(version, crc, entries);
  if (!decoder.ok() || version != snapshot_version ||
      crc != wire::crc32c(snapshot.view().subspan(snapshot_header_size))) {
    return std::nullopt;
  }
  return entries;
}

}  // namespace

Bytes ProducerTable::encode() const {
  SnapshotEntries entries;
  for (const Ended& ended : ended_) {
    entries.push_back({.id = ended.producer,
                       .last_offset = ended.marker,
                       .offset_delta = SnapshotEntry::of_ended_transaction,
                       .transaction_start = ended.first});
  }
  for (const auto& [id, producer] : producers_) {
    SnapshotEntry entry{id,
                        producer.epoch,
                        -1,
                        producer.last_marker,
                        SnapshotEntry::of_producer,
                        producer.last_timestamp,
                        producer.coordinator_epoch,
                        producer.transaction_start};
    if (producer.last_marker.valid() || producer.batches.empty()) entries.push_back(entry);
    for (const Batch& batch : producer.batches) {
      entry.last_sequence = batch.last_sequence;
      entry.last_offset = batch.last;
      entry.offset_delta = static_cast<std::int32_t>(batch.last - batch.first);
      entry.timestamp = batch.timestamp;
      entries.push_back(entry);
    }
  }
  const Bytes body = wire::encode(entries, {}).flatten();
  ByteWriter out(snapshot_header_size + body.size());
  out.put(snapshot_version);
  out.put(wire::crc32c(body.view()));
  out.append(body.view());
  return out.finish();
}

std::optional<ProducerTable> ProducerTable::decode(const Bytes& snapshot) {
  const auto entries = parse_snapshot(snapshot);
  if (!entries) return std::nullopt;
  ProducerTable table;
  for (const SnapshotEntry& entry : *entries) {
    if (entry.offset_delta == SnapshotEntry::of_ended_transaction) {
      table.ended_.push_back({entry.id, entry.transaction_start, entry.last_offset});
      continue;
    }
    Producer& producer = table.enter(entry.id, entry.epoch, entry.timestamp);
    producer.coordinator_epoch = entry.coordinator_epoch;
    if (entry.transaction_start.valid()) table.open_transaction(producer, entry.transaction_start);
    if (!entry.last_offset.valid() || entry.offset_delta < 0) continue;
    producer.batches.push_back({wire::advance_sequence(entry.last_sequence, -entry.offset_delta),
                                entry.last_sequence, entry.last_offset - entry.offset_delta,
                                entry.last_offset, entry.timestamp});
  }
  for (const SnapshotEntry& entry : *entries) {
    if (entry.offset_delta != SnapshotEntry::of_producer) continue;
    table.enter(entry.id, entry.epoch, entry.timestamp).last_marker = entry.last_offset;
  }
  return table;
}

}  // namespace faultline::log
