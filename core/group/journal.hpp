#pragma once

#include <cstdint>

#include "core/runtime/callback.hpp"
#include "core/runtime/ids.hpp"
#include "core/runtime/payload.hpp"
#include "core/runtime/result.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::group {

/// What a coordinator needs from its broker: chiefly the partitions of __consumer_offsets that the
/// broker leads. No callback runs inside the call that took it.
class Journal {
 public:
  /// Whole record batches, one after another.
  using Chunk = Payload;

  virtual ~Journal() = default;

  /// Of __consumer_offsets. Above zero whenever this broker leads one of them.
  virtual std::int32_t partition_count() const = 0;

  /// Appends one record batch as with acks=all, and gives its base offset once it is committed, or
  /// the error that a producer would get, within offsets.commit.timeout.ms. Batches enter the log
  /// in the order of the calls. One that fails may be in the log all the same.
  virtual Handle append(std::int32_t partition, Bytes batch,
                        Callback<Result<Offset, wire::ErrorCode>> done) = 0;

  /// The next slice of the log, from the batch that holds `from`, or from the log's start if that
  /// is later. Empty at the end. It answers only once the high watermark has reached the start of
  /// the leader's epoch, so that nothing an earlier leader acknowledged is missed.
  virtual Handle read(std::int32_t partition, Offset from,
                      Callback<Result<Chunk, wire::ErrorCode>> done) = 0;

  /// Whether the cluster has this partition, as far as the broker knows.
  virtual bool exists(const TopicPartition& partition) const = 0;
};

}  // namespace faultline::group
