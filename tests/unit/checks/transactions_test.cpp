#include "core/wire/marker.hpp"
#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

const std::string read_committed = "isolation.level=read_committed";

/// "app" is transactional, and whatever it appends is committed in the log at once.
class ScriptedTransactions : public ScriptedRun {
 public:
  explicit ScriptedTransactions(std::vector<std::string> settings = {})
      : ScriptedRun(with_transactions(std::move(settings))) {
    history.initialized(app);
  }

  void begin() { history.transaction_began(app); }
  void write() {
    const RecordId id = send();
    const Offset offset = append(id, make_value(id, shape()), {producer, epoch, 0, true});
    orders.commit();
    acknowledge(id, offset);
  }
  void mark(bool committed) {
    const wire::RecordBatch marker = wire::marker_batch({producer, epoch, committed}, {});
    orders.write(1, marker.placed(orders.end(1), orders.epoch, TimestampType::create_time, {}),
                 true);
    orders.commit();
  }
  void end(bool committed) {
    if (committed) history.commit_asked(app);
    history.transaction_ended(app, committed);
  }
  void transact(bool committed) {
    begin();
    write();
    end(committed);
    mark(committed);
  }

  static constexpr ProducerId producer{7};
  static constexpr ProducerEpoch epoch{0};
  ScriptedPartition state{judge, {std::string(transactions_topic), 0}};

 private:
  static std::vector<std::string> with_transactions(std::vector<std::string> settings) {
    settings.insert(settings.end(),
                    {"transactional.id=app", "transaction.state.log.num.partitions=1"});
    return settings;
  }
};

TEST(Transactions, AGroupThatReadsCommittedIsOwedNoAbortedRecord) {
  ScriptedTransactions run({with_group, read_committed});
  const ConsumerLife member = run.start_reading();
  run.transact(false);
  run.transact(true);
  run.read(member, 2, 3);
  EXPECT_FALSE(run.judge.drained()) << "it has yet to get past the last marker";
  run.history.passed(member, run.orders.name, Offset(4));
  EXPECT_TRUE(run.judge.drained());
  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.result.transactions, (TransactionCounts{.committed = 1, .aborted = 1}));
}

TEST(Transactions, AGroupThatReadsUncommittedIsOwedAbortedRecordsToo) {
  ScriptedTransactions run({with_group});
  const ConsumerLife member = run.start_reading();
  run.transact(false);
  run.history.passed(member, run.orders.name, Offset(2));
  EXPECT_THAT(run.violations(), ElementsAre("consumer-groups: bug"));
}

TEST(Transactions, ReadCommittedSeesNoAbortedRecord) {
  ScriptedTransactions run({with_group, read_committed});
  const ConsumerLife member = run.start_reading();
  run.transact(false);
  run.read(member, 0, 1);
  run.history.passed(member, run.orders.name, Offset(2));
  EXPECT_THAT(run.violations(), ElementsAre("transactions: bug"));
  EXPECT_EQ(run.first().clause, "aborted read");
}

TEST(Transactions, ReadCommittedSeesNoOpenRecordEvenIfItCommitsLater) {
  ScriptedTransactions run({with_group, read_committed});
  const ConsumerLife member = run.start_reading();
  run.begin();
  run.write();
  run.read(member, 0, 1);
  run.end(true);
  run.mark(true);
  run.history.passed(member, run.orders.name, Offset(2));
  EXPECT_THAT(run.violations(), ElementsAre("transactions: bug"));
  EXPECT_EQ(run.first().clause, "premature read");
}

TEST(Transactions, OneInDoubtGoesEitherWayButNotBoth) {
  for (const auto& [first, second] : {std::pair(true, true), {false, false}, {true, false}}) {
    ScriptedTransactions run;
    run.begin();
    run.write();
    run.mark(first);
    run.write();
    run.history.commit_asked(run.app);
    run.history.producer_ended(run.app);
    run.mark(second);
    if (first == second) {
      EXPECT_THAT(run.violations(), IsEmpty());
    } else {
      EXPECT_THAT(run.violations(), ElementsAre("transactions: bug"));
      EXPECT_EQ(run.first().clause, "torn");
    }
  }
}

TEST(Transactions, TheLogAgreesWithWhatTheProducerWasTold) {
  for (const bool told : {true, false}) {
    ScriptedTransactions run;
    run.begin();
    run.write();
    run.end(told);
    run.mark(!told);
    EXPECT_THAT(run.violations(), ElementsAre("transactions: bug"));
    EXPECT_EQ(run.first().clause, told ? "commit undone" : "abort undone");
  }
}

