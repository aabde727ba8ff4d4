#pragma once

#include "core/runtime/runtime.hpp"
#include "core/wire/error_code.hpp"
#include "core/wire/record_batch.hpp"

namespace faultline::log {

struct ValidBatch {
  wire::RecordBatch batch;
  /// Of its records, whatever its header says; under LogAppendTime, the broker's time.
  WallTime max_timestamp;
};

/// Judges what a producer sent for one partition, with Kafka's error codes. Sequences are the
/// ProducerTable's to judge.
Result<ValidBatch, wire::ErrorCode> validate_produced(Runtime& runtime, Payload records,
                                                      const TopicSettings& settings);

}  // namespace faultline::log
