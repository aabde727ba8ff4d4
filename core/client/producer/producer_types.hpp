#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/runtime/ids.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/record_reader.hpp"

namespace faultline::client {

/// The application's own name for a record, which comes back with its outcome.
using RecordToken = std::int64_t;

/// The producer copies what the views show.
struct ProducerRecord {
  std::string_view topic;
  /// Without one, the key's hash decides, and records with no key stick together.
  std::optional<std::int32_t> partition;
  std::optional<ByteView> key;
  std::optional<ByteView> value;
  std::span<const wire::RecordHeader> headers;
  /// The producer's wall clock by default.
  std::optional<WallTime> timestamp;
  RecordToken token = 0;
};

/// Whether the producer took a record. Where it did not, the Java client would block.
enum class Admission { accepted, no_metadata, buffer_full };

/// The outcome of one batch. Its views last for the call that reports it.
struct Delivery {
  const TopicPartition& partition;
  /// In the order that they were sent.
  std::span<const RecordToken> records;
  /// REQUEST_TIMED_OUT when delivery.timeout.ms has passed. A record that failed may be in the log.
  wire::ErrorCode error;
  /// Of the first record. None after an error, and under acks=0.
  Offset base_offset;
};

/// What an application has to do about the error of a transactional call, or of a record.
enum class Remedy {
  none,        ///< nothing has gone wrong with the transaction
  call_again,  ///< the call timed out and its outcome is open: only the same call is allowed
  abort,       ///< the transaction cannot commit: abort it, and then go on
  give_up,     ///< fenced, or refused for good: only a new producer can go on
};

/// Calls come from the event loop. They may send, flush and close, but not destroy the producer.
class ProducerListener {
 public:
  virtual ~ProducerListener() = default;

  /// Every record that was accepted is in exactly one of these.
  virtual void on_delivery(const Delivery& delivery) = 0;
  /// The producer may have become ready(), or able to take a record that it turned away.
  virtual void on_progress() {}
};

}  // namespace faultline::client
