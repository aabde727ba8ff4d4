#pragma once

#include <stdexcept>

#include "core/client/consumer/consumer_types.hpp"
#include "core/settings/properties.hpp"
#include "faultline/clients.hpp"

// Between the public types and the core's.

namespace faultline::api {

/// The Java client's default for close().
inline constexpr Duration close_timeout = 30s;

std::error_code to_error(wire::ErrorCode code);
Record to_record(const TopicPartition& partition, const wire::Record& record);

inline Partition to_partition(const TopicPartition& partition) {
  return {partition.topic, partition.partition};
}
inline TopicPartition to_core(const Partition& partition) {
  return {partition.topic, partition.number};
}

/// Refuses what asks for TLS or SASL, which would otherwise be passed over.
Properties to_properties(const Config& config);

template <class Settings>
Settings or_refuse(Result<Settings, SettingError> parsed) {
  if (parsed) return std::move(*parsed);
  throw std::invalid_argument(parsed.error().name + ": " + parsed.error().problem);
}

}  // namespace faultline::api
