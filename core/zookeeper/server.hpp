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

 private:
  class Member;
  std::unique_ptr<Member> member_;
};

}  // namespace faultline::zookeeper
