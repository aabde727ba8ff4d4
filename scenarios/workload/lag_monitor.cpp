#include "scenarios/workload/lag_monitor.hpp"

#include <algorithm>

#include "core/wire/messages/list_offsets.hpp"

namespace faultline::scenario {
namespace {

/// By leader.
std::map<BrokerId, wire::ListOffsetsRequest> latest_offset_requests(
    const client::Metadata& metadata) {
  std::map<BrokerId, wire::ListOffsetsRequest> requests;
  for (const auto& [name, view] : metadata.topics()) {
    for (std::int32_t index = 0; view.has(index); ++index) {
      const client::Leader leader = view.leaders[index];
      if (!leader.id.valid()) continue;
      auto& topics = requests[leader.id].topics;
      if (topics.empty() || topics.back().name != name) topics.push_back({name});
      topics.back().partitions.push_back({index, leader.epoch, wire::latest_timestamp});
    }
  }
  return requests;
}

bool has_refusal(const wire::ListOffsetsResponse::Topic& topic) {
  return std::ranges::any_of(topic.partitions, [](const auto& answer) {
    return answer.error_code != wire::ErrorCode::none;
  });
}

}  // namespace

LagMonitor::LagMonitor(Runtime& runtime, const ClientSettings& settings,
                       const std::vector<std::string>& topics, Duration interval)
    : interval_(interval),
      request_timeout_(settings.request_timeout),
      cluster_(runtime, settings, {}),
      timer_(runtime.clock(), [this] { ask(); }) {
  for (const std::string& topic : topics) cluster_.track(topic);
  timer_.start(interval_);
}

void LagMonitor::ask() {
  timer_.start(interval_);
  for (const auto& [leader, request] : latest_offset_requests(cluster_.metadata())) {
    Handle& open = requests_[leader];
    if (open.pending()) {
      cluster_.refresh();  // a silent leader may have been replaced
      continue;
    }
    open = cluster_.connection(leader).send(
        request, request_timeout_, [this](const Result<wire::ListOffsetsResponse>& response) {
          if (!response || std::ranges::any_of(response->topics, has_refusal)) cluster_.refresh();
        });
  }
}

}  // namespace faultline::scenario
