#include <algorithm>
#include <limits>
#include <map>

#include "scenarios/checks/checks.hpp"

namespace faultline::scenario {
namespace {

/// Treats a group's offset in a partition as a register. A read, by a new owner or from the final
/// log, may give any commit that no commit acknowledged before the read has superseded.
class Commits final : public Check {
 public:
  Commits(const Evidence& evidence, Findings& findings)
      : evidence_(evidence),
        findings_(findings),
        registers_(evidence.catalog.subscriptions().size()) {}

  void grow() override { registers_.resize(evidence_.catalog.subscriptions().size()); }

  void observe(const Event& event) override {
    event.match([&](const event::OffsetExpired& expired) {
      const auto subscription =
          evidence_.catalog.find_subscription(expired.group, expired.partition);
      if (subscription) registers_[*subscription].expired = ++step_;
    });
  }

  void assigned(ConsumerLife consumer, std::span<const SubscriptionIndex> owned) override {
    // A read that began under an earlier assignment can still be on its way.
    Reads& pending = reads_[consumer];
    Reads next;
    ++step_;
    for (const SubscriptionIndex subscription : owned) {
      const auto earlier = pending.find(subscription);
      next[subscription] = earlier == pending.end() ? step_ : earlier->second;
    }
    pending = std::move(next);
  }

  void positioned(const Cursor& cursor, PositionSource source) override {
    if (source != PositionSource::committed && source != PositionSource::no_commit) return;
    const auto read = reads_[cursor.consumer].extract(cursor.subscription);
    if (read.empty()) return;
    const ConsumerEntry& reader = evidence_.ledger.consumer(cursor.consumer);
    // A member that its group has left behind may be asking a coordinator that has been deposed.
    if (reader.generation < registers_[cursor.subscription].newest.generation) return;
    judge_read(cursor.subscription, read.mapped(),
               source == PositionSource::committed ? cursor.offset : Offset(),
               reader.name + " was given");
  }

  void commit_attempted(CommitId commit, const Cursor& cursor) override {
    Register& offsets = registers_[cursor.subscription];
    // An operator commits between two generations.
    const Generation so_far =
        offsets.newest.attempted < offsets.expired ? Generation() : offsets.newest.generation;
    const Generation generation =
        cursor.consumer.valid() ? evidence_.ledger.consumer(cursor.consumer).generation : so_far;
    offsets.commits.push_back({commit, cursor.offset, cursor.consumer, cursor.transaction,
                               generation, evidence_.now(), ++step_});
  }

  void commit_acknowledged(CommitId commit, const Cursor& cursor) override {
    Register& offsets = registers_[cursor.subscription];
    Commit& stored = *std::ranges::lower_bound(offsets.commits, commit, {}, &Commit::id);
    stored.acknowledged = ++step_;
    const Commit& newest = offsets.newest;
    if (stored.generation >= newest.generation || newest.attempted < offsets.expired) {
      offsets.newest = stored;
    } else if (stored.consumer.valid() && newest.acknowledged < stored.attempted &&
               newest.offset != stored.offset) {
      report_overwrite(cursor.subscription, stored);
    }
  }

  void finish() override {
    for (SubscriptionIndex index = 0; index < registers_.size(); ++index) {
      const PartitionIndex home = evidence_.catalog.home_of(evidence_.subscription(index).group);
      // The marker of an acknowledged transaction can still be on its way.
      const std::optional<FinalLog>& log = evidence_.ledger.final_logs[home];
      if (!log || log->open_from.valid()) continue;
      judge_read(index, ++step_, evidence_.ledger.final_commits[index], "the final log has");
    }
  }

 private:
  /// Orders what happens here, more finely than time does.
  using Step = std::int64_t;
  static constexpr Step never = std::numeric_limits<Step>::max();
  /// When each of a member's unanswered reads began, at the earliest.
  using Reads = std::map<SubscriptionIndex, Step>;

  struct Commit {
    CommitId id;
    Offset offset;
    ConsumerLife consumer;
    TransactionId transaction;
    Generation generation;
    Duration at{};
    Step attempted = 0;
    Step acknowledged = never;

    /// An attempt in doubt can land late, over its member's newer commits, but a coordinator
    /// refuses it once the generation is over.
    bool supersedes(const Commit& other) const {
      return generation > other.generation || other.acknowledged < attempted;
    }
  };

