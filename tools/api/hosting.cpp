#include "tools/api/hosting.hpp"

#include <algorithm>

#include "core/settings/text.hpp"
#include "scenarios/checks/wording.hpp"
#include "scenarios/cluster/conduct.hpp"
#include "tools/api/consumer_state.hpp"

namespace faultline::api {
namespace {

/// The name of the check that every run with a process gets.
constexpr const char* settling_check = "settles";

constexpr std::size_t most_notes_in_a_story = 12;

std::vector<scenario::StoryLine> story_of(const std::vector<Note>& notes) {
  std::multimap<Duration, const Note*> by_time;
  for (const Note& note : notes) by_time.emplace(note.at, &note);
  std::vector<scenario::StoryLine> lines;
  for (const auto& [at, note] : by_time) {
    if (lines.size() == most_notes_in_a_story) break;
    const std::string detail = note->detail.empty() ? "" : ' ' + note->detail;
    lines.push_back({at, fmt::format("{} notes: {}{}", note->process, note->what, detail)});
  }
  return lines;
}

/// The topics that a group subscribes to, and the partitions that its live members have.
struct Coverage {
  std::set<std::string> topics;
  std::set<TopicPartition> partitions;
};

std::optional<TopicPartition> first_uncovered(const Coverage& group, const scenario::Stage& stage) {
  const scenario::Catalog& catalog = stage.witness.catalog();
  for (const std::string& name : group.topics) {
    const auto topic = catalog.find_topic(name);
    if (!topic) continue;
    for (const scenario::PartitionIndex index : catalog.partitions_of(*topic)) {
      const TopicPartition& partition = catalog.name(index);
      if (!group.partitions.contains(partition) && stage.judge.high_watermark(partition).valid()) {
        return partition;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

class Hosting::HostedLife final : public Life {
 public:
  HostedLife(Hosting& hosting, Runtime& runtime, Setting setting, const ApplicationFactory& make)
      : Life(runtime, std::move(setting), make),
        hosting_(hosting),
        number_(++hosting.lives_begun_) {
    hosting.lives_.emplace(number_, this);
  }
  ~HostedLife() override { hosting_.lives_.erase(number_); }

 private:
  Hosting& hosting_;
  std::uint64_t number_;
};

std::unique_ptr<scenario::Application> Hosting::start(const scenario::Stage& stage,
                                                      const scenario::NodeSpec& node,
                                                      const sim::Machine& machine, Runtime& runtime,
                                                      scenario::Launch launch) {
  remains_.machines[node.name] = &machine;
  auto on_note = [this, &judge = stage.judge, name = node.name, life = launch.life](
                     std::string what, std::string detail) {
    remains_.notes.push_back({judge.now(), name, life, std::move(what), std::move(detail)});
  };
  Setting setting{.process = node.owner,
                  .launch = std::move(launch),
                  .directory = simulated_directory,
                  .duration = stage.scenario.duration,
                  .lingers = true,
                  .on_note = std::move(on_note)};
  return std::make_unique<HostedLife>(*this, runtime, std::move(setting),
                                      code_.processes.at(node.owner));
}

std::optional<std::string> Hosting::backlog(const scenario::Stage& stage) const {
  std::map<std::string, Coverage> groups;
  for (const auto& [number, life] : lives_) {
    for (const auto& client : life->clients()) {
      const auto* reader = dynamic_cast<const ConsumerState*>(client.get());
      if (reader == nullptr) continue;
      const std::vector<TopicPartition> assigned = reader->consumer().assignment();
      for (const TopicPartition& partition : assigned) {
        const auto position = reader->consumer().position(partition);
        if ((position ? position->offset : Offset()) >= stage.judge.high_watermark(partition)) {
          continue;
        }
        return fmt::format("{} had yet to read {} to its end", life->name(), partition);
      }
      if (reader->topics().empty() || stage.scenario.find_group(reader->group())) continue;
      Coverage& group = groups[reader->group()];
      group.topics.insert(reader->topics().begin(), reader->topics().end());
      group.partitions.insert(assigned.begin(), assigned.end());
    }
  }
  // A dead member keeps its partitions until its session ends, and the others look content.
  for (const auto& [name, group] : groups) {
    if (const auto partition = first_uncovered(group, stage)) {
      return fmt::format("no live member of group {} had {}", quote(name), *partition);
    }
  }
  return std::nullopt;
}

std::optional<std::string> Hosting::unrest(const scenario::Stage& stage) const {
  std::set<std::string> running;
  for (const auto& [number, life] : lives_) {
    if (const auto work = life->work_under_way()) return fmt::format("{}: {}", life->name(), *work);
    running.insert(life->name());
  }
  for (const auto& [instance, machine] : remains_.machines) {
    if (!running.contains(instance)) return instance + " had halted";
  }
  return backlog(stage);
}

void Hosting::final_log(const TopicPartition& partition, Offset start, const Payload& batches) {
  if (!remains_.scenario.checks.empty()) remains_.logs[partition] = {start, batches};
}

void Hosting::check(const scenario::Stage& stage) {
  const scenario::Scenario& scenario = stage.scenario;
  const bool all_healed =
      std::ranges::count(scenario.faults, forever, &scenario::Fault::lasts) == 0;
  if (const auto reason = unrest(stage); reason && all_healed) {
    const std::string waited = scenario::duration_text(stage.judge.now() - scenario.duration);
    stage.judge.application_failed(
        settling_check, fmt::format("{} after the faults had healed, {}", waited, *reason), {});
  }
  for (const std::string& name : scenario.checks) {
    const Outcome outcome(remains_, [&](std::string message, const std::vector<Note>& story) {
      stage.judge.application_failed(name, std::move(message), story_of(story));
    });
    try {
      code_.checks.at(name)(outcome);
    } catch (...) {
      throw scenario::UserCodeThrew("the check " + quote(name), describe_exception());
    }
  }
}

}  // namespace faultline::api
