#include "core/log/producer_table.hpp"

#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"

namespace faultline::log {
namespace {

/// Kafka writes one entry for each producer, and lets a later entry replace an earlier one. Ours
/// has one for each remembered batch, so that a restart forgets none and Kafka can still load it.
struct SnapshotEntry {
  ProducerId id;
  ProducerEpoch epoch;
  std::int32_t last_sequence = 0;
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

}  // namespace

const ProducerTable::Batch* ProducerTable::original_of(const wire::BatchHeader& batch) const {
  const wire::ProducerStamp stamp = batch.producer();
  const auto found = producers_.find(stamp.id);
  if (found == producers_.end() || found->second.epoch != stamp.epoch) return nullptr;
  for (const Batch& stored : found->second.batches) {
    if (stored.first_sequence == stamp.base_sequence &&
        stored.last_sequence == batch.last_sequence()) {
      return &stored;
    }
  }
  return nullptr;
}

wire::ErrorCode ProducerTable::check(const wire::BatchHeader& batch) const {
  const wire::ProducerStamp stamp = batch.producer();
  const auto found = producers_.find(stamp.id);
  if (found == producers_.end()) return wire::ErrorCode::none;
  const Producer& producer = found->second;
  if (stamp.epoch < producer.epoch) return wire::ErrorCode::invalid_producer_epoch;
  const std::int32_t expected =
      stamp.epoch > producer.epoch
          ? 0
          : wire::advance_sequence(producer.batches.back().last_sequence, 1);
  return stamp.base_sequence == expected ? wire::ErrorCode::none
                                         : wire::ErrorCode::out_of_order_sequence_number;
}

void ProducerTable::add(const wire::BatchHeader& batch) {
  const wire::ProducerStamp stamp = batch.producer();
  if (!stamp.id.valid()) return;
  add(stamp.id, stamp.epoch,
      {stamp.base_sequence, batch.last_sequence(), batch.base_offset(), batch.last_offset(),
       batch.max_timestamp()});
}

void ProducerTable::add(ProducerId id, ProducerEpoch epoch, const Batch& batch) {
  Producer& producer = producers_[id];
  if (std::exchange(producer.epoch, epoch) != epoch) producer.batches.clear();
  if (producer.batches.size() == batches_kept) producer.batches.erase(producer.batches.begin());
  producer.batches.push_back(batch);
}

void ProducerTable::expire(WallTime time) {
  std::erase_if(producers_,
                [&](const auto& entry) { return entry.second.batches.back().timestamp <= time; });
}

Bytes ProducerTable::encode() const {
  SnapshotEntries entries;
  for (const auto& [id, producer] : producers_) {
    for (const Batch& batch : producer.batches) {
      entries.push_back({id, producer.epoch, batch.last_sequence, batch.last,
                         static_cast<std::int32_t>(batch.last - batch.first), batch.timestamp});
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
  std::int16_t version = 0;
  std::uint32_t crc = 0;
  SnapshotEntries entries;
  wire::Decoder decoder(snapshot, {});
  decoder(version, crc, entries);
  if (!decoder.ok() || version != snapshot_version ||
      crc != wire::crc32c(snapshot.view().subspan(snapshot_header_size))) {
    return std::nullopt;
  }
  ProducerTable table;
  for (const SnapshotEntry& entry : entries) {
    if (!entry.last_offset.valid() || entry.offset_delta < 0) continue;
    table.add(
        entry.id, entry.epoch,
        {wire::advance_sequence(entry.last_sequence, -entry.offset_delta), entry.last_sequence,
         entry.last_offset - entry.offset_delta, entry.last_offset, entry.timestamp});
  }
  return table;
}

}  // namespace faultline::log
