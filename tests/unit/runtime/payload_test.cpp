#include "core/runtime/payload.hpp"

#include <gtest/gtest.h>

#include <array>

#include "core/runtime/assert.hpp"

namespace faultline {
namespace {

Payload payload_of(std::initializer_list<std::string_view> pieces) {
  Payload payload;
  for (const std::string_view piece : pieces) payload.append(Bytes::copy_of(piece));
  return payload;
}

TEST(Payload, IsAQueueOfBytesWhateverItsPieces) {
  Payload payload = payload_of({"ab", "", "cde", "f", "gh"});
  EXPECT_EQ(payload, payload_of({"abcdefgh"}));
  std::array<std::uint8_t, 3> first{};
  payload.peek(first);
  EXPECT_EQ(as_text(first), "abc");

  payload.drop(1);
  EXPECT_EQ(payload.take(3).flatten().text(), "bcd");
  EXPECT_EQ(payload.take_contiguous(3).text(), "efg");
  EXPECT_EQ(payload.take(1).flatten().text(), "h");
  EXPECT_TRUE(payload.empty());
}

TEST(Payload, ASplitBufferJoinsAgainWithoutACopy) {
  const Bytes whole = Bytes::copy_of("one buffer");
  Payload in_transit = whole;
  Payload arrived = in_transit.take(3);
  arrived.append(std::move(in_transit));
  EXPECT_EQ(arrived.pieces().size(), 1U);
  EXPECT_EQ(arrived.take_contiguous(whole.size()).data(), whole.data());
}

TEST(Payload, TakingMoreThanItHoldsIsAnAssertionFailure) {
  EXPECT_THROW(payload_of({"ab"}).take(3), AssertionFailure);
}

}  // namespace
}  // namespace faultline