  struct Register {
    std::vector<Commit> commits;
    /// When retention last removed the offset.
    Step expired = 0;
    /// The last to be acknowledged of the newest generation.
    Commit newest;
  };

  /// The acknowledged commit that a read which began at `began` must not fall behind: the last of
  /// the newest generation. Null if there is none.
  static const Commit* in_force(const Register& offsets, Step began) {
    const Commit* newest = nullptr;
    for (const Commit& commit : offsets.commits) {
      if (commit.acknowledged > began || commit.attempted < offsets.expired) continue;
      if (!newest || commit.generation >= newest->generation) newest = &commit;
    }
    return newest;
  }

  /// No read is needed to show this, and the owner's next commit may well come before one.
  void report_overwrite(SubscriptionIndex subscription, const Commit& stale) {
    const auto [group, partition] = evidence_.subscription(subscription);
    const PartitionIndex home = evidence_.catalog.home_of(group);
    const Commit& lost = registers_[subscription].newest;
    findings_.report(
        {.check = CheckName::consumer_groups,
         .clause = "commit overwritten",
         .message = fmt::format(
             "{} committed offset {} in {} for generation {}, over offset {} of generation {}",
             evidence_.ledger.consumer(stale.consumer).name, stale.offset,
             evidence_.catalog.name(partition), stale.generation, lost.offset, lost.generation),
         .partition = evidence_.catalog.name(home),
         // A group that loses its stored state counts its generations again.
         .excuse = evidence_.contract.on_committed_loss(home),
         .role = Role::consequence});
  }

  /// `found` is invalid for a read that found no commit.
  void judge_read(SubscriptionIndex subscription, Step began, Offset found, std::string_view who) {
    const auto [group, partition] = evidence_.subscription(subscription);
    // A topic's offsets go with it.
    if (evidence_.agenda.of(partition).doomed) return;
    const Register& offsets = registers_[subscription];
    const Commit* promised = in_force(offsets, began);
    const auto explains = [&](const Commit& commit) {
      return commit.offset == found && may_count(commit) &&
             (!promised || !promised->supersedes(commit));
    };
    if (found.valid() ? std::ranges::any_of(offsets.commits, explains) : !promised) return;

    const auto counts = [&](const Commit& commit) {
      return commit.offset == found && may_count(commit);
    };
    const PartitionIndex home = evidence_.catalog.home_of(group);
    Finding finding{.check = CheckName::consumer_groups, .partition = evidence_.catalog.name(home)};
    const std::string& name = evidence_.scenario.groups[group].name;
    if (!found.valid() || std::ranges::any_of(offsets.commits, counts)) {
      finding.clause = "commit lost";
      finding.message = fmt::format("group \"{}\" lost its commit of offset {} in {}: {} {}", name,
                                    promised->offset, evidence_.catalog.name(partition), who,
                                    found.valid() ? fmt::format("offset {}", found) : "no offset");
      finding.excuse = evidence_.contract.on_committed_loss(home, promised->at);
      finding.at = promised->at;
      finding.role = Role::loss;
      finding.moments = {{promised->at, fmt::format("offset {} is committed", promised->offset)}};
    } else {
      finding.clause = "commit invented";
      finding.message = fmt::format("{} offset {} in {}, which group \"{}\" never committed", who,
                                    found, evidence_.catalog.name(partition), name);
    }
    if (const auto& output = evidence_.scenario.groups[group].output;
        output && output->transactional()) {
      finding.check = CheckName::transactions;
      // A lost marker leaves offsets to the verdict of the next one.
      if (!finding.excuse) finding.excuse = evidence_.contract.on_committed_loss(home);
      if (!finding.excuse) finding.excuse = evidence_.contract.on_transactions(*output);
    }
    findings_.report(std::move(finding));
  }

  bool may_count(const Commit& commit) const {
    return !commit.transaction.valid() ||
           evidence_.ledger.transaction(commit.transaction).may_commit();
  }

  const Evidence& evidence_;
  Findings& findings_;
  Step step_ = 0;
  /// By subscription.
  std::vector<Register> registers_;
  std::map<ConsumerLife, Reads> reads_;
};

}  // namespace

std::unique_ptr<Check> check_commits(const Evidence& evidence, Findings& findings) {
  return std::make_unique<Commits>(evidence, findings);
}

}  // namespace faultline::scenario
