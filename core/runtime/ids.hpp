#pragma once

#include <fmt/core.h>

#include <array>
#include <compare>
#include <cstdint>
#include <string>

namespace faultline {

/// A number that does not mix with numbers of another kind. As in Kafka, -1 means none.
template <class Tag, class Rep>
struct Id {
  Rep value = -1;

  constexpr Id() = default;
  constexpr explicit Id(Rep number) : value(number) {}

  constexpr bool valid() const { return value >= 0; }
  constexpr Id next() const { return Id(static_cast<Rep>(value + 1)); }
  friend constexpr auto operator<=>(Id, Id) = default;
};

using BrokerId = Id<struct BrokerIdTag, std::int32_t>;
/// Names one registration of a broker: the zxid that created its znode.
using BrokerEpoch = Id<struct BrokerEpochTag, std::int64_t>;
using ControllerEpoch = Id<struct ControllerEpochTag, std::int32_t>;
using LeaderEpoch = Id<struct LeaderEpochTag, std::int32_t>;
/// Rises with every change to a partition's leader or ISR: the version of its state znode.
using PartitionEpoch = Id<struct PartitionEpochTag, std::int32_t>;
using Generation = Id<struct GenerationTag, std::int32_t>;
using ProducerId = Id<struct ProducerIdTag, std::int64_t>;
using ProducerEpoch = Id<struct ProducerEpochTag, std::int16_t>;
using Offset = Id<struct OffsetTag, std::int64_t>;

constexpr Offset operator+(Offset offset, std::int64_t count) {
  return Offset(offset.value + count);
}
constexpr Offset operator-(Offset offset, std::int64_t count) {
  return Offset(offset.value - count);
}
constexpr std::int64_t operator-(Offset later, Offset earlier) {
  return later.value - earlier.value;
}

/// All zeros means none.
using Uuid = std::array<std::uint8_t, 16>;

struct TopicPartition {
  std::string topic;
  std::int32_t partition = 0;

  friend auto operator<=>(const TopicPartition&, const TopicPartition&) = default;
  /// For Boost's hash tables.
  friend std::size_t hash_value(const TopicPartition& name) {
    return std::hash<std::string>()(name.topic) + name.partition;
  }
};

inline constexpr std::string_view offsets_topic = "__consumer_offsets";
inline constexpr std::string_view transactions_topic = "__transaction_state";

constexpr bool is_internal_topic(std::string_view topic) {
  return topic == offsets_topic || topic == transactions_topic;
}

}  // namespace faultline

template <class Tag, class Rep>
struct fmt::formatter<faultline::Id<Tag, Rep>> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(faultline::Id<Tag, Rep> id, format_context& context) const {
    return fmt::format_to(context.out(), "{}", id.value);
  }
};

template <>
struct fmt::formatter<faultline::TopicPartition> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const faultline::TopicPartition& name, format_context& context) const {
    return fmt::format_to(context.out(), "{}-{}", name.topic, name.partition);
  }
};
