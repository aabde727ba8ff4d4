#include "core/log/compaction.hpp"

#include <algorithm>

#include "core/log/gap.hpp"
#include "core/wire/batch_builder.hpp"

namespace faultline::log {
namespace {

/// One more than there can be, so that only the budget ever fills the map.
std::size_t most_dirty_keys(const LogState& state, Offset limit) {
  return std::max<std::int64_t>(limit - std::max(state.first_dirty, state.first_base()), 0) + 1;
}

}  // namespace

Compaction::Compaction(Runtime& runtime, const LogState& state, Offset limit, std::size_t map_bytes,
                       Duration tombstone_retention, Duration marker_retention)
    : runtime_(runtime),
      state_(state),
      tombstone_retention_(tombstone_retention),
      marker_retention_(marker_retention),
      began_(runtime.clock().wall_time()),
      keys_(map_bytes, most_dirty_keys(state, limit)) {}

template <class Visit>
void Compaction::read(wire::RecordReader& records, Visit visit) {
  while (const auto record = records.next()) {
    bytes_handled_ += record->key.value_or(ByteView()).size() +
                      record->value.value_or(ByteView()).size() + record->encoded_headers.size();
    visit(*record);
  }
  records.charge(runtime_);
}

void Compaction::survey(const wire::RecordBatch& batch) {
  bytes_handled_ += batch.size();
  end_ = batch.end_offset();
  if (batch.control()) return survey_marker(batch);
  const Transaction* transaction = transaction_of(batch, surveyed_);
  if (transaction != nullptr) latest_spent_.erase(batch.producer().id);
  if (end_ <= state_.first_dirty || (transaction != nullptr && transaction->aborted)) return;
  wire::RecordReader records(batch);
  read(records, [&](const wire::Record& record) {
    if (record.key) keys_.put(*record.key, record.offset);
  });
}

void Compaction::survey_marker(const wire::BatchHeader& marker) {
  const ProducerId producer = marker.producer().id;
  if (is_spent(marker, surveyed_)) {
    run_ends_.erase(std::exchange(latest_spent_[producer], marker.base_offset()));
    run_ends_.insert(marker.base_offset());
  } else {
    latest_spent_.erase(producer);
  }
  surveyed_.erase(producer);
}

/// The records that `keep` agrees to, with a delete horizon if they have to wait for one.
template <class Keep>
wire::RecordBatch Compaction::filter(const wire::RecordBatch& batch, Keep keep) {
  wire::RecordReader records(batch);
  std::vector<wire::Record> kept;
  bool waits = false;
  read(records, [&](const wire::Record& record) {
    if (!keep(record)) return;
    kept.push_back(record);
    waits |= !record.value || batch.control();
  });
  if (!records.ok()) return batch;

  std::optional<WallTime> horizon;
  if (waits) {
    const Duration retention = batch.control() ? marker_retention_ : tombstone_retention_;
    horizon = batch.delete_horizon().value_or(runtime_.clock().wall_time() +
                                              WallTime::duration(to_millis(retention)));
    horizon_ = std::max(horizon_, horizon);
  }
  if (std::ssize(kept) == batch.record_count() && horizon == batch.delete_horizon()) return batch;
  wire::RecordBatch rebuilt = wire::rebuild_batch(batch, kept, horizon);
  runtime_.charge(Work::record, kept.size());
  if (rebuilt.compression() != CompressionType::none) {
    runtime_.charge(Work::compress_byte, rebuilt.size());
  }
  return rebuilt;
}

std::optional<wire::RecordBatch> Compaction::sift(const wire::RecordBatch& batch) {
  bytes_handled_ += batch.size();
  // A follower learns where an epoch starts from its first batch.
  const bool starts_epoch =
      std::exchange(previous_epoch_, batch.leader_epoch()).value_or(batch.leader_epoch()) !=
      batch.leader_epoch();
  if (is_gap(batch)) return std::nullopt;

  Transaction* const transaction = batch.control() ? nullptr : transaction_of(batch, sifted_);
  const bool aborted = transaction != nullptr && transaction->aborted;
  const auto is_live = [&](const wire::Record& record) {
    if (aborted || !record.key || keys_.find(*record.key) > record.offset) return false;
    if (record.value || !past_horizon(batch)) return true;
    runtime_.probe("log.tombstone-dropped");
    return false;
  };
  if (aborted) runtime_.probe("log.aborted-batch-compacted");
  wire::RecordBatch rest = batch.control() ? sift_marker(batch) : filter(batch, is_live);
  if (rest.record_count() == 0 && !starts_epoch && !has_other_use(batch)) return std::nullopt;
  if (transaction != nullptr) transaction->keeps_a_batch = true;
  return rest;
}

wire::RecordBatch Compaction::sift_marker(const wire::RecordBatch& marker) {
  const bool spent = is_spent(marker, sifted_);
  const auto transaction = sifted_.extract(marker.producer().id);
  if (transaction && transaction.mapped().keeps_a_batch) return marker;
  if (spent && marker.record_count() > 0) {
    runtime_.probe("log.marker-dropped");
    spent_markers_.push_back(marker.base_offset());
  }
  return filter(marker, [&](const wire::Record&) { return !spent; });
}

/// Whether the header has to stay when the records are gone.
bool Compaction::has_other_use(const wire::BatchHeader& batch) const {
  // A reader gets as far as the last batch that it is given.
  if (batch.end_offset() == end_ || run_ends_.contains(batch.base_offset())) return true;
  // A replica that copies the log has to recognise the producer's retries.
  const ProducerTable::Producer* producer = state_.producers.find(batch.producer().id);
  return producer != nullptr && std::ranges::any_of(producer->batches, [&](const auto& remembered) {
           return remembered.first == batch.base_offset();
         });
}

/// Null for a batch outside any.
Compaction::Transaction* Compaction::transaction_of(const wire::RecordBatch& batch,
                                                    Transactions& open) const {
  if (!batch.transactional()) return nullptr;
  const ProducerId producer = batch.producer().id;
  const auto [entry, is_new] = open.try_emplace(producer);
  if (is_new) {
    entry->second.aborted =
        std::ranges::any_of(state_.aborted.between(batch.base_offset(), batch.end_offset()),
                            [&](const auto& aborted) { return aborted.producer == producer; });
  }
  return &entry->second;
}

bool Compaction::past_horizon(const wire::BatchHeader& batch) const {
  return batch.delete_horizon().value_or(WallTime::max()) <= began_;
}

// The transaction's batches went in an earlier pass, so no crash can bring them back.
bool Compaction::is_spent(const wire::BatchHeader& marker, const Transactions& open) const {
  return !open.contains(marker.producer().id) &&
         (marker.record_count() == 0 || past_horizon(marker));
}

}  // namespace faultline::log
