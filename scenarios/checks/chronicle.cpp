#include "scenarios/checks/chronicle.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "scenarios/checks/fault_wording.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

constexpr std::size_t most_story_lines = 7;
/// How long before a violation something can still be part of its story.
constexpr Duration story_reach = 45s;
/// A less telling entry has to be this much closer to the violation to take another's place.
constexpr Duration cost_of_a_rank = 15s;
/// A duplicate is timed by its send, but comes of what befell the request afterwards.
constexpr Duration time_in_flight = 1s;

}  // namespace

void Chronicle::observe(const Event& event) {
  if (!evidence_.time_zero) return;
  event.match(
      [&](const event::BrokerRegistered& registration) { --absences_[registration.broker]; },
      [&](const event::BrokerLost& lost) {
        if (absences_[lost.broker] > 0) return;
        ++absences_[lost.broker];
        note(Kind::outage, fmt::format("{}'s session ends", broker_node(lost.broker))).brokers = {
            lost.broker};
      },
      [&](const event::LeadershipTaken& taken) {
        note_partition(
            Kind::leader_change, taken.partition,
            fmt::format("{} leads {}, epoch {}, from offset {}", broker_node(taken.broker),
                        taken.partition, taken.epoch, taken.start));
      },
      [&](const event::UncleanElection& election) {
        note_partition(
            Kind::fault, election.partition,
            fmt::format("{} is elected though it is out of sync", broker_node(election.leader)));
      },
      [&](const event::Truncated& cut) {
        if (cut.new_end >= cut.old_end) return;
        note_partition(Kind::records_dropped, cut.partition,
                       fmt::format("{} truncates {}", broker_node(cut.broker),
                                   count_of(cut.old_end - cut.new_end, "record")));
      },
      [&](const event::LogOpened& opened) { note_recovery(opened); },
      [&](const event::PartitionChanged& change) { note_isr(change); },
      [&](const event::RebalanceStarted& rebalance) {
        note(Kind::detail,
             fmt::format("group \"{}\" rebalances: {}", rebalance.group, rebalance.reason))
            .group = evidence_.scenario.find_group(rebalance.group);
      });
}

void Chronicle::note_recovery(const event::LogOpened& opened) {
  const auto index = evidence_.catalog.find(opened.partition);
  const ReplicaLog* before = index ? evidence_.replicas.find(*index, opened.broker) : nullptr;
  if (!before || opened.end >= before->content.end()) return;
  note_partition(Kind::records_dropped, opened.partition,
                 fmt::format("{} recovers with {} missing", broker_node(opened.broker),
                             count_of(before->content.end() - opened.end, "record")));
}

void Chronicle::note_isr(const event::PartitionChanged& change) {
  const auto index = evidence_.catalog.find(change.partition);
  if (!index) return;
  const PartitionView& before = evidence_.cluster.partition(*index);
  if (change.partition_epoch <= before.epoch) return;
  if (before.epoch.valid() && change.replicas != before.replicas) {
    std::vector<std::string> brokers;
    for (const BrokerId replica : change.replicas) brokers.push_back(broker_node(replica));
    note_partition(Kind::outage, change.partition,
                   fmt::format("{} is assigned to {}", change.partition, list_of(brokers, 6)));
  } else if (!change.leader.valid() && before.leader.valid()) {
    note_partition(Kind::outage, change.partition,
                   fmt::format("{} has no leader", change.partition));
  } else if (change.leader == before.leader && change.isr.size() < before.isr.size()) {
    std::vector<std::string> dropped;
    for (const BrokerId member : before.isr) {
      if (!among(change.isr, member)) dropped.push_back(broker_node(member));
    }
    note_partition(Kind::detail, change.partition,
                   fmt::format("the ISR of {} drops {}", change.partition, list_of(dropped)));
  }
}

void Chronicle::fault_applied(FaultId id, const Fault& fault, const std::vector<std::string>& nodes,
                              const std::vector<std::string>& peers) {
  Entry& entry = note(Kind::fault, onset_text(fault, nodes, peers));
  entry.fault = id;
  if (!healing_text(fault, nodes).empty()) entry.until = forever;
  note_nodes(entry, nodes);
}

void Chronicle::fault_narrowed(FaultId id, const Fault& fault,
                               const std::vector<std::string>& nodes) {
  if (nodes.empty()) {
    std::erase_if(entries_, [id](const Entry& entry) { return entry.fault == id; });
  } else {
    std::ranges::find(entries_, id, &Entry::fault)->line.text = onset_text(fault, nodes, {});
  }
}

void Chronicle::fault_healed(FaultId id, const Fault& fault,
                             const std::vector<std::string>& nodes) {
  std::string text = healing_text(fault, nodes);
  if (text.empty()) return;
  std::ranges::find(entries_, id, &Entry::fault)->until = evidence_.now();
  Entry& entry = note(Kind::detail, std::move(text));
  entry.fault = id;
  note_nodes(entry, nodes);
}

void Chronicle::node_failed(const std::string& node, std::string_view reason) {
  StoryLine line{evidence_.now(), fmt::format("{} halts: {}", node, reason)};
  // Start-up has no times to tell one attempt from the next.
  if (!evidence_.time_zero && std::ranges::count(entries_, line, &Entry::line) > 0) return;
  note_nodes(note(Kind::fault, std::move(line.text)), {node});
}

