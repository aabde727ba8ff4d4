#include "core/broker/handlers/handlers.hpp"
#include "core/runtime/events.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/offset_for_leader_epoch.hpp"
#include "core/wire/topic_name.hpp"

namespace faultline::broker {
namespace {

constexpr std::int16_t first_fetch_with_zstd = 10;
constexpr std::int16_t first_fetch_from_followers = 11;

/// Kafka goes by the topic's setting alone, since it sends batches without looking at them.
void withhold_zstd(wire::FetchResponse::Topic& fetched, const replication::ClusterImage& cluster) {
  const auto* topic = cluster.topic(fetched.topic);
  if (topic == nullptr) return;
  const auto codec = topic->config.find("compression.type");
  if (codec == topic->config.end() || codec->second != "zstd") return;
  for (auto& partition : fetched.partitions) {
    partition = {partition.partition_index, ErrorCode::unsupported_compression_type};
  }
}

void serve_fetch(Node& node, Caller& caller, wire::FetchRequest& request) {
  // Whatever it claims, a client does not get to move a high watermark.
  if (caller.audience() == Audience::clients) request.replica_id = BrokerId();
  for (const auto& wanted : request.topics) {
    // The session would keep a copy for each partition.
    if (wanted.topic.size() > wire::max_topic_name_size) {
      return caller.hang_up("a Fetch request has an overlong topic name");
    }
  }
  // As if Kafka's cache of sessions had evicted this one.
  if (request.session_epoch > wire::initial_fetch_session_epoch &&
      node.runtime.perturbed("broker.fetch-session-is-lost")) {
    return caller.reply<wire::FetchRequest>({.error_code = ErrorCode::fetch_session_id_not_found});
  }
  const bool committed_only = request.isolation_level == wire::IsolationLevel::read_committed;
  Callback<wire::FetchResponse> reply = [&node, &caller,
                                         committed_only](wire::FetchResponse response) {
    for (auto& topic : response.responses) {
      if (caller.version() < first_fetch_with_zstd) withhold_zstd(topic, node.cluster());
      if (!committed_only) continue;
      for (auto& partition : topic.partitions) {
        if (!partition.aborted_transactions) partition.aborted_transactions.emplace();
      }
    }
    caller.reply<wire::FetchRequest>(response);
  };
  caller.scope().keep(reply.handle());
  using Source = replication::FetchSession::Source;
  const bool may_roam = caller.version() >= first_fetch_from_followers &&
                        node.settings.sends_consumers_to_their_rack();
  caller.fetch_session().serve(request, may_roam ? Source::nearest : Source::leader,
                               std::move(reply));
}

Result<log::TimedOffset, ErrorCode> find_offset(Node& node, replication::Replica& leader,
                                                WallTime wanted, IsolationLevel isolation,
                                                std::int16_t version) {
  log::Log& log = leader.log();
  const Offset end = leader.readable_end(isolation);
  if (wanted == wire::earliest_timestamp) {
    return log::TimedOffset{.offset = log.start_offset(),
                            .epoch = log.epoch_at(log.start_offset())};
  }
  if (wanted == wire::latest_timestamp) {
    if (!leader.watermark_is_current()) {
      node.runtime.probe("broker.latest-offset-withheld");
      return ErrorCode::offset_not_available;
    }
    if (node.runtime.perturbed("broker.offset-is-not-available")) {
      return ErrorCode::offset_not_available;
    }
    if (isolation != IsolationLevel::read_committed) {
      node.runtime.observe(event::LatestOffsetServed{node.settings.broker_id, leader.name(),
                                                     leader.leader_epoch(), end});
    }
    return log::TimedOffset{.offset = end, .epoch = leader.leader_epoch()};
  }
  constexpr std::int16_t first_with_max_timestamp = 7;
  if (wanted < (version >= first_with_max_timestamp ? wire::max_timestamp : WallTime())) {
    return ErrorCode::unsupported_version;
  }
  auto found =
      wanted == wire::max_timestamp ? log.offset_of_max_timestamp() : log.offset_for_time(wanted);
  if (!found || (found->offset.valid() && found->offset < end)) return found;
  if (!leader.watermark_is_current()) return ErrorCode::offset_not_available;
  return log::TimedOffset{};
}

void serve_list_offsets(Node& node, Caller& caller, wire::ListOffsetsRequest& request) {
  std::map<std::pair<std::string_view, std::int32_t>, int> mentions;
  for (const auto& [topic, partitions] : request.topics) {
    for (const auto& wanted : partitions) ++mentions[{topic, wanted.partition_index}];
  }
  wire::ListOffsetsResponse response;
  for (const auto& [topic, partitions] : request.topics) {
    response.topics.push_back({.name = topic});
    for (const auto& [index, leader_epoch, timestamp] : partitions) {
      const int count = std::exchange(mentions[{topic, index}], 0);
      if (count == 0) continue;
      const auto leader = count == 1 ? node.replicas.leader_of({topic, index}, leader_epoch)
                                     : ErrorCode::invalid_request;
      const auto found =
          leader ? find_offset(node, **leader, timestamp, request.isolation_level, caller.version())
                 : leader.error();
      auto& answers = response.topics.back().partitions;
      if (found) {
        answers.push_back({index, ErrorCode::none, found->timestamp, found->offset, found->epoch});
      } else if (found.error() == ErrorCode::offset_not_available && caller.version() < 5) {
        answers.push_back({index, ErrorCode::leader_not_available});
      } else {
        answers.push_back({index, found.error()});
      }
    }
    node.runtime.charge(Work::partition, partitions.size());
  }
  caller.reply<wire::ListOffsetsRequest>(response);
}

void serve_offset_for_leader_epoch(Node& node, Caller& caller,
                                   wire::OffsetForLeaderEpochRequest& request) {
  wire::OffsetForLeaderEpochResponse response;
  for (const auto& [topic, partitions] : request.topics) {
    response.topics.push_back({.topic = topic});
    for (const auto& [index, current_epoch, asked_epoch] : partitions) {
      auto& answers = response.topics.back().partitions;
      if (const auto leader = node.replicas.leader_of({topic, index}, current_epoch)) {
        const auto [epoch, end] = (*leader)->log().end_of_epoch(asked_epoch);
        answers.push_back({ErrorCode::none, index, epoch, end});
      } else {
        answers.push_back({leader.error(), index});
      }
    }
    node.runtime.charge(Work::partition, partitions.size());
  }
  caller.reply<wire::OffsetForLeaderEpochRequest>(response);
}

}  // namespace

void add_fetch_handlers(ApiTable& apis) {
  apis.add(serve_fetch);
  apis.add(serve_list_offsets);
  apis.add(serve_offset_for_leader_epoch);
}

}  // namespace faultline::broker
