#pragma once

#include "core/group/offset_table.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_fetch.hpp"

/// Responses that go through a request partition by partition.
namespace faultline::group {

/// Gives every partition the same error.
wire::OffsetCommitResponse answer_commit(const wire::OffsetCommitRequest& request,
                                         wire::ErrorCode error);

/// Gives `error` to the partitions that have none yet: those that were written.
void report_to_the_rest(auto& topics, wire::ErrorCode error) {
  for (auto& topic : topics) {
    for (auto& partition : topic.partitions) {
      if (partition.error_code == wire::ErrorCode::none) partition.error_code = error;
    }
  }
}

/// `error` goes on each partition too, since version 1 has no other place for it. With
/// `stable_only`, a partition that an open transaction may yet change gets UNSTABLE_OFFSET_COMMIT.
wire::OffsetFetchResponse answer_fetch(const wire::OffsetFetchRequest& request,
                                       const OffsetTable& offsets,
                                       wire::ErrorCode error = wire::ErrorCode::none,
                                       bool stable_only = false);

/// What a client is told when the journal gives `error` for its offsets, or for its group.
wire::ErrorCode offset_write_error(wire::ErrorCode error);
wire::ErrorCode group_write_error(wire::ErrorCode error);

}  // namespace faultline::group
