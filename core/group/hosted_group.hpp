#pragma once

#include <map>
#include <set>
#include <string>

#include "core/group/group.hpp"
#include "core/group/offset_table.hpp"
#include "core/journal/writer.hpp"
#include "core/runtime/scope.hpp"
#include "core/runtime/timer.hpp"
#include "core/wire/messages/offset_delete.hpp"

namespace faultline::group {

/// What the groups of one journal partition share.
struct Host {
  Runtime& runtime;
  BrokerId broker;
  const GroupSettings& settings;
  const journal::Journal& journal;
  journal::Writer& writer;
  /// The groups in which each producer's open transaction has staged offsets.
  std::map<ProducerId, std::set<std::string>>& staging;
};

/// The shell around one Group and its offsets: it keeps the requests that wait, runs the timer, and
/// writes the journal. Offsets change only once their record is committed.
class HostedGroup {
 public:
  HostedGroup(const Host& host, std::string id);

  /// For a HostedGroup that has served no request.
  void restore(const StoredGroup& stored);
  /// Answers the joins and syncs that wait, and takes no more notice of its stores.
  void resign();

  void join(const wire::JoinGroupRequest& request, const RequestContext& context,
            Callback<wire::JoinGroupResponse> reply);
  void sync(const wire::SyncGroupRequest& request, Callback<wire::SyncGroupResponse> reply);
  wire::ErrorCode heartbeat(const wire::HeartbeatRequest& request);
  wire::ErrorCode leave(const wire::LeaveGroupRequest::Member& leaver);
  void commit(const wire::OffsetCommitRequest& request, const wire::ProducerStamp& producer,
              Callback<wire::OffsetCommitResponse> reply);
  void delete_offsets(const wire::OffsetDeleteRequest& request,
                      Callback<wire::OffsetDeleteResponse> reply);

  // For these two `done` may run at once, and may destroy the group if it is forgotten().

  /// Deletes a group that has no members.
  void erase(Callback<wire::ErrorCode> done);
  /// Deletes the offsets that have outlived their retention, and with the last a vacant group.
  void expire_offsets(Callback<wire::ErrorCode> done);

  /// Neither the log nor anyone else has a use for it.
  bool forgotten() const;
  const Group& group() const { return group_; }
  const OffsetTable& offsets() const { return offsets_; }
  OffsetTable& offsets() { return offsets_; }

 private:
  Instant now() const { return host_.runtime.clock().now(); }
  void expire();
  void act();
  void perform(action::AnswerJoin& answer);
  void perform(action::AnswerSync& answer);
  void perform(action::Store& store);
  void perform(const action::AnnounceRebalance& rebalance);
  void perform(const action::AnnounceGeneration& settled);

  wire::ErrorCode check_offset(const TopicPartition& partition, const std::string& metadata) const;
  void end_commit(std::vector<JournalRecord> records, ProducerId producer,
                  const journal::Outcome& outcome);
  void write_tombstones(std::vector<TopicPartition> partitions, bool and_group,
                        Callback<wire::ErrorCode> done);
  void write(const std::vector<JournalRecord>& records, const wire::ProducerStamp& producer,
             Callback<journal::Outcome> done);

  const Host& host_;
  std::string id_;
  Group group_;
  OffsetTable offsets_;
  WallTime state_time_ = wire::no_timestamp;
  /// The log may hold a record of the group itself.
  bool recorded_ = false;
  int open_writes_ = 0;

  Ticket last_ticket_;
  std::map<Ticket, Callback<wire::JoinGroupResponse>> joins_;
  std::map<Ticket, Callback<wire::SyncGroupResponse>> syncs_;
  Scope stores_;
  Timer timer_;
};

}  // namespace faultline::group
