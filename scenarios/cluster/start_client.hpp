#pragma once

#include "scenarios/cluster/layout.hpp"
#include "scenarios/workload/application.hpp"

namespace faultline::scenario {

/// One life of a producer, a group's member or a pipeline's worker.
inline std::unique_ptr<Application> start_client(Runtime& runtime, const Scenario& scenario,
                                                 const NodeSpec& node, Launch launch,
                                                 History& history) {
  const ProducerSpec* writer =
      node.kind == TargetKind::consumer ? nullptr : scenario.find_writer(node.owner);
  launch.writes_to_late_topic = writer != nullptr && scenario.find_topic(writer->topic)->late;
  if (node.kind == TargetKind::producer) {
    return start_producer(runtime, *writer, scenario.duration, std::move(launch), history);
  }
  return start_consumer(runtime, *scenario.find_group(node.owner), std::move(launch), history);
}

}  // namespace faultline::scenario
