#pragma once

#include <memory>

#include "core/runtime/runtime.hpp"
#include "core/runtime/scope.hpp"
#include "core/settings/broker_settings.hpp"

namespace faultline::log {
class LogStore;
}

namespace faultline::broker {

class Handover;
class Membership;
class Server;
struct Node;

/// A Kafka broker, from start to clean stop. It changes nothing in its data directory until
/// ZooKeeper has shown that the directory is this cluster's. Like Kafka with one log
/// directory, it exits on any disk error.
class Broker final : public Service {
 public:
  Broker(Runtime& runtime, BrokerSettings settings);
  ~Broker() override;

  void stop() override;

 private:
  void claim_directory();
  void recover_logs();
  void serve();
  void shut_down();
  void halt(std::error_code disk_error);

  Runtime& runtime_;
  BrokerSettings settings_;
  bool stopping_ = false;
  std::unique_ptr<Membership> membership_;
  std::unique_ptr<log::LogStore> store_;
  std::unique_ptr<Node> node_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Handover> handover_;
  /// The steps of the start, or of the stop.
  Scope scope_;
};

}  // namespace faultline::broker
