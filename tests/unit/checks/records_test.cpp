#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

const std::string no_idempotence = "enable.idempotence=false";
const std::string one_in_flight = "max.in.flight.requests.per.connection=1";

void write_twice(ScriptedRun& run) {
  const RecordId id = run.send();
  run.append(id);
  run.deliver(id);
}

void write_out_of_order(ScriptedRun& run) {
  const RecordId first = run.send();
  run.produce();
  run.deliver(first);
}

TEST(Duplicates, ASecondCopyIsABugWithIdempotence) {
  ScriptedRun run;
  write_twice(run);
  EXPECT_THAT(run.violations(), ElementsAre("duplicates: bug"));
  EXPECT_EQ(run.first().message, "1 duplicate record in orders-0 (offset 1)");
  EXPECT_EQ(run.result.totals.records.duplicated, 1);
}

TEST(Duplicates, WithoutIdempotenceTheAdviceListsAllThatItTakes) {
  ScriptedRun run({"acks=1"});
  write_twice(run);
  EXPECT_THAT(run.violations(), ElementsAre("duplicates: settings"));
  EXPECT_THAT(run.first().advice, HasSubstr("--set enable.idempotence=true --set acks=all"));
}

TEST(Duplicates, BrokersThatForgetProducersSoonAllowThem) {
  ScriptedRun run({"producer.id.expiration.ms=1000"});
  write_twice(run);
  EXPECT_THAT(run.violations(), ElementsAre("duplicates: settings"));
}

TEST(Ordering, OrderIsPromisedWithIdempotenceOrOneRequestInFlight) {
  const auto violations_under = [](const std::vector<std::string>& settings) {
    ScriptedRun run(settings);
    write_out_of_order(run);
    return run.violations();
  };
  EXPECT_THAT(violations_under({}), ElementsAre("ordering: bug"));
  EXPECT_THAT(violations_under({no_idempotence, one_in_flight}), ElementsAre("ordering: bug"));
  EXPECT_THAT(violations_under({no_idempotence}), ElementsAre("ordering: settings"));
}

TEST(Ordering, OnlyFirstCopiesCount) {
  ScriptedRun run({no_idempotence, one_in_flight});
  const RecordId resent = run.send();
  run.deliver(resent);
  run.produce();
  run.append(resent);
  run.orders.commit();
  EXPECT_THAT(run.violations(), ElementsAre("duplicates: settings"));
}

TEST(Ordering, TwoLivesOfAProducerHaveNoOrderBetweenThem) {
  ScriptedRun run;
  const RecordId from_first_life = run.send();
  run.app = run.history.producer_started("app", "app-1.2");
  run.produce();
  run.deliver(from_first_life);
  EXPECT_THAT(run.violations(), IsEmpty());
}

TEST(Ordering, AConsumerMayNotGoBackOrSkip) {
  ScriptedRun run({with_group});
  const ConsumerLife member = run.start_reading();
  run.produce(4);
  run.read(member, 0, 1);
  run.read(member, 2, 4);
  run.read(member, 1, 2);
  EXPECT_THAT(run.violations(), ElementsAre("ordering: bug", "ordering: bug"));
  EXPECT_EQ(run.first().message, "billing-1.1 went back in orders-0, from offset 4 to 1");
  EXPECT_THAT(run.result.violations[1].message, HasSubstr("skipped ahead"));
}

TEST(Ordering, RereadingAfterARebalanceIsLawful) {
  ScriptedRun run({with_group});
  const ConsumerLife first = run.start_reading();
  run.produce(4);
  run.read(first, 0, 4);
  run.commit(first, 1);
  const ConsumerLife second = run.join("billing-2.1", 2);
  run.position(second, 1, PositionSource::committed);
  run.read(second, 1, 4);
  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.result.totals.records.consumed, 4);
  EXPECT_EQ(run.result.totals.records.redelivered, 3);
}

TEST(Ordering, TheLatestOffsetFallsOnlyOnADeposedLeader) {
  for (const auto& [epoch, lawful] : {std::pair{0, true}, std::pair{2, false}}) {
    ScriptedRun run;
    run.produce(5);
    const TopicPartition& orders = run.orders.name;
    run.judge.observe(event::LatestOffsetServed{BrokerId(2), orders, LeaderEpoch(1), Offset(5)});
    run.judge.observe(
        event::LatestOffsetServed{BrokerId(3), orders, LeaderEpoch(epoch), Offset(3)});
    EXPECT_EQ(run.violations(),
              lawful ? std::vector<std::string>{} : std::vector<std::string>{"ordering: bug"});
  }
}

