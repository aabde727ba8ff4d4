#include "core/broker/auto_creator.hpp"

#include "core/wire/messages/create_topics.hpp"

namespace faultline::broker {

void AutoCreator::request(const std::string& topic) {
  // They share a connection with ISR proposals. Whoever is left out asks again.
  constexpr std::size_t most_in_flight = 100;
  if (in_flight_.contains(topic) || in_flight_.size() >= most_in_flight) return;
  wire::CreateTopicsRequest::Topic wanted{.name = topic};
  if (topic == offsets_topic) {
    const GroupSettings& groups = settings_.groups;
    wanted.num_partitions = groups.offsets_topic_num_partitions;
    wanted.replication_factor = groups.offsets_topic_replication_factor;
    wanted.configs = {{"cleanup.policy", "compact"},
                      {"segment.bytes", std::to_string(groups.offsets_topic_segment_bytes)}};
  } else if (topic == transactions_topic) {
    const TransactionSettings& transactions = settings_.transactions;
    wanted.num_partitions = transactions.state_log_num_partitions;
    wanted.replication_factor = transactions.state_log_replication_factor;
    wanted.configs = {{"cleanup.policy", "compact"},
                      {"min.insync.replicas", std::to_string(transactions.state_log_min_isr)},
                      {"segment.bytes", std::to_string(transactions.state_log_segment_bytes)},
                      {"unclean.leader.election.enable", "false"}};
  }
  in_flight_[topic] = controller_.send(
      wire::CreateTopicsRequest{.topics = {std::move(wanted)}},
      [this, topic](const auto& response) {
        in_flight_.erase(topic);
        if (!response) return;
        for (const auto& outcome : response->topics) {
          if (outcome.error_code == wire::ErrorCode::topic_already_exists) continue;
          if (!outcome.error_message) continue;
          runtime_.log(LogLevel::warning, "cannot create {}: {}", topic, *outcome.error_message);
        }
      });
}

}  // namespace faultline::broker
