#include "core/controller/writes.hpp"

#include <span>

#include "core/controller/topic_design.hpp"
#include "core/controller/znodes.hpp"

namespace faultline::controller {
namespace {

using zookeeper::Op;

void write_partition(std::vector<Op>& ops, const Plan::PartitionChange& change, Term term) {
  const PartitionState& state = change.decision.state;
  std::string path = znode::partition_state(change.topic, state.index);
  std::string data = znode::format_state(state, term.epoch);
  if (state.partition_epoch == PartitionEpoch(0)) {
    ops.push_back(Op::create(znode::partition(change.topic, state.index), ""));
    ops.push_back(Op::create(std::move(path), std::move(data)));
  } else {
    ops.push_back(Op::set_data(std::move(path), std::move(data), state.partition_epoch.value - 1));
  }
}

void write_shrinkage(std::vector<Op>& ops, const Plan::TopicShrinkage& shrinkage,
                     const Topic& topic) {
  const std::string& name = shrinkage.topic;
  for (const auto& [state, changed_at] :
       std::span(topic.partitions).subspan(shrinkage.partitions_left)) {
    if (!state.partition_epoch.valid()) continue;
    ops.push_back(Op::remove(znode::partition_state(name, state.index)));
    ops.push_back(Op::remove(znode::partition(name, state.index)));
  }
  if (shrinkage.partitions_left > 0) return;
  ops.push_back(Op::remove(znode::partitions(name)));
  ops.push_back(Op::remove(znode::topic(name)));
  ops.push_back(Op::remove(znode::topic_config(name)));
  ops.push_back(Op::remove(znode::doomed_topic(name)));
}

/// In the same multi as the states that go with it, so no controller reads one without the other.
Op write_assignment(const std::string& name, const Plan& plan, Topic topic) {
  for (const auto& [changed, decision] : plan.partitions) {
    if (changed == name) topic.partitions.at(decision.state.index).state = decision.state;
  }
  if (plan.new_partitions.contains(name)) grow(topic, plan.new_partitions.at(name));
  return Op::set_data(znode::topic(name), znode::format_topic(topic));
}

void write_broker_configs(std::vector<Op>& ops, const Plan& plan, const View& view) {
  if (plan.broker_configs.empty()) return;
  if (!view.has_broker_configs) ops.push_back(Op::create(znode::broker_configs, ""));
  for (const auto& [broker, config] : plan.broker_configs) {
    const std::string path = znode::broker_config(broker);
    const std::string data = znode::format_config(config);
    ops.push_back(view.broker_configs.contains(broker) ? Op::set_data(path, data)
                                                       : Op::create(path, data));
  }
}

}  // namespace

std::vector<Op> writes_for(const Plan& plan, const View& view, Term term) {
  std::vector<Op> ops{Op::check(znode::controller_epoch, term.znode_version)};
  for (const auto& [name, topic] : plan.new_topics) {
    ops.push_back(Op::create(znode::topic_config(name), znode::format_config(topic.config)));
    ops.push_back(Op::create(znode::topic(name), znode::format_topic(topic)));
    ops.push_back(Op::create(znode::partitions(name), ""));
  }
  for (const std::string& name : plan.doomed_topics) {
    ops.push_back(Op::create(znode::doomed_topic(name), ""));
  }
  for (const auto& shrinkage : plan.shrinking_topics) {
    write_shrinkage(ops, shrinkage, view.topics.at(shrinkage.topic));
  }
  for (const auto& change : plan.partitions) write_partition(ops, change, term);
  for (const std::string& name : plan.reassigned_topics) {
    ops.push_back(write_assignment(name, plan, view.topics.at(name)));
  }
  write_broker_configs(ops, plan, view);
  for (const auto& [name, changed] : plan.configs) {
    ops.push_back(Op::set_data(znode::topic_config(name), znode::format_config(changed.config)));
  }
  for (const auto& [broker, epoch] : plan.handled) {
    const std::string path = znode::handled_broker(broker);
    const std::string data = std::to_string(epoch.value);
    ops.push_back(view.handled.contains(broker) ? Op::set_data(path, data)
                                                : Op::create(path, data));
  }
  return ops;
}

}  // namespace faultline::controller
