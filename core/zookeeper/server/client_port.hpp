#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/runtime/runtime.hpp"
#include "core/zookeeper/server/four_letter_words.hpp"

namespace faultline::zookeeper {

/// Holds each new connection until its first four bytes tell a client from a four-letter word. It
/// answers the words itself, so they work while the server has no quorum.
class ClientPort {
 public:
  struct Handlers {
    std::function<std::optional<ServerStatus>()> status;
    /// The connection delivers its stream from the first byte.
    Network::Acceptor on_client;
  };

  ClientPort(Clock& clock, Handlers handlers);
  ~ClientPort();

  void accept(std::unique_ptr<Connection> connection);

 private:
  class Arrival;

  void classify(std::uint64_t id, std::string_view opening);

  Clock& clock_;
  Handlers handlers_;
  std::map<std::uint64_t, std::unique_ptr<Arrival>> arrivals_;
  std::uint64_t accepted_ = 0;
};

}  // namespace faultline::zookeeper
