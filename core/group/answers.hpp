#pragma once

#include "core/group/offset_table.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_fetch.hpp"

/// Responses that go through a request partition by partition.
namespace faultline::group {

/// Gives every partition the same error.
wire::OffsetCommitResponse answer_commit(const wire::OffsetCommitRequest& request,
                                         wire::ErrorCode error);

/// `error` goes on each partition too, since version 1 has no other place for it.
wire::OffsetFetchResponse answer_fetch(const wire::OffsetFetchRequest& request,
                                       const OffsetTable& offsets,
                                       wire::ErrorCode error = wire::ErrorCode::none);

}  // namespace faultline::group
