#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/zookeeper/server/file_format.hpp"
#include "core/zookeeper/server/peer_messages.hpp"
#include "core/zookeeper/server/requests.hpp"

namespace faultline::zookeeper {
namespace {

using namespace std::string_view_literals;

std::string any_text() { return *rc::gen::arbitrary<std::string>(); }

Multi<Op> any_multi() {
  Multi<Op> multi;
  for (int count = *rc::gen::inRange(0, 6); count > 0; --count) {
    const std::string path = any_text();
    const std::string data = any_text();
    const auto version = *rc::gen::arbitrary<std::int32_t>();
    const std::array choices{Op::create(path, data, CreateMode{version & 3}),
                             Op::remove(path, version), Op::set_data(path, data, version),
                             Op::check(path, version)};
    multi.steps.push_back(choices[*rc::gen::inRange(0, 4)]);
  }
  return multi;
}

Payload cut_short(Payload whole) {
  return whole.take(*rc::gen::inRange<std::size_t>(0, whole.size()));
}

RC_GTEST_PROP(ZooKeeperCodec, AServerReadsTheMultiThatAClientWrote, ()) {
  const Multi<Op> multi = any_multi();
  const Payload body = wire::encode(multi, jute);
  const bool same = parse_request({1, OpCode::multi}, body).ops == multi;
  RC_ASSERT(same);
  const bool refused = parse_request({1, OpCode::multi}, cut_short(body)).flaw != Error::ok;
  RC_ASSERT(refused);
}

RC_GTEST_PROP(ZooKeeperCodec, AFollowerReadsTheProposalThatALeaderWrote, ()) {
  Transaction transaction{.position = {Zxid{*rc::gen::arbitrary<std::int64_t>()}, 7}};
  transaction.ops = any_multi();
  if (*rc::gen::arbitrary<bool>()) {
    transaction.kind = Transaction::Kind::open_session;
    transaction.terms = {any_text(), Millis(4000)};
  }
  Payload frame = encode_peer_message(Proposal{transaction});
  frame.drop(sizeof(std::int32_t));
  const bool same = std::get<Proposal>(*decode_peer_message(frame)).transaction == transaction;
  RC_ASSERT(same);
  RC_ASSERT(!decode_peer_message(cut_short(frame)).has_value());
}

RC_GTEST_PROP(ZooKeeperCodec, ALogIsReadUpToItsFirstDamagedRecord, ()) {
  const auto bodies = *rc::gen::nonEmpty(
      rc::gen::container<std::vector<std::string>>(rc::gen::nonEmpty<std::string>()));
  const auto victim = *rc::gen::inRange<std::size_t>(0, bodies.size());
  Payload file = file_header(FileKind::log);
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    std::string record(file_record(Bytes::copy_of(bodies[index])).flatten().text());
    if (index == victim && *rc::gen::arbitrary<bool>()) {
      record.assign(record.size(), '\0');
    } else if (index == victim) {
      record[*rc::gen::inRange<std::size_t>(0, record.size())] ^= 0x10;
    }
    file.append(Bytes::copy_of(record));
  }
  const auto records = *read_records(file.flatten(), FileKind::log);
  RC_ASSERT(records.size() == victim);
  for (std::size_t index = 0; index < victim; ++index) {
    RC_ASSERT(std::string(records[index].text()) == bodies[index]);
  }
}

TEST(ZooKeeperCodec, AFileOfAnotherFormatIsRefused) {
  EXPECT_EQ(read_records(Bytes::copy_of("FZLG\0\0\0\2"sv), FileKind::log).error(),
            "it has format 2, and this build reads format 1; run a newer version");
  EXPECT_FALSE(read_records(file_header(FileKind::snapshot).flatten(), FileKind::log));
}

TEST(ZooKeeperCodec, MessagesHaveApacheZooKeepersLayout) {
  EXPECT_EQ(wire::encode(ConnectResponse{}, jute).size(), 37U);
  EXPECT_EQ(wire::encode(Stat{}, jute).size(), 68U);
  EXPECT_EQ(wire::encode(Multi<Op>{{Op::check("/a", 5)}}, jute).flatten().text(),
            "\0\0\0\15\0\377\377\377\377"
            "\0\0\0\2/a\0\0\0\5"
            "\377\377\377\377\1\377\377\377\377"sv);
}

TEST(ZooKeeperCodec, AnOldClientMayLeaveOutTheReadOnlyFlag) {
  const ConnectRequest request{.timeout = Millis(6000)};
  Payload bytes = wire::encode(request, jute);
  EXPECT_EQ(bytes.size(), 45U);
  EXPECT_EQ(wire::decode<ConnectRequest>(bytes.take(44), jute), request);
}

}  // namespace
}  // namespace faultline::zookeeper
