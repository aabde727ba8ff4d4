#pragma once

#include <memory>

#include "core/runtime/runtime.hpp"
#include "core/settings/zookeeper_settings.hpp"

namespace faultline::zookeeper {

/// One ZooKeeper server, alone or as a member of an ensemble. It exits as failed if it cannot
/// listen, read its data directory or write to it.
class Server final : public Service {
 public:
  Server(Runtime& runtime, ZooKeeperSettings settings);
  ~Server() override;

  /// Exits at once, since all that was acknowledged is on disk.
  void stop() override;

  /// Whether it is part of a quorum, and so takes clients.
  bool serving() const;
  /// Where clients connect, which the system picks if 0 was asked for. 0 if it could not listen.
  std::uint16_t client_port() const;

 private:
  class Member;
  std::unique_ptr<Member> member_;
};

}  // namespace faultline::zookeeper