TEST(Transactions, OneThatNoMarkerEndsIsHanging) {
  ScriptedTransactions run({with_group, read_committed});
  run.start_reading();
  run.begin();
  run.write();
  run.end(false);
  run.now = 10min;
  EXPECT_FALSE(run.judge.drained());
  EXPECT_THAT(run.violations(), ElementsAre("transactions: bug")) << "and no word of the group";
  EXPECT_EQ(run.first().clause, "hanging");
}

TEST(Transactions, WithoutVerificationTheSettingsAreToBlame) {
  ScriptedTransactions run({"transaction.partition.verification.enable=false"});
  run.begin();
  run.write();
  run.end(false);
  run.now = 10min;
  EXPECT_THAT(run.violations(), ElementsAre("transactions: settings"));
  EXPECT_THAT(run.first().advice, HasSubstr("verification.enable=true"));
}

TEST(Transactions, OneThatItsProducerStillWaitsForFailsLiveness) {
  ScriptedTransactions run;
  run.transact(true);
  run.begin();
  run.history.commit_asked(run.app);
  EXPECT_THAT(run.violations(), ElementsAre("liveness: bug"));
}

/// Pipeline "billing" reads orders-0, which holds one record. Its output is on no broker, so only
/// what its producer is told counts.
class ScriptedPipeline : public ScriptedRun {
 public:
  explicit ScriptedPipeline(bool exactly_once)
      : ScriptedRun(
            {"topics.receipts={}", "transaction.state.log.num.partitions=1",
             "expect.allow=liveness",
             fmt::format(
                 R"(pipelines.billing={{"from": "orders", "to": "receipts", "exactly_once": {}}})",
                 exactly_once)}),
        exactly_once_(exactly_once) {
    produce();
  }

  /// Reads the record from the start, and writes an output for it.
  void process(bool committed = true) {
    position(reader, 0, PositionSource::rewind);
    read(reader, 0, 1);
    if (exactly_once_) history.transaction_began(writer);
    const RecordId output = history.forwarded(writer, orders.name, Offset(0), RecordId(0), {});
    history.acknowledged(output, 0, Offset(output.value));
    if (!exactly_once_) return;
    if (committed) history.commit_asked(writer);
    history.transaction_ended(writer, committed);
  }

  /// Without liveness, which the missing output topic fails.
  std::vector<std::string> findings() {
    std::vector<std::string> found = violations();
    std::erase_if(found, [](const std::string& each) { return each.starts_with("liveness"); });
    return found;
  }

  ConsumerLife reader = start_reading();
  ProducerLife writer = history.producer_started("billing", "billing-1.1");

 private:
  bool exactly_once_;
};

TEST(Pipelines, AnAbortedOutputIsNoDuplicate) {
  ScriptedPipeline run(true);
  run.process(false);
  run.process();
  run.commit(run.reader, 1);
  EXPECT_THAT(run.findings(), IsEmpty());
}

TEST(Pipelines, AnInputThatReachesTheOutputTwiceIsDuplicated) {
  for (const bool exactly_once : {true, false}) {
    ScriptedPipeline run(exactly_once);
    run.process();
    run.process();
    EXPECT_THAT(run.findings(),
                ElementsAre(exactly_once ? "transactions: bug" : "duplicates: settings"));
    EXPECT_EQ(run.result.totals.records.duplicated, 1);
  }
}

TEST(Pipelines, AnInputThatIsCommittedPastHasAnOutput) {
  ScriptedPipeline run(true);
  run.process(false);
  run.commit(run.reader, 1);
  EXPECT_THAT(run.findings(), ElementsAre("transactions: bug"));
  EXPECT_EQ(run.first().clause, "never forwarded");
}

TEST(Pipelines, TheOffsetsOfAnAbortedTransactionDoNotCount) {
  ScriptedPipeline run(true);
  run.process();
  run.history.transaction_began(run.writer);
  run.history.offset_sent(run.writer, run.reader, run.orders.name, Offset(1));
  run.history.transaction_ended(run.writer, false);
  run.store_commit(1);
  EXPECT_THAT(run.findings(), ElementsAre("transactions: bug"));
  EXPECT_EQ(run.first().clause, "commit invented");
}

}  // namespace
}  // namespace faultline::scenario
