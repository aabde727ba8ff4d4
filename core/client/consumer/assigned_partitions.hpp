#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "core/client/consumer/consumer_context.hpp"
#include "core/client/consumer/fetched_records.hpp"

namespace faultline::client {

/// Names a request about some partitions. Its answer holds only for those that still name it.
using InquiryId = Id<struct InquiryIdTag, std::int64_t>;

struct AssignedPartition {
  /// What has to be found out before it can be fetched.
  enum class Need { nothing, committed_offset, earliest_offset, latest_offset, validation, seek };

  TopicPartition name;
  Need need = Need::committed_offset;
  /// For an earliest or latest offset.
  PositionCause reset_cause = PositionCause::no_commit;
  /// Where the application has got to, if the need is nothing or validation.
  Position position;
  Leader leader;
  /// The follower that the leader has sent this consumer to, if any (KIP-392).
  BrokerId read_replica;
  InquiryId inquiry;
  Instant not_before = Instant::min();
  /// It is being given up, and is read no more.
  bool revoked = false;
  std::optional<FetchedRecords> fetched;

  bool has_position() const { return need == Need::nothing || need == Need::validation; }
};

/// The partitions that a consumer reads, and where it is in each.
class AssignedPartitions {
 public:
  using Partitions = std::vector<AssignedPartition*>;

  explicit AssignedPartitions(ConsumerContext& context) : context_(context) {}

  /// Makes `names` the assignment. Those that it had stay as they are; returns the others.
  std::vector<TopicPartition> replace(const std::vector<TopicPartition>& names);
  void revoke(const TopicPartition& name);
  void drop_revoked();

  AssignedPartition* find(const TopicPartition& name);
  /// The partition that part of an answer is for, unless it has moved on since the request.
  AssignedPartition* find(const std::string& topic, std::int32_t index, InquiryId inquiry);
  std::map<TopicPartition, AssignedPartition>& all() { return all_; }
  /// By the broker to fetch from. Those without a leader are left out.
  const std::map<BrokerId, Partitions>& by_source();
  /// How often by_source() has grouped them anew.
  std::uint64_t groupings() const { return groupings_; }
  std::vector<TopicPartition> names() const;
  /// Of those that have one.
  std::vector<PartitionPosition> positions() const;

  /// Takes up the leaders that the metadata now names.
  void follow_leaders();
  /// With no `replica`, it goes back to the leader.
  void read_from(AssignedPartition& partition, BrokerId replica);
  void seek(AssignedPartition& partition, Position position);
  /// Forgets the position, and what was fetched or asked on the strength of it.
  void require(AssignedPartition& partition, AssignedPartition::Need need, PositionCause cause);
  /// Applies auto.offset.reset, or reports that there is none to apply.
  void reset(AssignedPartition& partition, PositionCause cause);

  InquiryId new_inquiry() { return last_inquiry_ = last_inquiry_.next(); }
  /// A request failed for this partition, or for all that it was about: it is repeated later.
  void set_back(AssignedPartition& partition, wire::ErrorCode error);
  void set_back(InquiryId inquiry, wire::ErrorCode error);

  /// Whether some partition may need something. Whoever finds that none does clears it.
  bool unsettled = false;
  /// Those that may have fetched records, oldest first.
  std::deque<AssignedPartition*> readable;

 private:
  void restart(AssignedPartition& partition);
  void drop_if(const std::function<bool(const AssignedPartition&)>& condition);

  ConsumerContext& context_;
  std::map<TopicPartition, AssignedPartition> all_;
  std::map<BrokerId, Partitions> by_source_;
  bool sources_changed_ = false;
  std::uint64_t groupings_ = 0;
  InquiryId last_inquiry_;
};

}  // namespace faultline::client
