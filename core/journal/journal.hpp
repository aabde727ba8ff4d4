#pragma once

#include <cstdint>
#include <string_view>

#include "core/runtime/callback.hpp"
#include "core/runtime/ids.hpp"
#include "core/runtime/payload.hpp"
#include "core/runtime/result.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/marker.hpp"

/// The storage of both coordinators: an internal topic, whose partitions they load and write.
namespace faultline::journal {

/// The partition, out of `count`, whose leader coordinates a group or a transactional id.
std::int32_t partition_for(std::string_view id, std::int32_t count);

/// The formats give a string's length 15 bits. Whatever is stored has to be checked against this.
inline constexpr std::size_t longest_stored_string = INT16_MAX;

/// What a coordinator needs from its broker: chiefly the partitions of its topic that the broker
/// leads. No callback runs inside the call that took it.
class Journal {
 public:
  /// Whole record batches, one after another.
  using Chunk = Payload;

  virtual ~Journal() = default;

  virtual std::string_view topic() const = 0;
  /// Above zero whenever this broker leads one of them.
  virtual std::int32_t partition_count() const = 0;

  /// Each gives the log's new end. After an error, which is the one that a producer with acks=all
  /// would get, the log is as it was.
  virtual Result<Offset, wire::ErrorCode> append(std::int32_t partition, Bytes batch) = 0;
  virtual Result<Offset, wire::ErrorCode> append_marker(std::int32_t partition,
                                                        const wire::Marker& marker) = 0;
  /// Waits, without a limit, until what was just appended is committed or the leader steps down.
  virtual Handle await(std::int32_t partition, Offset end, Callback<wire::ErrorCode> done) = 0;

  /// The next slice of the log, from the first batch that ends after `from`. Empty at the end. It
  /// answers only once the high watermark has reached the start of the leader's epoch, so that
  /// nothing an earlier leader acknowledged is missed.
  virtual Handle read(std::int32_t partition, Offset from,
                      Callback<Result<Chunk, wire::ErrorCode>> done) = 0;

  /// Whether the cluster has this partition, as far as the broker knows.
  virtual bool exists(const TopicPartition& partition) const = 0;
};

}  // namespace faultline::journal
