#pragma once

#include <map>

#include "core/client/consumer/assigned_partitions.hpp"
#include "core/wire/messages/fetch.hpp"

namespace faultline::client {

/// Keeps one long poll out to each leader, and hands what comes back to the application.
///
/// The next fetch goes to a broker once the last record of its response has been polled. So it
/// overlaps the application's work, and memory holds two responses a broker at most.
class Fetcher {
 public:
  Fetcher(ConsumerContext& context, AssignedPartitions& partitions)
      : context_(context), partitions_(partitions) {}

  void advance();
  /// Up to max.poll.records, which now count as consumed. They last until the next call.
  ConsumerRecords collect();

 private:
  struct Source {
    Handle fetch;
    /// Which partition to ask for first. It moves on, so that fetch.max.bytes starves none.
    std::size_t turn = 0;
  };

  void fetch(BrokerId leader, Source& source, const AssignedPartitions::Partitions& partitions);
  /// Returns how many partitions got records.
  std::size_t on_response(InquiryId inquiry, Result<wire::FetchResponse>& response);

  ConsumerContext& context_;
  AssignedPartitions& partitions_;
  std::map<BrokerId, Source> sources_;
  PollBuffer buffer_;
};

}  // namespace faultline::client
