#include "scenarios/timeline/record_path.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "scenarios/checks/fault_wording.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

constexpr std::size_t most_steps_of_a_kind = 8;

std::string cut_text(const LogTrail::Cut& cut) {
  using Kind = LogTrail::Cut::Kind;
  switch (cut.kind) {
    case Kind::truncation: return fmt::format("truncates it, back to offset {}", cut.bound);
    case Kind::removal: return "deletes its replica";
    case Kind::retention: return fmt::format("deletes it, with all below offset {}", cut.bound);
    case Kind::recovery: break;
  }
  return cut.bound == Offset(0)
             ? "starts again without it: its disk has none of the log"
             : fmt::format("starts again without it: the log on its disk ends at offset {}",
                           cut.bound);
}

class Tracker {
 public:
  Tracker(const Sighting& lost, const Evidence& evidence, const LogTrail& trail)
      : lost_(lost), evidence_(evidence), trail_(trail) {}

  RecordPath follow() {
    add(StepKind::sent, record_.sent, producer_, "sends it");
    if (!lost_.offset.valid()) {
      remarks_.emplace_back("With acks=0 no broker answers, so it has no offset to follow it by.");
    } else if (const auto origin = find_origin()) {
      follow_from(*origin);
    } else {
      follow_without_appends();
    }
    if (answered_ != forever) {
      add(StepKind::acknowledged, answered_, producer_,
          lost_.offset.valid() ? "has it acknowledged" : "counts it as acknowledged", answerer_);
    }
    add_faults();
    add_readers();
    RecordPath path{lost_.record.value, lost_.offset, {}, std::move(remarks_)};
    for (auto& [order, step] : steps_) path.steps.push_back(std::move(step));
    return path;
  }

 private:
  using Append = LogTrail::Append;

  /// The leader's append that put the record at its offset. Of several attempts, the last counts.
  std::optional<Append> find_origin() const {
    std::optional<Append> origin;
    for (const Append& append : appends_) {
      if (!append.as_leader || append.at < record_.sent || append.at > answered_) continue;
      origin = append;
      if (answered_ == forever) break;
    }
    return origin;
  }

  void follow_from(const Append& origin) {
    answerer_ = broker_node(origin.broker);
    add(StepKind::appended, origin.at, answerer_,
        fmt::format("appends it at offset {}, in epoch {}", lost_.offset, origin.epoch), producer_);
    follow_copy(origin.broker, origin.at);
    const auto replacement = std::ranges::find_if(appends_, [&](const Append& append) {
      return append.as_leader &&
             std::pair(append.epoch, append.at) > std::pair(origin.epoch, origin.at);
    });
    for (const Append& copy : appends_) {
      if (copy.as_leader || copy.epoch != origin.epoch || copy.at < origin.at) continue;
      // A leader that has lost its tail can fill the offset again in the same epoch.
      if (replacement != appends_.end() && replacement->epoch == copy.epoch &&
          copy.at >= replacement->at)
        break;
      add(StepKind::copied, copy.at, broker_node(copy.broker), "copies it",
          leader_among_holders(origin, copy.at));
      follow_copy(copy.broker, copy.at);
    }
    if (counts_[StepKind::copied] == 0) remarks_.emplace_back("No follower copied it.");
    if (replacement != appends_.end()) {
      add(StepKind::replaced, replacement->at, broker_node(replacement->broker),
          fmt::format("appends another record at offset {}, in epoch {}", lost_.offset,
                      replacement->epoch));
    }
    answerer_ = leader_among_holders(origin, answered_);
    add_leaders_after(origin.epoch);
  }

  /// Real nodes report no appends, and a long run's oldest are forgotten.
  void follow_without_appends() {
    remarks_.emplace_back("The timeline does not have its append, nor which followers copied it.");
    std::optional<LogTrail::Lead> leader;
    for (const LogTrail::Lead& lead : trail_.leads(lost_.partition)) {
      if (lead.at <= record_.sent) leader = lead;
    }
    if (leader) add_leaders_after(leader->epoch);
    for (const LogTrail::Cut& cut : trail_.cuts(lost_.partition)) {
      if (cut.at < record_.sent || !cut.takes(lost_.offset) || holders_.contains(cut.broker))
        continue;
      if (cut.kind != LogTrail::Cut::Kind::truncation && cut.kind != LogTrail::Cut::Kind::recovery)
        continue;
      holders_.insert(cut.broker);
      add(StepKind::dropped, cut.at, broker_node(cut.broker),
          fmt::format("has a log that ends at offset {}", cut.bound));
    }
  }

