#pragma once

#include <optional>

#include "core/runtime/ids.hpp"
#include "core/runtime/payload.hpp"
#include "core/runtime/time.hpp"
#include "core/settings/producer_settings.hpp"
#include "core/settings/topic_settings.hpp"
#include "core/wire/api.hpp"

/// Kafka's record batches, format 2. batch_builder.hpp makes them and record_reader.hpp opens them.
namespace faultline::wire {

/// Far above any real offset, and far enough below the top that sums cannot overflow.
inline constexpr Offset max_offset(INT64_MAX / 2);

std::uint32_t crc32c(ByteView bytes);

/// Sequence numbers wrap from INT32_MAX to 0.
constexpr std::int32_t advance_sequence(std::int32_t sequence, std::int64_t count) {
  return static_cast<std::int32_t>((sequence + count) & INT32_MAX);
}

/// Who wrote a batch. The default is a producer without idempotence.
struct ProducerStamp {
  ProducerId id;
  ProducerEpoch epoch;
  std::int32_t base_sequence = -1;
  bool transactional = false;

  friend bool operator==(const ProducerStamp&, const ProducerStamp&) = default;
};

/// One field of a batch's header: its type, and where it lies.
template <std::integral T, std::size_t Position>
struct BatchField {
  static constexpr std::size_t end = Position + sizeof(T);

  static T load(const std::uint8_t* batch) { return load_big_endian<T>(batch + Position); }
  static void store(std::uint8_t* batch, T value) { store_big_endian(batch + Position, value); }
};

namespace batch_layout {

using BaseOffset = BatchField<std::int64_t, 0>;
/// Counts the bytes after itself.
using Length = BatchField<std::int32_t, 8>;
using PartitionLeaderEpoch = BatchField<std::int32_t, 12>;
using Magic = BatchField<std::int8_t, 16>;
/// Covers the bytes after itself, so a leader sets the offset and the epoch without redoing it.
using Crc = BatchField<std::uint32_t, 17>;
using Attributes = BatchField<std::uint16_t, 21>;
using LastOffsetDelta = BatchField<std::int32_t, 23>;
using BaseTimestamp = BatchField<std::int64_t, 27>;
using MaxTimestamp = BatchField<std::int64_t, 35>;
using ProducerId = BatchField<std::int64_t, 43>;
using ProducerEpoch = BatchField<std::int16_t, 51>;
using BaseSequence = BatchField<std::int32_t, 53>;
using RecordCount = BatchField<std::int32_t, 57>;

inline constexpr std::int8_t magic = 2;
inline constexpr std::uint16_t compression_mask = 0x07;
inline constexpr std::uint16_t log_append_time_flag = 0x08;
inline constexpr std::uint16_t transactional_flag = 0x10;
inline constexpr std::uint16_t control_flag = 0x20;
inline constexpr std::uint16_t delete_horizon_flag = 0x40;

}  // namespace batch_layout

inline constexpr std::size_t batch_header_size = batch_layout::RecordCount::end;

/// Reads a batch's header in place, from batch_header_size bytes that it does not own.
class BatchHeader {
 public:
  explicit BatchHeader(const std::uint8_t* data) : data_(data) {}

  /// Whether the format is 2, and length, codec and offsets are possible. The rest of this class
  /// means nothing otherwise.
  bool well_formed() const;

  /// Of the whole batch.
  std::size_t size() const { return batch_layout::Length::end + get<batch_layout::Length>(); }
  Offset base_offset() const { return Offset(get<batch_layout::BaseOffset>()); }
  std::int32_t last_offset_delta() const { return get<batch_layout::LastOffsetDelta>(); }
  Offset last_offset() const { return base_offset() + last_offset_delta(); }
  Offset end_offset() const { return last_offset() + 1; }
  std::int32_t record_count() const { return get<batch_layout::RecordCount>(); }
  LeaderEpoch leader_epoch() const {
    return LeaderEpoch(get<batch_layout::PartitionLeaderEpoch>());
  }

  CompressionType compression() const {
    return static_cast<CompressionType>(attributes() & batch_layout::compression_mask);
  }
  bool transactional() const { return (attributes() & batch_layout::transactional_flag) != 0; }
  bool control() const { return (attributes() & batch_layout::control_flag) != 0; }

  TimestampType timestamp_type() const {
    return static_cast<TimestampType>((attributes() & batch_layout::log_append_time_flag) != 0);
  }
  WallTime base_timestamp() const {
    return WallTime(WallTime::duration(get<batch_layout::BaseTimestamp>()));
  }
  WallTime max_timestamp() const {
    return WallTime(WallTime::duration(get<batch_layout::MaxTimestamp>()));
  }

  /// When compaction may drop the batch's tombstones or its marker (KIP-534). It takes the place of
  /// the base timestamp.
  std::optional<WallTime> delete_horizon() const {
    if ((attributes() & batch_layout::delete_horizon_flag) == 0) return std::nullopt;
    return base_timestamp();
  }

  ProducerStamp producer() const {
    return {ProducerId(get<batch_layout::ProducerId>()),
            ProducerEpoch(get<batch_layout::ProducerEpoch>()), get<batch_layout::BaseSequence>(),
            transactional()};
  }
  std::int32_t last_sequence() const {
    return advance_sequence(get<batch_layout::BaseSequence>(), last_offset_delta());
  }

 private:
  template <class Field>
  decltype(Field::load(nullptr)) get() const {
    return Field::load(data_);
  }
  std::uint16_t attributes() const { return get<batch_layout::Attributes>(); }

  const std::uint8_t* data_;
};

/// One whole batch. Copies share its bytes.
class RecordBatch : public BatchHeader {
 public:
  /// For bytes known to be exactly one batch. Any others go through a BatchSplitter.
  explicit RecordBatch(Bytes bytes) : BatchHeader(bytes.data()), bytes_(std::move(bytes)) {}

  const Bytes& bytes() const { return bytes_; }
  bool crc_matches() const;

  /// A copy under another producer id, epoch or sequence, for a retry. A transactional batch stays
  /// one.
  RecordBatch stamped(ProducerStamp producer) const;

  /// A copy as a leader stores it. Its CRC is redone only if the timestamps change.
  RecordBatch placed(Offset base, LeaderEpoch epoch, TimestampType type,
                     WallTime max_timestamp) const;

 private:
  Bytes bytes_;
};

/// Stamps a batch that is otherwise complete, and gives it its CRC.
RecordBatch seal_batch(ByteWriter batch, ProducerStamp producer);

/// Cuts untrusted bytes into batches with well-formed headers. It leaves CRCs to the caller, and
/// copies only a batch that lies in several pieces.
///
///     BatchSplitter batches(std::move(response.records));
///     while (const auto batch = batches.next()) consume(*batch);
///     if (batches.malformed()) ...
class BatchSplitter {
 public:
  enum class Rest : std::uint8_t {
    nothing,
    cut_off,     ///< the first part of a batch, as a fetch may end with
    old_format,  ///< a message in format 0 or 1
    garbage,
  };

  explicit BatchSplitter(Payload bytes) : bytes_(std::move(bytes)) {}

  std::optional<RecordBatch> next();

  /// What follows the last batch, once next() has returned none.
  Rest rest() const { return rest_; }
  bool malformed() const { return rest_ == Rest::old_format || rest_ == Rest::garbage; }

 private:
  Payload bytes_;
  Rest rest_ = Rest::nothing;
};

}  // namespace faultline::wire
