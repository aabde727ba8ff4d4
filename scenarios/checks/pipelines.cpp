#include <algorithm>
#include <map>
#include <set>

#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/tally.hpp"

namespace faultline::scenario {
namespace {

class Pipelines final : public Check {
 public:
  Pipelines(const Evidence& evidence, const Hindsight& hindsight, Findings& findings, Meter& meter)
      : evidence_(evidence), hindsight_(hindsight), findings_(findings), meter_(meter) {}

  void observe(const Event& event) override {
    event.match([&](const event::OffsetExpired& expired) {
      if (const auto reader =
              evidence_.catalog.find_subscription(expired.group, expired.partition)) {
        lost_place_.try_emplace(*reader,
                                Excuse{"the pipeline was down for so long that its offsets expired",
                                       "a higher offsets.retention.minutes"});
      }
    });
  }

  void positioned(const Cursor& cursor, PositionSource source) override {
    if (source != PositionSource::out_of_range || !topic_may_expire(cursor.partition)) return;
    lost_place_.try_emplace(cursor.subscription,
                            Excuse{"retention overtook the pipeline, so auto.offset.reset moved it",
                                   "a longer retention for its input"});
  }

  void finish() override {
    std::map<SubscriptionIndex, std::vector<const Forwarding*>> by_reader;
    for (const Forwarding& forwarding : ledger_.forwardings) {
      by_reader[forwarding.reader].push_back(&forwarding);
    }
    for (const auto& [reader, forwardings] : by_reader) judge(reader, forwardings);
    for (const auto& [group, tallies] : tallies_) report(evidence_.scenario.groups[group], tallies);
  }

 private:
  struct Tallies {
    explicit Tallies(const Catalog& catalog) : repeated(catalog), dropped(catalog) {}

    Tally repeated;
    Tally dropped;
  };

  /// An input goes by its place too, since the input's own log can hold a record twice.
  using InputKey = std::pair<Offset, RecordId>;

  void judge(SubscriptionIndex reader, const std::vector<const Forwarding*>& forwardings) {
    const auto [group, partition] = evidence_.subscription(reader);
    const GroupSpec& pipeline = evidence_.scenario.groups[group];
    Tallies& tallies = tallies_.try_emplace(group, evidence_.catalog).first->second;
    const Ruling ruling = rule_on(reader);
    const Ruling at_least_once =
        Excuse{fmt::format("pipeline \"{}\" is not exactly-once", pipeline.name),
               "--set exactly_once=true"};

    std::set<InputKey> surely_out;
    std::set<InputKey> possibly_out;
    for (const Forwarding* forwarding : forwardings) {
      const InputKey input(forwarding->offset, forwarding->input);
      const RecordId output = forwarding->output;
      const bool written =
          ledger_.record(output).outcome == Outcome::acknowledged || ledger_.is_stored(output);
      if (written && hindsight_.possibly_committed(output)) possibly_out.insert(input);
      if (!written || !hindsight_.surely_committed(output) || surely_out.insert(input).second)
        continue;
      meter_.duplicated(ledger_.producer_of(output).topic);
      tallies.repeated.add(partition, forwarding->offset, ledger_.record(output).sent,
                           pipeline.output->transactional() ? ruling : at_least_once);
    }

    // What was never read at all is for the consumer-groups check.
    const std::optional<FinalLog>& log = ledger_.final_logs[partition];
    if (!log) return;
    log->committed.for_each([&](Offset offset, RecordId id) {
      if (offset >= ledger_.final_commits[reader] || !ledger_.was_delivered(group, id)) return;
      if (possibly_out.contains({offset, id}) || ledger_.read[partition].at(offset) != id) return;
      if (hindsight_.may_be_gone({partition, offset, id})) return;
      tallies.dropped.add(partition, offset, ledger_.record(id).sent,
                          ruling ? ruling : rule_on_reset(pipeline));
    });
  }

  /// Exactly once rests on the input, the group's offsets and the transactions alike.
  Ruling rule_on(SubscriptionIndex reader) const {
    const auto [group, partition] = evidence_.subscription(reader);
    const Contract& contract = evidence_.contract;
    if (const auto lost = lost_place_.find(reader); lost != lost_place_.end()) return lost->second;
    if (Ruling ruling = contract.on_committed_loss(partition)) return ruling;
    if (Ruling ruling = contract.on_committed_loss(evidence_.catalog.home_of(group))) return ruling;
    return contract.on_transactions(*evidence_.scenario.groups[group].output);
  }

  static Ruling rule_on_reset(const GroupSpec& pipeline) {
    if (pipeline.settings.auto_offset_reset != AutoOffsetReset::latest) return std::nullopt;
    return Excuse{
        "with auto.offset.reset=latest, a pipeline that has committed nothing skips to "
        "the end",
        "--set auto.offset.reset=earliest"};
  }

  bool topic_may_expire(PartitionIndex partition) const {
    return evidence_.contract.may_expire(partition, Duration::zero(), evidence_.now());
  }

  void report(const GroupSpec& pipeline, const Tallies& tallies) {
    const bool exactly_once = pipeline.output->transactional();
    const std::string twice =
        fmt::format("went through pipeline \"{}\" again, from", pipeline.name);
    tallies.repeated.report(
        findings_, {.check = exactly_once ? CheckName::transactions : CheckName::duplicates,
                    .clause = "processed twice",
                    .noun = "record",
                    .predicate = twice,
                    .timed_by = "written again"});
    const std::string never = fmt::format(
        "never left pipeline \"{}\", though it committed past them, from", pipeline.name);
    tallies.dropped.report(findings_,
                           {.check = exactly_once ? CheckName::transactions : CheckName::durability,
                            .clause = "never forwarded",
                            .noun = "record",
                            .predicate = never,
                            .timed_by = "sent",
                            .role = Role::consequence});
  }

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  const Hindsight& hindsight_;
  Findings& findings_;
  Meter& meter_;
  /// Why a pipeline can have lost its place in a partition through no fault of the cluster.
  std::map<SubscriptionIndex, Excuse> lost_place_;
  std::map<GroupIndex, Tallies> tallies_;
};

}  // namespace

std::unique_ptr<Check> check_pipelines(const Evidence& evidence, const Hindsight& hindsight,
                                       Findings& findings, Meter& meter) {
  return std::make_unique<Pipelines>(evidence, hindsight, findings, meter);
}

}  // namespace faultline::scenario
