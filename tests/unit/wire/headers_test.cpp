#include "core/wire/headers.hpp"

#include <gtest/gtest.h>

#include "core/wire/messages/api_versions.hpp"
#include "core/wire/messages/init_producer_id.hpp"

namespace faultline::wire {
namespace {

using namespace std::string_view_literals;

TEST(Headers, AFlexibleRequestKeepsTheClassicLengthOfItsClientId) {
  const Payload frame = encode_request(ApiVersionsRequest{"a", "1"}, 3, 7, "me");
  EXPECT_EQ(frame.flatten().text(), "\0\0\0\22\0\22\0\3\0\0\0\7\0\2me\0\2a\0021\0"sv);
}

TEST(Headers, OnlyTheApiVersionsResponseHasNoTagsInItsHeader) {
  EXPECT_EQ(encode_response<ApiVersionsRequest>({}, 3, 7).flatten().text(),
            "\0\0\0\14\0\0\0\7\0\0\1\0\0\0\0\0"sv);
  const std::size_t classic = encode_response<InitProducerIdRequest>({}, 1, 7).size();
  EXPECT_EQ(encode_response<InitProducerIdRequest>({}, 2, 7).size(), classic + 2);
}

TEST(Headers, ATruncatedRequestHeaderIsRefused) {
  Decoder frame(Bytes::copy_of("\0\22\0\3\0\0\0\7\0\5me"sv), {});
  EXPECT_FALSE(decode_request_header(frame).has_value());
}

TEST(ErrorCodes, HaveKafkasNamesAndRemedies) {
  EXPECT_EQ(name(ErrorCode::not_leader_or_follower), "NOT_LEADER_OR_FOLLOWER");
  EXPECT_TRUE(means_stale_metadata(ErrorCode::not_leader_or_follower));
  EXPECT_TRUE(retriable(ErrorCode::not_enough_replicas));
  EXPECT_FALSE(means_stale_metadata(ErrorCode::not_enough_replicas));
  EXPECT_FALSE(retriable(ErrorCode::message_too_large));
}

TEST(ErrorCodes, AnUnknownOneIsNamedByItsNumberAndIsFinal) {
  EXPECT_EQ(name(ErrorCode{999}), "ERROR_999");
  EXPECT_FALSE(retriable(ErrorCode{999}));
}

}  // namespace
}  // namespace faultline::wire
