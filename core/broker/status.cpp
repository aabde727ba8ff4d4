#include "core/broker/status.hpp"

#include "core/broker/node.hpp"

namespace faultline::broker {

Status survey(Node& node, log::LogStore& store) {
  Status status{.is_controller = node.membership.controller() != nullptr,
                .live_brokers = node.cluster().brokers().size()};
  for (const auto& [name, topic] : node.cluster().topics()) {
    for (const wire::PartitionState& state : topic.partitions) {
      if (!state.leader.valid()) ++status.offline_partitions;
      const log::Log* log = store.find({name, state.index});
      if (log == nullptr) continue;
      status.replicas.push_back({.partition = log->partition(),
                                 .leads = state.leader == node.settings.broker_id,
                                 .replicas = state.replicas.size(),
                                 .in_sync = state.isr.size(),
                                 .min_in_sync = static_cast<std::size_t>(topic.min_isr),
                                 .start = log->start_offset(),
                                 .end = log->end_offset(),
                                 .high_watermark = log->remembered_high_watermark(),
                                 .bytes = log->size_in_bytes()});
    }
  }
  return status;
}

}  // namespace faultline::broker
