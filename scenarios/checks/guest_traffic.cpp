#include "scenarios/checks/guest_traffic.hpp"

#include "core/settings/text.hpp"
#include "core/wire/messages/delete_groups.hpp"
#include "core/wire/messages/delete_records.hpp"
#include "core/wire/messages/elect_leaders.hpp"
#include "core/wire/messages/join_group.hpp"
#include "core/wire/messages/list_offsets.hpp"
#include "core/wire/messages/offset_commit.hpp"
#include "core/wire/messages/offset_delete.hpp"
#include "core/wire/messages/offset_fetch.hpp"
#include "core/wire/messages/produce.hpp"
#include "core/wire/messages/txn_offset_commit.hpp"

namespace faultline::scenario {
namespace {

/// None unless `frame` holds a request of this type, in a version that brokers take.
template <class Request>
std::optional<Request> decode_as(const wire::RequestHeader& header, wire::Decoder& frame) {
  if (header.api_key != Request::api.key || !Request::api.supports(header.api_version)) return {};
  return wire::decode_request<Request>(frame, header.api_version);
}

/// A sequel that calls `take` with the decoded response.
template <class Request>
Guests::Sequel on_reply(std::int16_t version, auto take) {
  return [version, take = std::move(take)](Payload reply) {
    wire::Decoder frame(std::move(reply), {});
    wire::decode_response_header(frame, Request::api, version);
    if (const auto response = wire::decode_body<typename Request::Response>(frame)) take(*response);
  };
}

}  // namespace

bool GuestTraffic::screen(const Event& event) {
  topics_.observe(event);
  if (topics_.is_about_reborn(event)) return false;
  event.match([&](const event::Appended& appended) { writes_.appended(appended); });
  return true;
}

Guests::Sequel GuestTraffic::sent(GuestLine line, const wire::RequestHeader& header,
                                  wire::Decoder frame, WallTime now) {
  using namespace wire;
  const Call call{line, header.client_id.value_or(""), header.api_version, now};
  if (auto request = decode_as<ProduceRequest>(header, frame)) return on_produce(call, *request);
  if (auto request = decode_as<FetchRequest>(header, frame)) return on_fetch(call, *request);
  if (decode_as<ListOffsetsRequest>(header, frame)) return on_list_offsets(call);
  if (decode_as<OffsetFetchRequest>(header, frame)) return on_offset_fetch(call);
  if (auto commit = decode_as<OffsetCommitRequest>(header, frame)) return on_commit(call, *commit);
  if (auto commit = decode_as<TxnOffsetCommitRequest>(header, frame)) {
    return on_commit(call, *commit);
  }
  if (auto request = decode_as<DeleteRecordsRequest>(header, frame)) on_delete_records(*request);
  if (auto request = decode_as<ElectLeadersRequest>(header, frame)) on_elect_leaders(*request);
  if (auto join = decode_as<JoinGroupRequest>(header, frame)) {
    note_use_of_group(call, join->group_id);
  }
  if (auto deletion = decode_as<OffsetDeleteRequest>(header, frame)) {
    note_use_of_group(call, deletion->group_id);
  }
  if (auto deletion = decode_as<DeleteGroupsRequest>(header, frame)) {
    for (const std::string& group : deletion->groups_names) note_use_of_group(call, group);
  }
  return {};
}

Guests::Sequel GuestTraffic::on_produce(const Call& call, const wire::ProduceRequest& request) {
  if (request.acks < -1 || request.acks > 1) return {};
  const GuestWrites::Sender sender{call.client, call.line, static_cast<Acks>(request.acks),
                                   call.at};
  // The reply has an answer for each partition, in the request's order.
  std::vector<std::optional<GuestWrites::Attempt>> attempts;
  for (const auto& [topic, partitions] : request.topic_data) {
    for (const auto& [index, records] : partitions) {
      const auto batch = wire::BatchSplitter(records).next();
      attempts.push_back(batch ? writes_.sent(sender, {topic, index}, *batch) : std::nullopt);
      if (attempts.back() && sender.acks == Acks::none) writes_.acknowledged(*attempts.back(), {});
    }
  }
  return on_reply<wire::ProduceRequest>(
      call.version, [this, attempts = std::move(attempts)](const wire::ProduceResponse& response) {
        auto attempt = attempts.begin();
        for (const auto& topic : response.responses) {
          for (const auto& answer : topic.partition_responses) {
            if (attempt == attempts.end()) return;
            const auto& own = *attempt++;
            if (own && answer.error_code == wire::ErrorCode::none) {
              writes_.acknowledged(*own, answer.base_offset);
            } else if (own && !wire::retriable(answer.error_code)) {
              writes_.refused(*own);
            }
          }
        }
      });
}

Guests::Sequel GuestTraffic::on_fetch(const Call& call, const wire::FetchRequest& request) {
  std::map<PartitionIndex, Offset> asked;
  for (const auto& [topic, partitions] : request.topics) {
    for (const auto& wanted : partitions) {
      const auto index = find(topic, wanted.partition);
      if (!index) continue;
      reads_.asked_for(call.client, *index, wanted.fetch_offset);
      asked[*index] = wanted.fetch_offset;
    }
  }
  return on_reply<wire::FetchRequest>(call.version, [this, call, asked](const auto& response) {
    for (const auto& [topic, partitions] : response.responses) {
      for (const auto& answer : partitions) {
        const auto index = find(topic, answer.partition_index);
        if (!index) continue;
        // A session's request leaves out a partition that had nothing new last time.
        const auto from = asked.find(*index);
        reads_.fetched(call.client, *index, from == asked.end() ? Offset(0) : from->second, answer);
      }
    }
  });
}

Guests::Sequel GuestTraffic::on_list_offsets(const Call& call) {
  return on_reply<wire::ListOffsetsRequest>(call.version, [this, call](const auto& response) {
    for (const auto& [topic, partitions] : response.topics) {
      for (const auto& answer : partitions) {
        const auto index = find(topic, answer.partition_index);
        if (index) reads_.looked_up(call.client, *index, answer.offset);
      }
    }
  });
}

Guests::Sequel GuestTraffic::on_offset_fetch(const Call& call) {
  return on_reply<wire::OffsetFetchRequest>(call.version, [this, call](const auto& response) {
    for (const auto& [topic, partitions] : response.topics) {
      for (const auto& answer : partitions) {
        const auto index = find(topic, answer.partition_index);
        if (index) reads_.resumed(call.client, *index, answer.committed_offset);
      }
    }
  });
}

template <class Request>
Guests::Sequel GuestTraffic::on_commit(const Call& call, const Request& request) {
  note_use_of_group(call, request.group_id);
  std::map<TopicPartition, Finding> faulty;
  for (const auto& [topic, partitions] : request.topics) {
    for (const auto& commit : partitions) {
      const auto index = find(topic, commit.partition_index);
      if (!index) continue;
      auto finding =
          reads_.judge({.client = call.client,
                        .group = request.group_id,
                        .partition = *index,
                        .offset = commit.committed_offset,
                        .by_member = request.generation_id.valid(),
                        .by_producer = std::same_as<Request, wire::TxnOffsetCommitRequest>});
      if (finding) faulty[{topic, commit.partition_index}] = std::move(*finding);
    }
  }
  if (faulty.empty()) return {};
  return on_reply<Request>(call.version, [this, faulty = std::move(faulty)](const auto& response) {
    for (const auto& [topic, partitions] : response.topics) {
      for (const auto& [index, error] : partitions) {
        const auto found = faulty.find({topic, index});
        if (found != faulty.end() && error == wire::ErrorCode::none)
          findings_.report(found->second);
      }
    }
  });
}

void GuestTraffic::on_delete_records(const wire::DeleteRecordsRequest& request) {
  Operation deletion{.kind = OperationKind::delete_records};
  for (const auto& [topic, partitions] : request.topics) {
    for (const auto& [index, offset] : partitions) {
      if (find(topic, index)) deletion.partitions.push_back({topic, index});
    }
  }
  topics_.note(deletion);
}

void GuestTraffic::on_elect_leaders(const wire::ElectLeadersRequest& request) {
  if (request.election_type != wire::ElectionType::unclean) return;
  const Catalog& catalog = evidence_.catalog;
  Operation election{.kind = OperationKind::elect_leaders, .unclean = true};
  if (request.topics) {
    for (const auto& [topic, partitions] : *request.topics) {
      for (const std::int32_t index : partitions) {
        if (catalog.find({topic, index})) election.partitions.push_back({topic, index});
      }
    }
  } else {
    for (PartitionIndex index = 0; index < catalog.partition_count(); ++index) {
      election.partitions.push_back(catalog.name(index));
    }
  }
  topics_.note(election);
}

/// The checks on the workload's groups take it that they know every member and every commit.
void GuestTraffic::note_use_of_group(const Call& call, const std::string& group) {
  if (evidence_.scenario.find_group(group) == nullptr) return;
  evidence_.contract.void_promises(
      {fmt::format("client {} acts in the scenario's own group \"{}\"", quote(call.client), group),
       "another group.id in that client"});
}

std::optional<PartitionIndex> GuestTraffic::find(const std::string& topic,
                                                 std::int32_t partition) const {
  const auto index = evidence_.catalog.find_topic(topic);
  if (!index || is_internal_topic(topic)) return std::nullopt;
  return evidence_.catalog.find(*index, partition);
}

}  // namespace faultline::scenario
