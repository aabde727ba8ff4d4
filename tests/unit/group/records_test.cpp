#include "core/group/records.hpp"

#include <gtest/gtest.h>

#include "core/group/coordinator.hpp"

namespace faultline::group {
namespace {

using namespace std::string_view_literals;

TEST(GroupRecords, AnOffsetIsLaidOutAsKafkaDoes) {
  const JournalRecord record =
      OffsetRecord{"g", {"t", 5}, CommittedOffset{Offset(7), LeaderEpoch(2), "m", WallTime(9ms)}};
  const auto key =
      "\0\1"
      "\0\1g"
      "\0\1t"
      "\0\0\0\5"sv;
  const auto value =
      "\0\3"
      "\0\0\0\0\0\0\0\7"
      "\0\0\0\2"
      "\0\1m"
      "\0\0\0\0\0\0\0\11"sv;
  EXPECT_EQ(encode_key(record).text(), key);
  EXPECT_EQ(encode_value(record).value().text(), value);
  EXPECT_EQ(decode_record(as_bytes(key), as_bytes(value)), record);
  EXPECT_EQ(decode_record(as_bytes(key), as_bytes(value.substr(0, 12))), std::nullopt);
}

TEST(GroupRecords, AnEmptyGroupIsLaidOutAsKafkaDoes) {
  const JournalRecord record = GroupRecord{
      "g",
      StoredGroup{.protocol_type = "p", .generation = Generation(4), .state_time = WallTime(9ms)}};
  EXPECT_EQ(encode_key(record).text(),
            "\0\2"
            "\0\1g"sv);
  EXPECT_EQ(encode_value(record).value().text(),
            "\0\3"
            "\0\1p"
            "\0\0\0\4"
            "\377\377"
            "\377\377"
            "\0\0\0\0\0\0\0\11"
            "\0\0\0\0"sv);
}

TEST(GroupRecords, ThoseOfNewerProtocolsArePassedOver) {
  EXPECT_EQ(decode_record(as_bytes("\0\3\0\1g"sv), std::nullopt), std::nullopt);
}

TEST(PartitionFor, FollowsJavasHashCode) {
  EXPECT_EQ(partition_for("hello", INT32_MAX), 99'162'322);
  EXPECT_EQ(partition_for("my-group", 50), 12);           // a negative hash
  EXPECT_EQ(partition_for("polygenelubricants", 50), 0);  // the lowest int
  EXPECT_EQ(partition_for("\xc3\xa9", INT32_MAX), 0xe9);
  EXPECT_EQ(partition_for("\xf0\x9f\x98\x80", INT32_MAX), 0xd83d * 31 + 0xde00);
}

}  // namespace
}  // namespace faultline::group
