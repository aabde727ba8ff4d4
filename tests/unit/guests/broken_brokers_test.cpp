#include "core/wire/messages/produce.hpp"
#include "scenarios/checks/guests.hpp"
#include "tests/support/scripted_run.hpp"

namespace faultline::scenario {
namespace {

/// An idempotent guest, and a leader that does with its batches whatever the test says.
class ScriptedGuest : public testing::Test {
 protected:
  static wire::ProducerStamp stamp(std::int32_t sequence) {
    return {ProducerId(7), ProducerEpoch(0), sequence};
  }
  static wire::NewRecord record(std::string_view value) { return {.value = as_bytes(value)}; }

  Guests::Sequel send(std::string_view value, std::int32_t sequence) {
    wire::BatchBuilder batch;
    batch.add(record(value));
    const wire::ProduceRequest request{
        .topic_data = {{"orders", {{0, batch.build(stamp(sequence)).bytes()}}}}};
    wire::Decoder frame(body_of(wire::encode_request(request, version, 1, "guest")), {});
    const auto header = wire::decode_request_header(frame);
    return run.judge.guests().sent(GuestLine(0), header.value(), frame, WallTime());
  }
  Offset append(std::string_view value, std::int32_t sequence) {
    const Offset offset = run.orders.append(record(value), stamp(sequence));
    run.orders.commit();
    return offset;
  }
  static void acknowledge(const Guests::Sequel& sequel, Offset offset) {
    const wire::ProduceResponse response{{{"orders", {{.base_offset = offset}}}}};
    sequel(body_of(wire::encode_response<wire::ProduceRequest>(response, version, 1)));
  }
  void write(std::string_view value, std::int32_t sequence) {
    const Guests::Sequel sequel = send(value, sequence);
    acknowledge(sequel, append(value, sequence));
  }

  ScriptedRun run{{R"(processes={"guest": {}})"}};

 private:
  static constexpr std::int16_t version = 9;

  static Payload body_of(Payload frame) {
    frame.drop(sizeof(std::uint32_t));
    return frame;
  }
};

TEST_F(ScriptedGuest, BatchesInOrderAndOnceEachPass) {
  write("a", 0);
  write("b", 1);
  EXPECT_THAT(run.violations(), IsEmpty());
  EXPECT_EQ(run.result.totals.records.acked, 2);
}

TEST_F(ScriptedGuest, AnAcknowledgedBatchThatIsNotInTheLogIsABug) {
  write("a", 0);
  acknowledge(send("b", 1), Offset(1));
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
}

TEST_F(ScriptedGuest, ARetryThatIsStoredAgainIsABug) {
  send("a", 0);
  append("a", 0);
  write("a", 0);
  EXPECT_THAT(run.violations(), ElementsAre("duplicates: bug"));
}

TEST_F(ScriptedGuest, BatchesThatAreStoredOutOfSequenceAreABug) {
  write("a", 0);
  const Guests::Sequel late = send("b", 1);
  write("c", 2);
  acknowledge(late, append("b", 1));
  EXPECT_THAT(run.violations(), ElementsAre("ordering: bug"));
}

TEST_F(ScriptedGuest, AGapInTheSequenceOfAKnownProducerIsABug) {
  write("a", 0);
  send("b", 1);
  write("c", 2);
  EXPECT_THAT(run.violations(), ElementsAre("durability: bug"));
}

TEST_F(ScriptedGuest, ABatchThatIsAlteredOnItsWayIsABug) {
  write("a", 0);
  send("b", 1);
  append("B", 1);
  EXPECT_THAT(run.violations(), ElementsAre("integrity: bug"));
}

}  // namespace
}  // namespace faultline::scenario