  /// Who serves the record at `time`: the last of those that have had it to take the lead.
  std::string leader_among_holders(const Append& origin, Duration time) const {
    BrokerId leader = origin.broker;
    for (const LogTrail::Lead& lead : trail_.leads(lost_.partition)) {
      const bool has_it = lead.start > lost_.offset && holders_.contains(lead.broker);
      if (has_it && lead.at > origin.at && lead.at <= time) leader = lead.broker;
    }
    return broker_node(leader);
  }

  void follow_copy(BrokerId broker, Duration since) {
    holders_.insert(broker);
    for (const LogTrail::Cut& cut : trail_.cuts(lost_.partition)) {
      if (cut.broker != broker || cut.at < since || !cut.takes(lost_.offset)) continue;
      return add(StepKind::dropped, cut.at, broker_node(broker), cut_text(cut));
    }
    remarks_.push_back(fmt::format("{} was not seen to drop its copy.", broker_node(broker)));
  }

  /// Up to the first that leads without the record.
  void add_leaders_after(LeaderEpoch epoch) {
    for (const LogTrail::Lead& lead : trail_.leads(lost_.partition)) {
      if (lead.epoch <= epoch) continue;
      const bool without = lead.start <= lost_.offset;
      // The one that matters most is not to be crowded out.
      if (without) counts_[StepKind::leader_change] = 0;
      add(StepKind::leader_change, lead.at, broker_node(lead.broker),
          fmt::format("leads in epoch {}, from offset {}{}", lead.epoch, lead.start,
                      without ? ": it does not have the record" : ""));
      if (without) return;
    }
  }

  /// Those on the partition's replicas that were in force on the way.
  void add_faults() {
    std::set<std::string> nodes;
    for (const BrokerId broker : holders_) nodes.insert(broker_node(broker));
    for (const BrokerId broker : evidence_.cluster.partition(lost_.partition).replicas) {
      nodes.insert(broker_node(broker));
    }
    const Duration last = steps_.rbegin()->second.at;
    for (const InjectedFault& injected : evidence_.faults) {
      if (injected.period.from > last || injected.period.to < record_.sent) continue;
      for (const std::string& node : injected.nodes) {
        if (!nodes.contains(node)) continue;
        enter({StepKind::fault, injected.period.from, node, "",
               onset_text(injected.fault, {node}, injected.peers)});
      }
    }
  }

  void add_readers() {
    std::vector<std::string> readers;
    const std::vector<GroupSpec>& groups = evidence_.scenario.groups;
    for (GroupIndex group = 0; group < groups.size(); ++group) {
      if (evidence_.ledger.was_delivered(group, lost_.record)) {
        readers.push_back(fmt::format("\"{}\"", groups[group].name));
      }
    }
    if (!readers.empty())
      remarks_.push_back(fmt::format("It had been read, by {}.", list_of(readers)));
  }

  void add(StepKind kind, Duration at, const std::string& node, std::string_view deed,
           std::string source = {}) {
    enter({kind, at, node, std::move(source), fmt::format("{} {}", node, deed)});
  }

  void enter(Step step) {
    const std::size_t count = ++counts_[step.kind];
    if (count <= most_steps_of_a_kind) {
      const std::pair order(step.at, step.kind);
      steps_.emplace(order, std::move(step));
    } else if (!std::exchange(crowded_, true)) {
      remarks_.push_back(
          fmt::format("Steps past the first {} of a kind are left out.", most_steps_of_a_kind));
    }
  }

  const Sighting& lost_;
  const Evidence& evidence_;
  const LogTrail& trail_;
  const SentRecord& record_ = evidence_.ledger.record(lost_.record);
  const Duration answered_ = record_.outcome == Outcome::acknowledged ? record_.answered : forever;
  const std::string producer_ = evidence_.ledger.producer_of(lost_.record).name;
  const std::vector<Append> appends_ = trail_.appends_at(lost_.partition, lost_.offset);

  std::string answerer_;
  std::set<BrokerId> holders_;
  std::multimap<std::pair<Duration, StepKind>, Step> steps_;
  std::map<StepKind, std::size_t> counts_;
  bool crowded_ = false;
  std::vector<std::string> remarks_;
};

}  // namespace

RecordPath follow_record(const Sighting& lost, const Evidence& evidence, const LogTrail& trail) {
  return Tracker(lost, evidence, trail).follow();
}

}  // namespace faultline::scenario
