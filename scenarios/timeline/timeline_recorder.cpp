#include "scenarios/timeline/timeline_recorder.hpp"

#include <optional>
#include <utility>

#include "scenarios/checks/spectator.hpp"
#include "scenarios/checks/wording.hpp"
#include "scenarios/timeline/lane_log.hpp"
#include "scenarios/timeline/losses.hpp"
#include "scenarios/timeline/partition_log.hpp"
#include "scenarios/timeline/room.hpp"
#include "scenarios/timeline/traffic_log.hpp"

namespace faultline::scenario {
namespace {

std::vector<std::string> group_names(const Scenario& scenario) {
  std::vector<std::string> names;
  for (const GroupSpec& group : scenario.groups) names.push_back(group.name);
  return names;
}

void add_events(const Chronicle& chronicle, Timeline& timeline) {
  for (std::size_t most = room::events;; most /= 2) {
    timeline.events = chronicle.digest(most);
    std::size_t bytes = 0;
    for (const StoryLine& line : timeline.events) bytes += 16 + line.text.size();
    if (bytes <= room::event_bytes) break;
  }
  if (timeline.events.size() == chronicle.size()) return;
  timeline.left_out.push_back(
      fmt::format("Of {} events, {} are listed: faults first, and those of single partitions last.",
                  with_commas(static_cast<std::int64_t>(chronicle.size())),
                  with_commas(std::ssize(timeline.events))));
}

}  // namespace

class TimelineRecorder::Watch final : public Spectator {
 public:
  const Timeline& timeline() const { return timeline_; }

  void begin(const Evidence& evidence) override { logs_.emplace(evidence); }

  void observe(const Event& event) override {
    logs_->lanes.observe(event);
    logs_->partitions.observe(event);
    logs_->trail.observe(event, now());
  }

  void node_started(const std::string& node) override { logs_->lanes.node_started(node); }
  void node_exited(const std::string& node, NodeExit how, std::string_view reason) override {
    logs_->lanes.node_exited(node, how, reason);
  }

  void sent() override { logs_->traffic.sent(now()); }
  void answered(RecordId id) override {
    const SentRecord& record = logs_->evidence.ledger.record(id);
    if (record.outcome == Outcome::failed) return logs_->traffic.failed(now());
    logs_->traffic.acknowledged(now(), record.answered - record.due);
  }
  void delivered(RecordId id) override {
    const Duration at = now();
    logs_->traffic.consumed(at, at - logs_->evidence.ledger.origin_of(id));
  }
  void lags(GroupIndex group, std::int64_t records) override {
    logs_->traffic.lags(now(), group, records);
  }
  void lost(const Sighting& sighting) override { logs_->lost.push_back(sighting); }

  void finish(const RunResult& result, const Chronicle& chronicle) override {
    const Scenario& scenario = logs_->evidence.scenario;
    timeline_.scenario = scenario.name;
    timeline_.description = scenario.description;
    timeline_.seed = result.seed;
    timeline_.duration = scenario.duration;
    timeline_.end = now();
    logs_->lanes.finish(result, timeline_);
    logs_->traffic.finish(timeline_);
    add_losses(std::move(logs_->lost), logs_->evidence, logs_->trail, timeline_);
    logs_->partitions.finish(timeline_);
    add_events(chronicle, timeline_);
    logs_.reset();
  }

 private:
  struct Logs {
    explicit Logs(const Evidence& known)
        : evidence(known),
          lanes(known),
          partitions(known),
          traffic(group_names(known.scenario)),
          trail(known.catalog) {}

    const Evidence& evidence;
    LaneLog lanes;
    PartitionLog partitions;
    TrafficLog traffic;
    LogTrail trail;
    std::vector<Sighting> lost;
  };

  Duration now() const { return logs_->evidence.now(); }

  /// While the run lasts.
  std::optional<Logs> logs_;
  Timeline timeline_;
};

TimelineRecorder::TimelineRecorder() : watch_(std::make_unique<Watch>()) {}

TimelineRecorder::~TimelineRecorder() = default;

Spectator* TimelineRecorder::spectator() { return watch_.get(); }

const Timeline& TimelineRecorder::timeline() const { return watch_->timeline(); }

}  // namespace faultline::scenario
