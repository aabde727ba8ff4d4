#pragma once

#include <cstdint>
#include <limits>

#include "core/settings/client_settings.hpp"
#include "core/settings/properties.hpp"

namespace faultline {

/// The values are those of a Produce request.
enum class Acks : std::int16_t { none = 0, leader = 1, all = -1 };

/// The values are those of a record batch's compression attribute.
enum class CompressionType : std::uint8_t { none = 0, gzip = 1, snappy = 2, lz4 = 3, zstd = 4 };

struct ProducerSettings : ClientSettings {
  Acks acks = Acks::all;
  /// Once parsed, this implies acks=all, some retries, and at most five requests in flight.
  bool enable_idempotence = true;
  std::int32_t retries = std::numeric_limits<std::int32_t>::max();
  std::int32_t max_in_flight_requests_per_connection = 5;
  Duration delivery_timeout = 2min;

  std::int32_t batch_size = 16 << 10;
  Duration linger = 5ms;
  CompressionType compression_type = CompressionType::none;
  std::int32_t max_request_size = 1 << 20;
  std::int64_t buffer_memory = 32 << 20;
  Duration max_block = 1min;

  bool partitioner_ignore_keys = false;

  /// Empty for a producer without transactions. Once parsed, one implies idempotence.
  std::string transactional_id;
  Duration transaction_timeout = 1min;
};

/// A library's defaults under `properties`, with the Java client's rules between settings:
/// idempotence that nobody asked for gives way to a setting that rules it out, and so on. A real
/// setting that is not modelled is passed over, and any other unknown name is an error.
Result<ProducerSettings, SettingError> parse_producer_settings(
    const Properties& properties, ClientDefaults defaults = ClientDefaults::java);

/// Every modelled setting with its value, under the Java client's names.
Properties describe(const ProducerSettings& settings);

}  // namespace faultline
