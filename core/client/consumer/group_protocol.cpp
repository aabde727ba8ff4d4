#include "core/client/consumer/group_protocol.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/settings/text.hpp"

namespace faultline::client {

namespace {

struct Assignor {
  AssignmentStrategy strategy;
  std::string_view protocol;
  GroupAssignment (*assign)(std::vector<Subscriber>, const PartitionCounts&);
};

constexpr std::string_view sticky_protocol = "cooperative-sticky";
/// An assignment's user data, which other clients ignore, is a list of these with spaces between.
constexpr std::string_view rejoin_request = "faultline.rejoin";
/// Followed by COUNT:TOPIC.
constexpr std::string_view count_note = "faultline.partitions=";
constexpr std::array<Assignor, 3> assignors{{
    {AssignmentStrategy::range, "range", assign_range},
    {AssignmentStrategy::round_robin, "roundrobin", assign_round_robin},
    {AssignmentStrategy::cooperative_sticky, sticky_protocol, assign_cooperative_sticky},
}};

/// Before subscriptions had a generation, the sticky assignor's user data carried it: alone from
/// Java, and after the previous assignment from librdkafka.
Generation generation_in(const std::optional<Bytes>& user_data) {
  constexpr std::size_t size = sizeof(std::int32_t);
  if (!user_data || user_data->size() < size) return {};
  return Generation(load_big_endian<std::int32_t>(user_data->view().last(size).data()));
}

std::vector<std::string_view> notes_in(const wire::ConsumerAssignment& assignment) {
  return split(assignment.user_data ? assignment.user_data->text() : "", ' ');
}

}  // namespace

bool is_cooperative(const std::vector<AssignmentStrategy>& strategies) {
  return std::all_of(strategies.begin(), strategies.end(), [](AssignmentStrategy strategy) {
    return strategy == AssignmentStrategy::cooperative_sticky;
  });
}

std::vector<wire::JoinGroupRequest::Protocol> offer_protocols(
    const std::vector<AssignmentStrategy>& strategies, const Subscriber& self) {
  std::vector<wire::JoinGroupRequest::Protocol> protocols;
  for (const AssignmentStrategy strategy : strategies) {
    wire::ConsumerSubscription subscription{.topics = {self.topics.begin(), self.topics.end()},
                                            .owned_partitions = wire::by_topic(self.owned),
                                            .generation_id = self.generation};
    if (strategy == AssignmentStrategy::cooperative_sticky) {
      ByteWriter user_data;
      user_data.put(self.generation.value);
      subscription.user_data = user_data.finish();
    }
    for (const Assignor& assignor : assignors) {
      if (assignor.strategy != strategy) continue;
      protocols.push_back(
          {std::string(assignor.protocol), wire::encode_subscription(subscription)});
    }
  }
  return protocols;
}

std::vector<Subscriber> read_subscribers(const wire::JoinGroupResponse& joined) {
  std::vector<Subscriber> members;
  for (const auto& [member_id, instance_id, metadata] : joined.members) {
    const auto subscription =
        wire::decode_subscription(metadata).value_or(wire::ConsumerSubscription{});
    const bool in_user_data =
        !subscription.generation_id.valid() && joined.protocol_name == sticky_protocol;
    members.push_back({.member_id = member_id,
                       .instance_id = instance_id,
                       .topics = {subscription.topics.begin(), subscription.topics.end()},
                       .owned = wire::flatten(subscription.owned_partitions),
                       .generation = in_user_data ? generation_in(subscription.user_data)
                                                  : subscription.generation_id});
  }
  return members;
}

std::optional<std::vector<wire::SyncGroupRequest::Assignment>> make_assignments(
    const wire::JoinGroupResponse& joined, std::vector<Subscriber> members,
    const PartitionCounts& topics) {
  const std::string protocol = joined.protocol_name.value_or("");
  const auto chosen = std::find_if(assignors.begin(), assignors.end(), [&](const Assignor& known) {
    return known.protocol == protocol;
  });
  if (chosen == assignors.end()) return std::nullopt;
  std::vector<wire::SyncGroupRequest::Assignment> assignments;
  const GroupAssignment granted = chosen->assign(members, topics);
  std::set<std::string> releasing;
  for (Subscriber& member : members) {
    std::ranges::sort(member.owned);
    if (!std::ranges::includes(granted.at(member.member_id), member.owned))
      releasing.insert(member.member_id);
  }
  for (const auto& [member_id, partitions] : granted) {
    wire::ConsumerAssignment assignment{wire::by_topic(partitions)};
    std::string notes(protocol == sticky_protocol && releasing.contains(member_id) ? rejoin_request
                                                                                   : "");
    if (member_id == joined.leader) {
      for (const auto& [topic, count] : topics)
        notes += fmt::format(" {}{}:{}", count_note, count, topic);
    }
    if (!notes.empty()) assignment.user_data = Bytes::copy_of(notes);
    assignments.push_back({member_id, wire::encode_assignment(assignment)});
  }
  return assignments;
}

bool asks_to_rejoin(const wire::ConsumerAssignment& assignment) {
  return std::ranges::count(notes_in(assignment), rejoin_request) > 0;
}

PartitionCounts counts_behind(const wire::ConsumerAssignment& assignment) {
  PartitionCounts counts;
  for (const std::string_view note : notes_in(assignment)) {
    if (!note.starts_with(count_note)) continue;
    const char* const end = note.data() + note.size();
    std::int32_t count = 0;
    const char* const colon = std::from_chars(note.data() + count_note.size(), end, count).ptr;
    if (colon != end) counts[std::string(colon + 1, end)] = count;
  }
  return counts;
}

}  // namespace faultline::client
