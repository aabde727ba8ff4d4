#pragma once

#include <cstdint>

/// A message declares its fields once, and both directions come from that:
///
///     struct Topic {
///       std::string name;
///       std::vector<std::int32_t> partitions;
///       std::optional<Leader> leader;
///
///       static void fields(auto& self, auto& io) {
///         io(self.name);
///         if (io.since(3)) io(self.partitions);
///       }
///       static void tagged_fields(auto& self, auto& io) { io(0, self.leader); }
///       bool operator==(const Topic&) const = default;
///     };
///
/// A field is a bool, an integer, an enum, an Id, a duration or WallTime (as its count), a Uuid, a
/// std::string, Bytes, a Payload (records: null reads as empty), a vector of fields, or a struct
/// with `fields`. A std::optional string, Bytes or vector is nullable. A tagged field is a
/// std::optional, left out when empty; declare them in rising order.
namespace faultline::wire {

/// How lengths are written, and whether each struct ends in a section of tagged fields.
enum class Encoding : std::uint8_t {
  classic,   ///< Kafka: int16 for strings, int32 for the rest
  flexible,  ///< Kafka: varints, and tagged fields
  jute,      ///< ZooKeeper: int32 throughout, and null reads as empty where it is not expected
};

struct Format {
  Encoding encoding = Encoding::classic;
  std::int16_t version = 0;
};

}  // namespace faultline::wire
