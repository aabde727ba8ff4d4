#include "core/group/hosted_group.hpp"

#include <algorithm>

#include "core/group/answers.hpp"
#include "core/runtime/events.hpp"

namespace faultline::group {

using wire::ErrorCode;

namespace {

WallTime expire_time(std::chrono::milliseconds retention, WallTime now) {
  if (retention < 0ms) return wire::no_timestamp;
  return now + std::min(retention, std::chrono::milliseconds(to_millis(forever)));
}

}  // namespace

HostedGroup::HostedGroup(const Host& host, std::string id)
    : host_(host),
      id_(std::move(id)),
      group_(host.settings, host.runtime.defect()),
      timer_(host.runtime.clock(), [this] { expire(); }) {}

void HostedGroup::restore(const StoredGroup& stored) {
  recorded_ = true;
  state_time_ = stored.state_time;
  group_.restore(stored, now());
  if (group_.state() == GroupState::stable) host_.runtime.probe("group.members-restored");
  act();
}

void HostedGroup::resign() {
  stores_.cancel_all();
  if (!joins_.empty() || !syncs_.empty()) host_.runtime.probe("group.resigns-during-rebalance");
  for (auto& [ticket, reply] : joins_) reply({.error_code = ErrorCode::not_coordinator});
  for (auto& [ticket, reply] : syncs_) reply({.error_code = ErrorCode::not_coordinator});
}

void HostedGroup::join(const wire::JoinGroupRequest& request, const RequestContext& context,
                       Callback<wire::JoinGroupResponse> reply) {
  last_ticket_ = last_ticket_.next();
  joins_.emplace(last_ticket_, std::move(reply));
  group_.join(last_ticket_, request, context, host_.runtime.random().uuid(), now());
  act();
}

void HostedGroup::sync(const wire::SyncGroupRequest& request,
                       Callback<wire::SyncGroupResponse> reply) {
  last_ticket_ = last_ticket_.next();
  syncs_.emplace(last_ticket_, std::move(reply));
  group_.sync(last_ticket_, request, now());
  act();
}

ErrorCode HostedGroup::heartbeat(const wire::HeartbeatRequest& request) {
  return group_.heartbeat(request, now());
}

ErrorCode HostedGroup::leave(const wire::LeaveGroupRequest::Member& leaver) {
  const ErrorCode error = group_.leave(leaver, now());
  act();
  return error;
}

void HostedGroup::expire() {
  const GroupState before = group_.state();
  group_.expire(now());
  if (group_.state() != before) {
    if (before == GroupState::stable) host_.runtime.probe("group.member-times-out");
    if (before == GroupState::completing_rebalance) host_.runtime.probe("group.member-never-syncs");
  }
  act();
}

void HostedGroup::act() {
  for (Action& next : group_.take_actions()) {
    std::visit([this](auto& action) { perform(action); }, next);
  }
  if (const auto deadline = group_.next_deadline()) {
    timer_.start_at(*deadline);
  } else {
    timer_.stop();
  }
}

void HostedGroup::perform(action::AnswerJoin& answer) {
  if (answer.response.error_code == ErrorCode::rebalance_in_progress) {
    host_.runtime.probe("group.join-is-repeated");
  }
  joins_.extract(answer.ticket).mapped()(std::move(answer.response));
}

void HostedGroup::perform(action::AnswerSync& answer) {
  if (answer.response.error_code == ErrorCode::rebalance_in_progress) {
    host_.runtime.probe("group.sync-is-overtaken");
  }
  syncs_.extract(answer.ticket).mapped()(std::move(answer.response));
}

void HostedGroup::perform(action::Store& store) {
  store.group.state_time = state_time_ = host_.runtime.clock().wall_time();
  recorded_ = true;
  if (store.group.members.empty()) host_.runtime.probe("group.empties");
  Callback<journal::Outcome> stored = [this](journal::Outcome outcome) {
    if (outcome.error != ErrorCode::none) host_.runtime.probe("group.store-fails");
    group_.stored(group_write_error(outcome.error), now());
    act();
  };
  stores_.keep(stored.handle());
  write({GroupRecord{id_, std::move(store.group)}}, {}, std::move(stored));
}

void HostedGroup::perform(const action::AnnounceRebalance& rebalance) {
  host_.runtime.log(LogLevel::info, "group {} rebalances: {}", id_, rebalance.reason);
  host_.runtime.observe(event::RebalanceStarted{host_.broker, id_, rebalance.reason});
}

void HostedGroup::perform(const action::AnnounceGeneration& settled) {
  host_.runtime.log(LogLevel::info, "group {} is stable in generation {} with {} members", id_,
                    settled.generation, settled.members.size());
  host_.runtime.observe(
      event::GenerationSettled{host_.broker, id_, settled.generation, settled.members});
}

void HostedGroup::commit(const wire::OffsetCommitRequest& request,
                         const wire::ProducerStamp& producer,
                         Callback<wire::OffsetCommitResponse> reply) {
  const ErrorCode refusal =
      producer.id.valid() ? group_.admit_transaction(request) : group_.admit_commit(request, now());
  wire::OffsetCommitResponse response = answer_commit(request, refusal);
  if (refusal != ErrorCode::none) {
    host_.runtime.probe("group.stale-commit-refused");
    return reply(std::move(response));
  }

  const WallTime time = host_.runtime.clock().wall_time();
  std::vector<JournalRecord> records;
  for (std::size_t t = 0; t < request.topics.size(); ++t) {
    for (std::size_t p = 0; p < request.topics[t].partitions.size(); ++p) {
      const auto& asked = request.topics[t].partitions[p];
      TopicPartition partition{request.topics[t].name, asked.partition_index};
      CommittedOffset value{asked.committed_offset, asked.committed_leader_epoch,
                            asked.committed_metadata.value_or(""), time,
                            expire_time(request.retention_time_ms, time)};
      const ErrorCode error = check_offset(partition, value.metadata);
      response.topics[t].partitions[p].error_code = error;
      if (error != ErrorCode::none) continue;
      offsets_.begin_commit(partition, producer.id);
      records.emplace_back(OffsetRecord{id_, std::move(partition), std::move(value)});
    }
  }
  if (records.empty()) return reply(std::move(response));

  host_.runtime.charge(Work::partition, records.size());
  write(records, producer,
        [this, records, id = producer.id, response = std::move(response),
         reply = std::move(reply)](journal::Outcome outcome) mutable {
          end_commit(std::move(records), id, outcome);
          report_to_the_rest(response.topics, offset_write_error(outcome.error));
          reply(std::move(response));
        });
}

void HostedGroup::end_commit(std::vector<JournalRecord> records, ProducerId producer,
                             const journal::Outcome& outcome) {
  if (outcome.error != ErrorCode::none) host_.runtime.probe("group.commit-in-doubt");
  // A marker decides all that is before it in the log, whatever the producer was told.
  const bool counts = producer.valid() ? outcome.appended : outcome.error == ErrorCode::none;
  if (counts && producer.valid()) host_.staging[producer].insert(id_);
  for (JournalRecord& record : records) {
    auto& [group, partition, value] = std::get<OffsetRecord>(record);
    offsets_.end_commit(partition, producer, counts ? std::move(value) : std::nullopt);
  }
}

ErrorCode HostedGroup::check_offset(const TopicPartition& partition,
                                    const std::string& metadata) const {
  if (!host_.journal.exists(partition)) return ErrorCode::unknown_topic_or_partition;
  const bool fits = std::ssize(metadata) <= host_.settings.offset_metadata_max_bytes &&
                    metadata.size() <= longest_stored_string;
  return fits ? ErrorCode::none : ErrorCode::offset_metadata_too_large;
}

void HostedGroup::delete_offsets(const wire::OffsetDeleteRequest& request,
                                 Callback<wire::OffsetDeleteResponse> reply) {
  const auto in_use =
      group_.state() == GroupState::empty ? std::set<std::string>() : group_.subscribed_topics();
  if (!in_use) return reply({.error_code = ErrorCode::non_empty_group});

  wire::OffsetDeleteResponse response;
  std::vector<TopicPartition> going;
  for (const auto& [topic, indexes] : request.topics) {
    response.topics.push_back({.name = topic});
    for (const std::int32_t index : indexes) {
      ErrorCode error = ErrorCode::none;
      if (in_use->contains(topic)) error = ErrorCode::group_subscribed_to_topic;
      if (!host_.journal.exists({topic, index})) error = ErrorCode::unknown_topic_or_partition;
      if (error == ErrorCode::none) going.push_back({topic, index});
      response.topics.back().partitions.push_back({index, error});
    }
  }
  write_tombstones(
      std::move(going), false,
      [response = std::move(response), reply = std::move(reply)](ErrorCode error) mutable {
        report_to_the_rest(response.topics, error);
        reply(std::move(response));
      });
}

void HostedGroup::erase(Callback<ErrorCode> done) {
  if (group_.state() != GroupState::empty) return done(ErrorCode::non_empty_group);
  write_tombstones(offsets_.partitions(), true, std::move(done));
}

void HostedGroup::expire_offsets(Callback<ErrorCode> done) {
  std::vector<TopicPartition> going = offsets_.expired(
      group_, state_time_, host_.settings.offsets_retention, host_.runtime.clock().wall_time());
  // Reported before the write ends, since one that fails may still take effect.
  for (const TopicPartition& partition : going) {
    if (offsets_.find(partition) == nullptr) continue;
    host_.runtime.probe("group.offset-expires");
    host_.runtime.log(LogLevel::info, "group {}: the offset of {} expires", id_, partition);
    host_.runtime.observe(event::OffsetExpired{id_, partition});
  }
  const bool and_group = group_.vacant() && going.size() == offsets_.size();
  write_tombstones(std::move(going), and_group, std::move(done));
}

void HostedGroup::write_tombstones(std::vector<TopicPartition> partitions, bool and_group,
                                   Callback<ErrorCode> done) {
  std::vector<JournalRecord> records;
  for (const TopicPartition& partition : partitions) {
    records.emplace_back(OffsetRecord{id_, partition});
  }
  const bool unrecords = and_group && std::exchange(recorded_, false);
  if (unrecords) records.emplace_back(GroupRecord{id_});
  if (records.empty()) return done(ErrorCode::none);

  write(records, {},
        [this, unrecords, partitions = std::move(partitions),
         done = std::move(done)](journal::Outcome outcome) mutable {
          if (outcome.error == ErrorCode::none) {
            for (const TopicPartition& partition : partitions)
              offsets_.apply(partition, std::nullopt);
          } else if (unrecords) {
            recorded_ = true;
          }
          done(offset_write_error(outcome.error));
        });
}

void HostedGroup::write(const std::vector<JournalRecord>& records,
                        const wire::ProducerStamp& producer, Callback<journal::Outcome> done) {
  std::vector<journal::Entry> entries;
  entries.reserve(records.size());
  for (const JournalRecord& record : records) {
    entries.push_back({encode_key(record), encode_value(record)});
  }
  ++open_writes_;
  host_.writer.write(entries, producer,
                     [this, done = std::move(done)](journal::Outcome outcome) mutable {
                       --open_writes_;
                       if (host_.runtime.perturbed("broker.group-write-times-out")) {
                         outcome.error = ErrorCode::request_timed_out;
                       }
                       done(outcome);
                     });
}

bool HostedGroup::forgotten() const {
  return group_.vacant() && offsets_.size() == 0 && !recorded_ && open_writes_ == 0;
}

}  // namespace faultline::group