void Chronicle::operation(const Operation& operation, std::string_view verb) {
  note(Kind::fault, fmt::format("{} {}", to_string(operation), verb));
}

Chronicle::Entry& Chronicle::note(Kind kind, std::string text) {
  const Duration now = evidence_.now();
  return entries_.emplace_back(Entry{.kind = kind, .line = {now, std::move(text)}, .until = now});
}

void Chronicle::note_partition(Kind kind, const TopicPartition& partition, std::string text) {
  if (const auto index = evidence_.catalog.find(partition)) {
    note(kind, std::move(text)).partition = index;
  }
}

void Chronicle::note_nodes(Entry& entry, const std::vector<std::string>& nodes) const {
  for (const std::string& node : nodes) {
    const BrokerId broker = broker_of_node(node, evidence_.scenario.cluster);
    // ZooKeeper, the controller and clients can matter to any partition.
    if (!broker.valid() || broker == evidence_.cluster.controller()) return entry.brokers.clear();
    entry.brokers.push_back(broker);
  }
}

bool Chronicle::bears_on(const Entry& entry, std::optional<PartitionIndex> partition) const {
  if (entry.partition) return entry.partition == partition;
  if (!partition) return !entry.group;
  if (entry.group) {
    return std::ranges::count(entry.group->topics, evidence_.catalog.name(*partition).topic) > 0;
  }
  const std::vector<BrokerId>& replicas = evidence_.cluster.partition(*partition).replicas;
  return entry.brokers.empty() ||
         std::ranges::find_first_of(entry.brokers, replicas) != entry.brokers.end();
}

Duration Chronicle::end_of_loss(PartitionIndex partition, Duration start,
                                Duration last_seen) const {
  // Records are gone once a replica has dropped them and a leader has gone on without them. The
  // leader can come first, while the old one still acknowledges.
  Duration end = last_seen;
  bool dropped = false;
  bool led = false;
  for (const Entry& entry : entries_) {
    if (entry.partition != partition) continue;
    const Duration at = entry.line.at;
    const bool drops = !dropped && entry.kind == Kind::records_dropped && at >= last_seen;
    const bool leads = !led && entry.kind == Kind::leader_change && at >= start;
    dropped |= drops;
    led |= leads;
    if (drops || leads) end = std::max(end, at);
  }
  return end;
}

std::vector<StoryLine> Chronicle::story_of(const Finding& finding) const {
  const auto partition =
      finding.partition ? evidence_.catalog.find(*finding.partition) : std::nullopt;
  const Duration focus = finding.moments.empty() ? *finding.at : finding.moments.back().at;
  const Duration start = finding.moments.empty() ? focus : finding.moments.front().at;
  Duration end =
      finding.role == Role::loss && partition ? end_of_loss(*partition, start, focus) : focus;
  // A process cannot note the crash that undoes what it has just noted.
  if (finding.check == CheckName::application) end += story_reach;
  if (finding.check == CheckName::duplicates) end += time_in_flight;

  const Duration earliest = start - story_reach;
  // A run that fails to drain, or fails a check of the user's, went wrong long before it ends.
  const bool distant =
      finding.check == CheckName::liveness || finding.check == CheckName::application;
  std::vector<std::pair<Duration, std::size_t>> by_cost;
  for (std::size_t index = 0; index < entries_.size() && entries_[index].line.at <= end; ++index) {
    const Entry& entry = entries_[index];
    if ((!distant && entry.until < earliest) || !bears_on(entry, partition)) continue;
    const Duration distance = std::max(focus - entry.until, Duration::zero());
    by_cost.emplace_back(distance + cost_of_a_rank * static_cast<int>(entry.kind), index);
  }
  std::ranges::sort(by_cost);
  // One line of each kind tells more than many of one.
  std::map<Kind, int> ahead;
  for (auto& [cost, index] : by_cost) cost += cost_of_a_rank * ahead[entries_[index].kind]++;
  std::ranges::sort(by_cost);
  by_cost.resize(std::min(by_cost.size(), most_story_lines));
  std::ranges::sort(by_cost, {}, [](const auto& chosen) { return chosen.second; });

  std::vector<StoryLine> story;
  for (const auto& [cost, index] : by_cost) story.push_back(entries_[index].line);
  for (const StoryLine& moment : finding.moments) {
    story.insert(std::ranges::upper_bound(story, moment.at, {}, &StoryLine::at), moment);
  }
  return story;
}

std::vector<StoryLine> Chronicle::digest(std::size_t most) const {
  std::vector<std::tuple<bool, Kind, std::size_t>> ranked;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    // There can be thousands of lines about partitions for each one about a node.
    ranked.emplace_back(entry.partition.has_value(), entry.kind, index);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), most));
  std::ranges::sort(ranked, {}, [](const auto& rank) { return std::get<2>(rank); });

  std::vector<StoryLine> lines;
  for (const auto& rank : ranked) lines.push_back(entries_[std::get<2>(rank)].line);
  return lines;
}

}  // namespace faultline::scenario
