#include <gmock/gmock.h>

#include "core/group/offset_table.hpp"
#include "tests/support/test_coordinator.hpp"

namespace faultline::group {
namespace {

using wire::ErrorCode;

class StagedOffsets : public testing::Test {
 public:
  ErrorCode stage(std::int64_t producer, std::int64_t offset, const TestMember& member = {}) {
    std::optional<ErrorCode> error;
    group.coordinator->commit(TestCoordinator::commit_request(member, offset),
                              {ProducerId(producer), ProducerEpoch(0), -1, true},
                              [&](const wire::OffsetCommitResponse& response) {
                                error = response.topics.at(0).partitions.at(0).error_code;
                              });
    group.node.run_until([&] { return error.has_value(); });
    return error.value();
  }
  void end(std::int64_t producer, bool committed) {
    group.coordinator->write_marker(0, {ProducerId(producer), ProducerEpoch(0), committed, 0},
                                    [](ErrorCode /*error*/) {});
    group.run_for(10ms);
  }
  bool unstable() {
    const std::vector<wire::OffsetFetchRequest::Topic> topics{{"orders", {0}}};
    const auto response = group.ask(wire::OffsetFetchRequest{"billing", topics, true});
    return response.topics.at(0).partitions.at(0).error_code == ErrorCode::unstable_offset_commit;
  }
  /// The same before and after a load.
  void expect_committed(std::int64_t offset) {
    EXPECT_EQ(group.committed(), offset);
    group.fail_over();
    EXPECT_EQ(group.committed(), offset);
  }

  TestCoordinator group{{.offsets_retention = 60s, .offsets_retention_check_interval = 1s}};
};

TEST_F(StagedOffsets, WaitForTheMarkerThroughAChangeOfCoordinator) {
  group.commit({}, 1);
  stage(1, 2);
  expect_committed(1);
  EXPECT_TRUE(unstable());
  end(1, true);
  stage(1, 3);
  end(1, false);
  EXPECT_FALSE(unstable());
  expect_committed(2);
}

TEST_F(StagedOffsets, AreUnstableWhileTheyAreBeingWritten) {
  group.coordinator->commit(TestCoordinator::commit_request({}, 1),
                            {ProducerId(1), ProducerEpoch(0), -1, true}, [](const auto&) {});
  EXPECT_TRUE(unstable());
}

TEST_F(StagedOffsets, LoseToALaterPlainCommit) {
  stage(1, 20);
  group.commit({}, 15);
  EXPECT_TRUE(unstable());
  end(1, true);
  expect_committed(15);
}

TEST_F(StagedOffsets, TheLaterRecordWinsWhateverTheOrderOfTheMarkers) {
  stage(1, 10);
  stage(2, 20);
  end(2, true);
  end(1, true);
  expect_committed(20);
}

TEST_F(StagedOffsets, OneThatTimedOutInTheLogIsDecidedByTheMarker) {
  group.journal.fates = {{ErrorCode::request_timed_out, true},
                         {ErrorCode::not_enough_replicas, false}};
  EXPECT_EQ(stage(1, 10), ErrorCode::request_timed_out);
  EXPECT_EQ(stage(1, 20), ErrorCode::coordinator_not_available);
  end(1, true);
  expect_committed(10);
}

TEST_F(StagedOffsets, GoWithTheirGroup) {
  stage(1, 10);
  EXPECT_EQ(group.ask(wire::DeleteGroupsRequest{{"billing"}}).results[0].error_code,
            ErrorCode::none);
  end(1, true);
  expect_committed(-1);
  EXPECT_EQ(group.state(), "Dead");
}

// A load replays every marker, and this would take minutes if each visited the whole group.
TEST(OffsetTable, AMarkerCostsNoMoreInAGroupWithManyPartitions) {
  OffsetTable table;
  for (std::int32_t index = 0; index < 100'000; ++index) {
    table.stage({"orders", index}, ProducerId(1), {.offset = Offset(index)});
    table.end_transaction(ProducerId(1), index % 2 == 0);
  }
  EXPECT_EQ(table.find({"orders", 99'998})->offset, Offset(99'998));
  EXPECT_EQ(table.find({"orders", 99'999}), nullptr);
}

TEST_F(StagedOffsets, PutOffExpiryUntilTheyAreDecided) {
  group.commit({}, 1);
  stage(1, 2);
  group.run_for(2min);
  EXPECT_EQ(group.committed(), 1);
  end(1, false);
  group.run_for(2s);
  EXPECT_EQ(group.state(), "Dead");
}

TEST_F(StagedOffsets, ThatNameAMemberNeedItsGeneration) {
  TestMember member;
  group.form(member);
  EXPECT_EQ(stage(1, 1, member), ErrorCode::none);
  EXPECT_EQ(stage(1, 1), ErrorCode::none);
  EXPECT_EQ(stage(1, 1, {member.id, member.generation.next()}), ErrorCode::illegal_generation);
  EXPECT_EQ(stage(1, 1, {"stranger", member.generation}), ErrorCode::unknown_member_id);
}

}  // namespace
}  // namespace faultline::group
