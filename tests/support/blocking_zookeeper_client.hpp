#pragma once

#include <string>
#include <vector>

#include "core/runtime/events.hpp"
#include "core/zookeeper/client.hpp"

namespace faultline::zookeeper {

/// A Client whose calls run its node, a SimulatedNode or a World&, until they have an answer.
template <class Node>
class BlockingClient {
 public:
  template <class... NodeArguments>
  explicit BlockingClient(ClientOptions options, NodeArguments&&... node_arguments)
      : node(std::forward<NodeArguments>(node_arguments)...),
        client(
            node.runtime(), std::move(options),
            [this](SessionEvent event) { session_events.push_back(event.type); },
            [this](const WatchEvent& event) { watch_events.push_back(event); }) {
    node.on_event = [this](const Event& event) {
      event.match([this](const event::ZooKeeperSessionEstablished& established) {
        credentials = {SessionId{established.session}, std::string(established.password)};
      });
    };
  }
  ~BlockingClient() { node.on_event = nullptr; }

  Result<std::string, Error> create(const std::string& path, const std::string& data = "",
                                    CreateMode mode = CreateMode::persistent) {
    return node.template await<Result<std::string, Error>>(
        [&](auto done) { return client.create(path, data, mode, std::move(done)); });
  }
  Error remove(const std::string& path, std::int32_t version = any_version) {
    return node.template await<Error>(
        [&](auto done) { return client.remove(path, version, std::move(done)); });
  }
  Result<Stat, Error> set(const std::string& path, const std::string& data,
                          std::int32_t version = any_version) {
    return node.template await<Result<Stat, Error>>(
        [&](auto done) { return client.set_data(path, data, version, std::move(done)); });
  }
  Result<std::vector<OpResult>, MultiError> multi(const std::vector<Op>& ops) {
    return node.template await<Result<std::vector<OpResult>, MultiError>>(
        [&](auto done) { return client.multi(ops, std::move(done)); });
  }
  Result<Stat, Error> exists(const std::string& path, Watch watch = Watch::no) {
    return node.template await<Result<Stat, Error>>(
        [&](auto done) { return client.exists(path, watch, std::move(done)); });
  }
  Result<NodeData, Error> get(const std::string& path, Watch watch = Watch::no) {
    return node.template await<Result<NodeData, Error>>(
        [&](auto done) { return client.get_data(path, watch, std::move(done)); });
  }
  Result<std::vector<std::string>, Error> children(const std::string& path,
                                                   Watch watch = Watch::no) {
    return node.template await<Result<std::vector<std::string>, Error>>(
        [&](auto done) { return client.get_children(path, watch, std::move(done)); });
  }
  Error sync() {
    return node.template await<Error>([&](auto done) { return client.sync(std::move(done)); });
  }
  void close() {
    node.template await<bool>([&](auto done) {
      return client.close([done = std::move(done)]() mutable { done(true); });
    });
  }

  /// Runs until `type` is the latest session event.
  [[nodiscard]] bool becomes(SessionEvent::Type type, Duration limit = 60s) {
    return node.run_until([&] { return !session_events.empty() && session_events.back() == type; },
                          limit);
  }

  Node node;
  Client client;
  /// Known if it connects before another client is made on its node.
  Credentials credentials;
  std::vector<SessionEvent::Type> session_events;
  std::vector<WatchEvent> watch_events;
};

}  // namespace faultline::zookeeper
