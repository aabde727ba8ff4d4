#include <algorithm>

#include "core/wire/messages/consumer_protocol.hpp"
#include "tools/cli/offset_reset.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

using client::Admin;
using client::GroupDescription;
using GroupMember = wire::DescribeGroupsResponse::Member;
using Table = std::vector<std::vector<std::string>>;

constexpr ToolOption groups_options[] = {
    {"--list", nullptr, "List groups"},
    {"--describe", nullptr, "Show a group's offsets and lag"},
    {"--delete", nullptr, "Delete a group that has no members, with its offsets"},
    {"--reset-offsets", nullptr, "Move the offsets of a group that has no members"},
    {"--group", "ID", "The group; may be repeated"},
    {"--all-groups", nullptr, "Every group"},
    {"--offsets", nullptr, "For --describe: show offsets and lag, which is the default"},
    {"--members", nullptr, "For --describe: show the members"},
    {"--verbose", nullptr, "For --members: show their partitions too"},
    {"--state", nullptr, "For --describe and --list: show the state"},
    {"--topic", "NAME[:0,1]", "What to reset; may be repeated"},
    {"--all-topics", nullptr, "Reset every partition that the group has an offset for"},
    {"--to-earliest", nullptr, "Reset to the start of the log"},
    {"--to-latest", nullptr, "Reset to the end of the log"},
    {"--to-offset", "N", "Reset to this offset"},
    {"--shift-by", "N", "Move the offsets forward, or with a negative number back"},
    {"--to-datetime", "TIME", "Reset to the first record from YYYY-MM-DDTHH:MM:SS.sss on, in UTC"},
    {"--dry-run", nullptr, "Only show the new offsets, which is the default"},
    {"--execute", nullptr, "Commit the new offsets"},
};

constexpr AbsentOption absent_from_groups[] = {
    {"--delete-offsets", "Kafka's own kafka-consumer-groups.sh does this"},
    {"--by-duration", "use --to-datetime"},
    {"--to-current", "use --shift-by 0"},
    {"--from-file", "use --to-offset with --topic NAME:PARTITION"},
};

/// The first row is the heading. Scripts split on blanks, so an empty cell is a dash.
void print_table(const Table& table) {
  std::vector<std::size_t> widths(table.front().size(), 15);
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  widths.back() = 0;
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += fmt::format("{:<{}}{}", row[i].empty() ? "-" : row[i], widths[i],
                          i + 1 < row.size() ? ' ' : '\n');
    }
  }
  print(text);
}

std::string format_offset(Offset offset) {
  return offset.valid() ? std::to_string(offset.value) : "";
}

std::vector<TopicPartition> partitions_of(const GroupMember& member,
                                          const GroupDescription& described) {
  if (described.group.protocol_type != wire::consumer_protocol_type) return {};
  const auto assignment = wire::decode_assignment(member.member_assignment);
  return assignment ? wire::flatten(assignment->assigned_partitions)
                    : std::vector<TopicPartition>();
}

Table offsets_table(ToolSession& session, const GroupDescription& described) {
  struct Row {
    Offset committed;
    GroupMember owner;
  };
  const std::string& id = described.group.group_id;
  std::map<TopicPartition, Row> rows;
  for (const auto& [partition, offset] :
       session.call<Admin::CommittedOffsets>(&Admin::committed_offsets, id)) {
    rows[partition].committed = offset;
  }
  for (const GroupMember& member : described.group.members) {
    for (const TopicPartition& partition : partitions_of(member, described))
      rows[partition].owner = member;
  }
  // A partition that is offline or deleted must not hold up the others.
  std::vector<TopicPartition> led;
  for (const auto& [partition, leader] : session.leaders()) {
    if (leader.valid() && rows.contains(partition)) led.push_back(partition);
  }
  auto ends = session.offsets(led, wire::latest_timestamp);

  Table table{{"GROUP", "TOPIC", "PARTITION", "CURRENT-OFFSET", "LOG-END-OFFSET", "LAG",
               "CONSUMER-ID", "HOST", "CLIENT-ID"}};
  for (const auto& [partition, row] : rows) {
    const Offset end = ends[partition];
    const bool has_lag = end.valid() && row.committed.valid();
    table.push_back({id, partition.topic, std::to_string(partition.partition),
                     format_offset(row.committed), format_offset(end),
                     has_lag ? std::to_string(end - row.committed) : "", row.owner.member_id,
                     row.owner.client_host, row.owner.client_id});
  }
  return table;
}

Table members_table(const GroupDescription& described, bool verbose) {
  Table table{{"GROUP", "CONSUMER-ID", "HOST", "CLIENT-ID", "#PARTITIONS"}};
  if (verbose) table.front().emplace_back("ASSIGNMENT");
  for (const GroupMember& member : described.group.members) {
    const auto partitions = partitions_of(member, described);
    table.push_back({described.group.group_id, member.member_id, member.client_host,
                     member.client_id, std::to_string(partitions.size())});
    if (!verbose) continue;
    std::string& list = table.back().emplace_back();
    for (const auto& [topic, indexes] : wire::by_topic(partitions)) {
      list += (list.empty() ? "" : ";") + topic;
      for (const std::int32_t index : indexes)
        list += fmt::format("{}{}", index == indexes.front() ? ':' : ',', index);
    }
  }
  return table;
}

