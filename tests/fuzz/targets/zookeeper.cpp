/// Three ways into a running ZooKeeper server: its client port, its peers and its files.

#include "core/zookeeper/server.hpp"
#include "core/zookeeper/server/file_format.hpp"
#include "core/zookeeper/server/peer_messages.hpp"
#include "core/zookeeper/server/tree.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/simulated_node.hpp"
#include "tests/support/test_socket.hpp"

namespace faultline::fuzz {
namespace {

using namespace zookeeper;

constexpr std::uint16_t peer_port = 2888;

/// Server 1, not yet started. Its clients are on the machine "fuzzer", as is any server 2.
class ServerUnderTest {
 public:
  explicit ServerUnderTest(int ensemble_size = 1) {
    settings_.peers = {{1, {"server", peer_port}}, {2, {"fuzzer", peer_port}}};
    settings_.peers.resize(ensemble_size);
  }

  void start() {
    server_.reset();
    node.kill_and_restart();
    node.execute([&] { server_.emplace(node.runtime(), settings_); });
    simulation.run_for(100ms);
  }
  bool serving() { return node.process().running() && server_->serving(); }

  void send(TestSocket& socket, const Bytes& frame) {
    socket.connection->send(with_size(frame));
    simulation.run_for(100ms);
  }

  /// Each frame after one that ended the connection goes to a new one. True if none did.
  bool serve_client(const std::vector<Bytes>& frames) {
    std::deque<TestSocket> sockets;
    for (const Bytes& frame : frames) {
      if (sockets.empty() || sockets.back().closed) {
        sockets.emplace_back(fuzzer.runtime(), settings_.client_endpoint);
      }
      send(sockets.back(), frame);
    }
    return !sockets.front().closed;
  }

  sim::Simulation simulation;
  SimulatedNode node{simulation, "server"};
  SimulatedNode fuzzer{simulation, "fuzzer"};

