#pragma once

#include <memory>

#include "core/broker/status.hpp"
#include "core/runtime/runtime.hpp"
#include "core/runtime/scope.hpp"
#include "core/settings/broker_settings.hpp"

namespace faultline::broker {

class Handover;
class Membership;
class Server;

/// A Kafka broker, from start to clean stop. It changes nothing in its data directory until
/// ZooKeeper has shown that the directory is this cluster's. Like Kafka with one log
/// directory, it exits on any disk error. When it finds a log damaged, it starts over in place as
/// if it had been killed, and so fetches from its peers what recovery cuts away.
class Broker final : public Service {
 public:
  /// `before_first_change` is called once the directory is known to be the broker's to use.
  Broker(Runtime& runtime, BrokerSettings settings, Callback<> before_first_change = {});
  ~Broker() override;

  void stop() override;

  /// From when the controller has confirmed its registration, and held the elections that waited
  /// for this broker, until its session or it ends.
  bool ready() const;
  /// Walks every partition of the cluster.
  Status status() const;
  /// A port of 0 is the listener's own once it listens.
  const BrokerSettings& settings() const { return settings_; }

 private:
  void find_cluster(std::string cluster_id, Callback<> on_found);
  void claim_directory();
  void recover_logs();
  void serve();
  void shut_down();
  void on_storage_error(std::error_code error);
  void start_over();
  void halt(std::error_code disk_error);

  Runtime& runtime_;
  BrokerSettings settings_;
  bool stopping_ = false;
  /// From finding damage until the logs are recovered again. No stop can be clean meanwhile.
  bool damaged_ = false;
  /// The registration under which it has said that it is ready. Later elections do not undo that.
  mutable BrokerEpoch ready_as_;
  std::unique_ptr<Membership> membership_;
  std::unique_ptr<log::LogStore> store_;
  std::unique_ptr<Node> node_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Handover> handover_;
  /// The steps of the start, or of the stop.
  Scope scope_;
};

}  // namespace faultline::broker