Table state_table(const GroupDescription& described) {
  const auto& group = described.group;
  return {{"GROUP", "COORDINATOR (ID)", "ASSIGNMENT-STRATEGY", "STATE", "#MEMBERS"},
          {group.group_id, fmt::format("{} ({})", described.address, described.coordinator),
           group.protocol_data, group.group_state, std::to_string(group.members.size())}};
}

void describe_group(ToolSession& session, const std::string& id, const ToolArguments& arguments) {
  const auto described = session.call<GroupDescription>(&Admin::describe_group, id);
  const std::string& state = described.group.group_state;
  if (state == "Dead") throw ToolError(fmt::format("Consumer group '{}' does not exist.", id));
  if (state == "Empty") {
    print_note(fmt::format("Consumer group '{}' has no active members.", id));
  } else if (state != "Stable") {
    print_warning(fmt::format("Consumer group '{}' is rebalancing.", id));
  }
  print("\n");
  if (arguments.has("--state")) return print_table(state_table(described));
  print_table(arguments.has("--members") ? members_table(described, arguments.has("--verbose"))
                                         : offsets_table(session, described));
}

void reset_group(ToolSession& session, const std::string& id, const OffsetReset& reset,
                 bool execute) {
  const std::string state =
      session.call<GroupDescription>(&Admin::describe_group, id).group.group_state;
  if (state != "Empty" && state != "Dead") {
    throw ToolError(fmt::format("Consumer group '{}' is {}; stop its consumers first.", id, state));
  }
  const auto offsets =
      reset.plan(session, session.call<Admin::CommittedOffsets>(&Admin::committed_offsets, id));
  if (offsets.empty()) throw ToolError(fmt::format("Consumer group '{}' has no offsets.", id));
  if (execute) session.call<Admin::Done>(&Admin::commit_offsets, id, offsets);
  Table table{{"GROUP", "TOPIC", "PARTITION", "NEW-OFFSET"}};
  for (const auto& [partition, offset] : offsets) {
    table.push_back(
        {id, partition.topic, std::to_string(partition.partition), format_offset(offset)});
  }
  print("\n");
  print_table(table);
}

void delete_group(ToolSession& session, const std::string& id) {
  try {
    session.call<Admin::Done>(&Admin::delete_group, id);
  } catch (const ToolError& error) {
    throw ToolError(fmt::format("Group '{}' could not be deleted: {}", id, error.what()));
  }
  print(fmt::format("Deletion of requested consumer groups ('{}') was successful.\n", id));
}

void list_groups(ToolSession& session, bool with_states) {
  Table table{{"GROUP", "STATE"}};
  for (const auto& [id, state] : session.call<Admin::GroupStates>(&Admin::list_groups)) {
    table.push_back({id, state});
    if (!with_states) print(id + "\n");
  }
  if (with_states) print_table(table);
}

std::string_view read_group_action(const ToolArguments& arguments) {
  const std::string_view action =
      arguments.one_of({"--list", "--describe", "--delete", "--reset-offsets"});
  if (action == "--list") {
    arguments.exclude(action, "--group");
  } else {
    arguments.one_of({"--group", "--all-groups"});
    arguments.only_with("--describe", {"--state"});
  }
  arguments.only_with("--describe", {"--offsets", "--members"});
  arguments.only_with("--members", {"--verbose"});
  arguments.only_with("--reset-offsets",
                      {"--topic", "--all-topics", "--to-earliest", "--to-latest", "--to-offset",
                       "--shift-by", "--to-datetime", "--dry-run", "--execute"});
  arguments.exclude("--members", "--state");
  arguments.exclude("--offsets", "--members");
  arguments.exclude("--offsets", "--state");
  arguments.exclude("--dry-run", "--execute");
  return action;
}

void run_groups(const ToolArguments& arguments) {
  const std::string_view action = read_group_action(arguments);
  std::optional<OffsetReset> reset;
  if (action == "--reset-offsets") reset.emplace(arguments);
  ToolSession session(consumer_settings(arguments));
  if (action == "--list") return list_groups(session, arguments.has("--state"));

  std::vector<std::string> ids = arguments.all("--group");
  if (ids.empty()) {
    for (const auto& [id, state] : session.call<Admin::GroupStates>(&Admin::list_groups))
      ids.push_back(id);
  }
  std::size_t failures = 0;
  for (const std::string& id : ids) {
    try {
      if (action == "--describe") describe_group(session, id, arguments);
      if (action == "--delete") delete_group(session, id);
      if (reset) reset_group(session, id, *reset, arguments.has("--execute"));
    } catch (const ToolError& error) {
      if (ids.size() == 1) throw;
      print_error(error.what());
      ++failures;
    }
  }
  if (failures > 0) throw ToolError(fmt::format("{} of {} groups failed", failures, ids.size()));
  if (reset && !arguments.has("--execute") && !arguments.has("--dry-run")) {
    print_warning("nothing was changed; add --execute to commit these offsets");
  }
}

}  // namespace

const Tool groups_tool{"groups",
                       "Show consumer groups and their lag, reset their offsets, delete them",
                       groups_options, run_groups, absent_from_groups};

}  // namespace faultline::cli