 private:
  ZooKeeperSettings settings_{
      .data_dir = "/d", .client_endpoint = {"server", 2181}, .snap_count = 8};
  std::optional<Server> server_;
};

Multi<Op> some_writes() {
  return {{Op::create("/a", "x"), Op::create("/a/e", "", CreateMode::ephemeral),
           Op::set_data("/a", "y"), Op::check("/a", 1), Op::remove("/a/e")}};
}

std::vector<Bytes> client_frames() {
  using enum OpCode;
  const auto request = [](OpCode code, const auto&... body) {
    return without_size(frame_of(RequestHeader{1, code}, body...));
  };
  return {without_size(frame_of(ConnectRequest{.timeout = 4s})),
          request(exists, ReadRequest{"/a", true}),
          request(multi, some_writes()),
          request(get_children2, ReadRequest{"/a", true}),
          request(get_data, ReadRequest{"/a", true}),
          request(create2, Op::create("/a/s", "", CreateMode::ephemeral_sequential)),
          request(set_acl, Op{.code = set_acl, .path = "/a", .acl = {Acl{}}}),
          request(get_acl, std::string("/a")),
          request(set_watches, SetWatches{Zxid{1}, {"/a"}, {"/b"}, {"/"}}),
          request(sync, std::string("/")),
          request(ping)};
}

/// Each part is a frame. No client can stop the server, or keep it from starting again.
bool serve_clients(const Bytes& input) {
  ServerUnderTest server;
  server.start();
  const bool understood = server.serve_client(split_parts(input));
  server.simulation.run_for(7s);
  FAULTLINE_ASSERT(server.serving(), "a client stopped the server");
  server.start();
  FAULTLINE_ASSERT(server.serving(), "the server did not start again");
  return understood;
}

std::vector<Bytes> client_seeds() { return {join_parts(client_frames())}; }

/// Each part is a frame from server 2, on the latest connection between the two. A FollowerInfo
/// or an Enquiry opens a new one.
bool hear_peer(const Bytes& input) {
  ServerUnderTest server(2);
  TestListener peer(server.fuzzer.runtime(), peer_port);
  server.start();
  for (const Bytes& frame : split_parts(input)) {
    const auto message = decode_peer_message(frame);
    if (message && (std::holds_alternative<FollowerInfo>(*message) ||
                    std::holds_alternative<Enquiry>(*message))) {
      server.simulation.run_for(200ms);
      peer.accepted.emplace_back(server.fuzzer.runtime(), Endpoint{"server", peer_port});
    }
    server.send(peer.accepted.back(), frame);
  }
  const bool joined = server.serving();
  server.serve_client(client_frames());
  server.simulation.run_for(7s);
  return joined;
}

constexpr SessionId some_session{7};

Transaction opening() {
  return {.position = {Zxid::of(1, 1)},
          .kind = Transaction::Kind::open_session,
          .session = some_session,
          .terms = {"password", 4s}};
}

Transaction writing() {
  return {.position = {Zxid::of(1, 2)}, .session = some_session, .ops = some_writes()};
}

Bytes image_with_session() {
  Tree tree;
  tree.apply(opening());
  return tree.image().flatten();
}

std::vector<Bytes> peer_seeds() {
  using enum PeerStatus::State;
  const auto story = [](const auto&... messages) {
    return join_parts({without_size(encode_peer_message(messages))...});
  };
  const ServerId two(2);
  const Zxid last = writing().zxid();
  const Submission open{.kind = Submission::Kind::open_session, .terms = opening().terms};
  return {story(PeerStatus{two, leading}, NewEpoch{1}, NewLeader{.transactions = {opening()}},
                Proposal{writing()}, Commit{last}, Ping{}, Ruling{.zxid = last}),
          story(PeerStatus{two, leading}, NewEpoch{1}, NewLeader{image_with_session()},
                Proposal{writing()}, Commit{last}),
          story(PeerStatus{.server = two, .state = looking, .vote = ServerId(1)}, FollowerInfo{two},
                AckEpoch{}, Ack{}, open, Submission{.session = some_session, .ops = some_writes()},
                Ack{last}, Ping{{some_session}})};
}

/// The first part is the snapshot's record, and the others are the log's. The server may refuse
/// them. The whole input is also read as a file.
bool recover_tree(const Bytes& input) {
  std::ignore = read_records(input, FileKind::log);
  const std::vector<Bytes> records = split_parts(input);
  Payload snapshot = file_header(FileKind::snapshot);
  Payload log = file_header(FileKind::log);
  for (const Bytes& record : records) {
    if (!record.empty()) (&record == &records.front() ? snapshot : log).append(file_record(record));
  }
  ServerUnderTest server;
  Disk& disk = server.node.disk();
  FAULTLINE_ASSERT(
      !disk.make_directory("/d") &&
          !(*disk.open("/d/snapshot.0000000001", OpenMode::create))->append(snapshot) &&
          !(*disk.open("/d/log.0000000001", OpenMode::create))->append(log),
      "cannot write the files");
  server.start();
  if (!server.serving()) return false;
  server.serve_client(client_frames());
  server.simulation.run_for(7s);
  return true;
}

std::vector<Bytes> file_seeds() {
  const auto record = [](const LogRecord& content) { return encode(content, jute).flatten(); };
  return {
      join_parts({image_with_session(), record({.kind = LogRecord::Kind::epochs, .epochs = {1, 1}}),
                  record({.transaction = writing()}),
                  record({.kind = LogRecord::Kind::truncation, .keep = opening().position}),
                  record({.transaction = writing()})})};
}

}  // namespace

Target zookeeper_clients() { return {"zookeeper-clients", serve_clients, client_seeds}; }
Target zookeeper_peers() { return {"zookeeper-peers", hear_peer, peer_seeds}; }
Target zookeeper_files() { return {"zookeeper-files", recover_tree, file_seeds}; }

}  // namespace faultline::fuzz
