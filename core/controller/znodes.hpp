#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/controller/view.hpp"

/// Where things are in ZooKeeper and how they are written: Kafka's layout, with a few more fields.
/// A parser gives none for text that it cannot use.
namespace faultline::controller::znode {

inline constexpr auto cluster_id = "/cluster/id";
inline constexpr auto controller = "/controller";
inline constexpr auto controller_epoch = "/controller_epoch";
inline constexpr auto brokers = "/brokers/ids";
inline constexpr auto handled_brokers = "/brokers/handled";
inline constexpr auto topics = "/brokers/topics";
inline constexpr auto doomed_topics = "/admin/delete_topics";
inline constexpr auto broker_configs = "/config/brokers";
inline constexpr auto producer_id_block = "/latest_producer_id_block";

std::string broker(BrokerId id);
std::string handled_broker(BrokerId id);
/// No id stands for the defaults of all brokers.
std::string broker_config(BrokerId id);
std::string topic(std::string_view name);
std::string topic_config(std::string_view name);
std::string doomed_topic(std::string_view name);
std::string partitions(std::string_view topic);
std::string partition(std::string_view topic, std::int32_t index);
std::string partition_state(std::string_view topic, std::int32_t index);

struct Node {
  std::string path;
  std::string data;
};

/// What an empty cluster has, parents first.
std::vector<Node> initial_tree(const Uuid& cluster);

std::optional<std::int64_t> parse_number(std::string_view text);
std::optional<std::string> parse_cluster_id(std::string_view text);

std::string format_controller(BrokerId id, WallTime now);

std::string format_registration(const Registration& registration, WallTime now);
/// Leaves the broker's id and epoch, which are the znode's name and czxid, to the caller.
std::optional<Registration> parse_registration(std::string_view text);

/// With room to spare for the rest of a multi, under ZooKeeper's limit of 1 MiB.
inline constexpr std::size_t max_assignment_size = 850'000;
/// At least the bytes that it takes in the topic's znode.
std::size_t assignment_size(const wire::PartitionState& state);
std::size_t assignment_size(const Topic& topic);

std::string format_topic(const Topic& topic);
/// Gives the id, and the partitions with their replicas and reassignments.
std::optional<Topic> parse_topic(std::string_view text);

std::string format_config(const Properties& config);
std::optional<Properties> parse_config(std::string_view text);

std::string format_state(const wire::PartitionState& state, ControllerEpoch written_in);
/// Gives `assigned` with its leader and ISR filled in. The partition epoch is the znode's version.
std::optional<wire::PartitionState> parse_state(std::string_view text,
                                                wire::PartitionState assigned);

std::string format_producer_id_block(BrokerId owner, ProducerId first, ProducerId last);
/// The first id that no block has covered.
std::optional<ProducerId> parse_next_producer_id(std::string_view text);

}  // namespace faultline::controller::znode
