#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/broker/api_table.hpp"

namespace faultline::broker {

/// A broker's listeners, and the connections that they have accepted.
class Server {
 public:
  explicit Server(Node& node);

  /// Gives the port, which the system picks if 0 was asked for.
  Result<std::uint16_t> listen(const Endpoint& endpoint, Audience audience);
  std::size_t connections() const { return callers_.size(); }

 private:
  void accept(std::unique_ptr<Connection> connection, Audience audience);

  Node& node_;
  ApiTable apis_;
  std::vector<std::unique_ptr<Listener>> listeners_;
  std::uint64_t accepted_ = 0;
  std::map<std::uint64_t, Caller> callers_;
};

}  // namespace faultline::broker
