#include "core/wire/record_batch.hpp"

#include <isa-l/crc.h>

#include <array>

namespace faultline::wire {
namespace {

std::uint32_t crc_of_batch(ByteView batch) { return crc32c(batch.subspan(batch_layout::Crc::end)); }

ByteWriter editable_copy(const Bytes& bytes) {
  ByteWriter copy(bytes.size());
  copy.append(bytes.view());
  return copy;
}

}  // namespace

std::uint32_t crc32c(ByteView bytes) {
  // ISA-L takes a pointer to non-const, and only reads through it.
  return ~crc32_iscsi(const_cast<std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), ~0U);
}

bool BatchHeader::well_formed() const {
  constexpr std::int32_t min_length = batch_header_size - batch_layout::Length::end;
  return get<batch_layout::Magic>() == batch_layout::magic &&
         get<batch_layout::Length>() >= min_length && compression() <= CompressionType::zstd &&
         base_offset().valid() && base_offset() <= max_offset && last_offset_delta() >= 0;
}

bool RecordBatch::crc_matches() const {
  return batch_layout::Crc::load(bytes_.data()) == crc_of_batch(bytes_.view());
}

RecordBatch RecordBatch::stamped(ProducerStamp producer) const {
  return seal_batch(editable_copy(bytes_), producer);
}

RecordBatch RecordBatch::placed(Offset base, LeaderEpoch epoch, TimestampType type,
                                WallTime max_timestamp) const {
  using namespace batch_layout;
  ByteWriter copy = editable_copy(bytes_);
  BaseOffset::store(copy.data(), base.value);
  PartitionLeaderEpoch::store(copy.data(), epoch.value);
  if (type == timestamp_type() && max_timestamp == this->max_timestamp()) {
    return RecordBatch(copy.finish());
  }
  const int others = Attributes::load(copy.data()) & ~log_append_time_flag;
  const int flag = type == TimestampType::log_append_time ? log_append_time_flag : 0;
  Attributes::store(copy.data(), static_cast<std::uint16_t>(others | flag));
  MaxTimestamp::store(copy.data(), max_timestamp.time_since_epoch().count());
  return seal_batch(std::move(copy), producer());
}

RecordBatch seal_batch(ByteWriter batch, ProducerStamp producer) {
  batch_layout::ProducerId::store(batch.data(), producer.id.value);
  batch_layout::ProducerEpoch::store(batch.data(), producer.epoch.value);
  batch_layout::BaseSequence::store(batch.data(), producer.base_sequence);
  if (producer.transactional) {
    using batch_layout::Attributes;
    Attributes::store(batch.data(),
                      Attributes::load(batch.data()) | batch_layout::transactional_flag);
  }
  batch_layout::Crc::store(batch.data(), crc_of_batch(batch.view()));
  return RecordBatch(batch.finish());
}

std::optional<RecordBatch> BatchSplitter::next() {
  if (bytes_.empty()) return std::nullopt;
  std::array<std::uint8_t, batch_header_size> front{};
  bytes_.peek(std::span(front).first(std::min(front.size(), bytes_.size())));
  const BatchHeader header(front.data());
  const std::int8_t magic = batch_layout::Magic::load(front.data());

  if (bytes_.size() >= batch_layout::Magic::end && (magic == 0 || magic == 1)) {
    rest_ = Rest::old_format;
  } else if (bytes_.size() >= front.size() && !header.well_formed()) {
    rest_ = Rest::garbage;
  } else if (bytes_.size() < front.size() || bytes_.size() < header.size()) {
    rest_ = Rest::cut_off;
  } else {
    return RecordBatch(bytes_.take_contiguous(header.size()));
  }
  return std::nullopt;
}

}  // namespace faultline::wire