TEST(Ordering, AKeyStaysOnItsPartition) {
  ScriptedRun run({"partitions=2"});
  const ScriptedPartition other(run.judge, {"orders", 1});
  run.deliver(run.send(KeyNumber(3)));
  run.history.acknowledged(run.send(KeyNumber(4)), 1, Offset(0));
  run.history.acknowledged(run.send(KeyNumber(3)), 1, Offset(1));
  EXPECT_THAT(run.violations(), ElementsAre("ordering: bug"));
  EXPECT_EQ(run.first().message, "key k3 went to orders-1 after going to partition 0");
}

TEST(Integrity, WhatIsReadHasToBeWhatWasSent) {
  const auto message_on = [](auto tamper) {
    ScriptedRun run({with_group});
    const RecordId id = run.send(KeyNumber(1));
    run.deliver(id);
    const Bytes value = make_value(id, run.shape());
    RecordContent record{id, as_bytes("k1"), value.view()};
    tamper(record);
    run.history.polled(run.start_reading(), run.orders.name, Offset(0), record);
    return run.violations().empty() ? "" : run.first().message;
  };
  EXPECT_EQ(message_on([](RecordContent&) {}), "");
  EXPECT_EQ(message_on([](RecordContent& record) { record.value = record.value.subspan(1); }),
            "billing-1.1 read a record with an altered value, at offset 0 of orders-0");
  EXPECT_THAT(message_on([](RecordContent& record) { record.key.reset(); }),
              HasSubstr("altered key"));
  EXPECT_THAT(message_on([](RecordContent& record) { record.id = RecordId(9); }),
              HasSubstr("nobody sent"));
}

TEST(Integrity, ARecordAtAnAbsurdOffsetIsRefusedWithoutATableThatLarge) {
  ScriptedRun run({with_group});
  run.produce();
  const ConsumerLife member = run.start_reading();
  run.read(member, 0, 1);
  run.history.polled(member, run.orders.name, Offset(1LL << 50), {.id = RecordId(0)});
  EXPECT_THAT(run.violations(), ElementsAre("integrity: bug"));
}

TEST(Integrity, ARecordStaysInItsTopic) {
  ScriptedRun run({R"(topics.other={})", R"(producers.stray={"topic":"other","size":20})"});
  run.produce();
  run.app = run.history.producer_started("stray", "stray-1.1");
  run.append(run.send());
  run.violations();
  EXPECT_THAT(run.first().message, HasSubstr("sent to another topic"));
}

TEST(Integrity, ManyAlteredRecordsAreOneViolation) {
  ScriptedRun run;
  run.produce();
  run.history.producer_ended(run.app);
  for (int i = 0; i < 3; ++i) run.append(run.send(), Bytes::copy_of("not what was sent"));
  run.orders.commit();
  EXPECT_THAT(run.violations(), ElementsAre("integrity: bug"));
  EXPECT_EQ(run.first().message,
            "the final log holds a record with an altered value, at offset 1 "
            "of orders-0 (and 2 more like it)");
}

TEST(Integrity, OneOffsetNeverShowsTwoRecords) {
  ScriptedRun run({with_group});
  const ConsumerLife member = run.start_reading();
  run.append(run.send());
  run.read(member, 0, 1);
  run.history.producer_ended(run.app);
  run.orders.elect(2, {2, 3});
  run.produce();
  run.orders.repair();
  run.position(member, 0, PositionSource::truncation);
  run.read(member, 0, 1);
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug", "integrity: bug"));
  EXPECT_EQ(run.result.violations[1].message,
            "1 record took the place of one that had been read, in orders-0 (offset 0)");
}

TEST(Integrity, TheFinalLogHasToParse) {
  const auto message_on = [](auto damage) {
    ScriptedRun run;
    run.produce();
    std::string log(run.orders.logs[1][0].bytes().text());
    damage(log);
    run.judge.final_log(run.orders.name, Offset(0), Bytes::copy_of(log));
    run.violations_without_final_logs();
    std::string messages;
    for (const Violation& violation : run.result.violations) messages += violation.message;
    return messages;
  };
  EXPECT_THAT(message_on([](std::string& log) { log[30] ^= 1; }), HasSubstr("wrong checksum"));
  EXPECT_THAT(message_on([](std::string& log) { log += "junk"; }), HasSubstr("not a batch"));
  EXPECT_THAT(message_on([](std::string& log) { log += log; }), HasSubstr("offsets that go back"));
  EXPECT_THAT(message_on([](std::string& log) { log[wire::batch_header_size] = 0x7e; }),
              HasSubstr("do not parse"));
}

TEST(Integrity, ASendHasOneAnswer) {
  ScriptedRun run;
  run.produce();
  run.history.failed(RecordId(0), 0, "REQUEST_TIMED_OUT");
  EXPECT_THAT(run.violations(), ElementsAre("integrity: bug"));
}

}  // namespace
}  // namespace faultline::scenario
