#pragma once

#include <boost/container/flat_set.hpp>

#include <map>

#include "core/client/consumer/assigned_partitions.hpp"
#include "core/wire/messages/fetch.hpp"

namespace faultline::client {

/// Keeps one long poll out to each broker that it reads from, and hands what comes back to the
/// application.
///
/// The next fetch goes to a broker once the last record of its response has been polled. So it
/// overlaps the application's work, and memory holds two responses a broker at most.
///
/// A leader may name a follower to read from. The consumer goes back to the leader after any error
/// from there, and after metadata.max.age.ms.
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

  /// False if it is too soon for one.
  bool fetch(BrokerId broker, const AssignedPartitions::Partitions& partitions);
  /// Returns how many partitions got records.
  std::size_t on_response(InquiryId inquiry, Result<wire::FetchResponse>& response);
  void on_error(AssignedPartition& partition, wire::ErrorCode error);
  void redirect(AssignedPartition& partition, BrokerId replica);

  ConsumerContext& context_;
  AssignedPartitions& partitions_;
  std::map<BrokerId, Source> sources_;
  /// Those that have no fetch out, so that an answer does not cost a look at every broker.
  boost::container::flat_set<BrokerId> idle_;
  std::uint64_t grouping_seen_ = 0;
  /// Set while some partition may be read from a follower.
  std::optional<Instant> back_to_leaders_at_;
  PollBuffer buffer_;
};

}  // namespace faultline::client
