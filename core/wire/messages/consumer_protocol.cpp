#include "core/wire/messages/consumer_protocol.hpp"

#include "core/wire/versioned.hpp"

namespace faultline::wire {

namespace {
constexpr std::int16_t consumer_protocol_version = 3;
}  // namespace

Bytes encode_subscription(const ConsumerSubscription& subscription) {
  return encode_versioned(subscription, consumer_protocol_version);
}

Bytes encode_assignment(const ConsumerAssignment& assignment) {
  return encode_versioned(assignment, consumer_protocol_version);
}

std::optional<ConsumerSubscription> decode_subscription(const Bytes& bytes) {
  return decode_versioned<ConsumerSubscription>(bytes);
}

std::optional<ConsumerAssignment> decode_assignment(const Bytes& bytes) {
  if (bytes.empty()) return ConsumerAssignment{};
  return decode_versioned<ConsumerAssignment>(bytes);
}

}  // namespace faultline::wire
