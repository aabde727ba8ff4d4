#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/runtime/payload.hpp"

namespace faultline::fuzz {

struct Target {
  std::string_view name;
  /// Takes any bytes. It throws, or trips a sanitizer, only if Faultline has a bug. True if the
  /// input got past the parser, as every seed must.
  bool (*run)(const Bytes& input);
  /// Valid inputs, made by Faultline's own encoders.
  std::vector<Bytes> (*seeds)();
};

Target kafka_messages();
Target kafka_broker();
Target record_batches();
Target log_files();
Target zookeeper_clients();
Target zookeeper_peers();
Target zookeeper_files();

inline auto all_targets() {
  return std::array{kafka_messages(),    kafka_broker(),    record_batches(), log_files(),
                    zookeeper_clients(), zookeeper_peers(), zookeeper_files()};
}

/// An input that stands for several frames or files has a mark between them rather than sizes, so
/// that a mutation can change the length of one and leave the others whole.
Bytes join_parts(const std::vector<Bytes>& parts);
std::vector<Bytes> split_parts(const Bytes& input);

Payload with_size(const Bytes& frame);
Bytes without_size(const Payload& frame);

/// Corrects the CRC of whatever looks like a record batch, unless that CRC is zero.
Bytes with_batch_crcs(const Bytes& bytes);

}  // namespace faultline::fuzz
