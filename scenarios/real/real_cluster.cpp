#include "scenarios/real/real_cluster.hpp"

#include <algorithm>

#include "core/host/host_runtime.hpp"
#include "core/runtime/files.hpp"
#include "scenarios/cluster/errands.hpp"
#include "scenarios/cluster/segments.hpp"
#include "scenarios/real/client.hpp"
#include "scenarios/real/server.hpp"
#include "sim/failure.hpp"

namespace faultline::scenario {
namespace {

/// For a signal to reach a server, and its last bulletins to come back.
constexpr Duration time_to_freeze = 100ms;

}  // namespace

RealCluster::RealCluster(const Stage& stage)
    : stage_(stage), history_(stage.judge.history(), mutex_), site_(stage.scenario.cluster) {
  for (const NodeSpec& spec : lay_out(stage.scenario)) {
    const NodeIndex index = nodes_.size();
    if (spec.is_client()) {
      nodes_.push_back(
          std::make_unique<RealClient>(stage, index, spec, history_, site_.bootstrap_servers()));
    } else {
      nodes_.push_back(std::make_unique<RealServer>(stage, index, spec, site_));
    }
  }
  host::LoopOptions options{.name = std::string(harness_name), .log_level = std::nullopt};
  if (stage.options.logs(harness_name)) options.log_level = stage.options.log_level;
  options.on_sleep = [this](bool asleep) { asleep ? lock_.unlock() : lock_.lock(); };
  loop_ = std::make_unique<host::HostRuntime>(std::move(options));
  for (const auto& node : nodes_) node->attach(*loop_);
}

RealCluster::~RealCluster() {
  visits_.clear();
  lock_.unlock();
  while (!nodes_.empty()) nodes_.pop_back();
}

Duration RealCluster::now() const { return loop_->clock().now().time_since_epoch(); }

void RealCluster::run_for(Duration duration) {
  loop_->run_until([this] { return after_handler(); }, duration);
  if (const auto& end = loop_->outcome()) throw std::runtime_error(end->reason);
  limit_records(history_.records());
}

bool RealCluster::after_handler() {
  for (const auto& node : nodes_) {
    if (!node->crash()) continue;
    throw sim::RunFailure(sim::RunFailure::Kind::assertion, node->spec().name, *node->crash());
  }
  for (Visit& visit : visits_) visit.end_if_over();
  const auto& creation = visits_.front().outcome();
  if (!topics_created_at_ && creation && creation->status == ExitStatus::clean) {
    topics_created_at_ = now();
    for (const auto& node : nodes_) {
      if (node->spec().is_client()) node->start();
    }
  }
  return stage_.lookout.has_sightings();
}

void RealCluster::start() {
  for (const auto& node : nodes_) {
    if (!node->spec().is_client()) node->start();
  }
  admit([this](Runtime& runtime, std::vector<Endpoint> servers) {
    return create_topics(runtime, stage_.scenario, std::move(servers));
  });
}

std::optional<std::string> RealCluster::awaited() const {
  const auto late = std::ranges::find_if(nodes_, &RealNode::awaited);
  if (late != nodes_.end() && !(*late)->spec().is_client()) return (*late)->spec().name;
  if (!topics_created_at_) {
    const auto& creation = visits_.front().outcome();
    return creation ? "the topics: " + creation->reason : "the topics";
  }
  if (late != nodes_.end()) return (*late)->spec().name;
  if (now() < *topics_created_at_ + time_for_followers(stage_.scenario)) return "the followers";
  return std::nullopt;
}

void RealCluster::go() {
  for (const auto& node : nodes_) node->go();
}

void RealCluster::admit(Visitor visitor) {
  visits_.emplace_back(
      *loop_, [&](Runtime& runtime) { return visitor(runtime, site_.bootstrap_servers()); });
}

std::function<void()> RealCluster::apply(const Fault& fault, const NodeSet& nodes,
                                         const NodeSet& /*peers*/, const Missed& /*missed*/) {
  std::vector<std::function<void()>> cures;
  for (const NodeIndex node : nodes) cures.push_back(nodes_[node]->suffer(fault.kind));
  return [cures] {
    for (const auto& cure : cures) cure();
  };
}

bool RealCluster::at_rest() const { return std::ranges::all_of(nodes_, &RealNode::at_rest); }

void RealCluster::freeze() {
  for (const auto& node : nodes_) node->suffer(FaultKind::pause);
  loop_->run_until([] { return false; }, time_to_freeze);
}

Payload RealCluster::read_log(BrokerId broker, const TopicPartition& partition) const {
  const std::string directory =
      fmt::format("{}/{}/", site_.directory_of(nodes_[index_of(broker)]->spec().name), partition);
  Disk& disk = loop_->disk();
  auto files = disk.list(directory);
  if (!files) return {};
  std::ranges::sort(*files);
  Payload log;
  Offset covered(0);
  for (const std::string& file : *files) {
    if (!file.ends_with(".log")) continue;
    auto segment = read_file(disk, directory + file);
    if (!segment) throw std::system_error(segment.error(), "cannot read " + directory + file);
    if (extends_log(*segment, covered)) log.append(std::move(*segment));
  }
  return log;
}

}  // namespace faultline::scenario
