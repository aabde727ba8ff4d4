#pragma once

#include <set>

#include "core/zookeeper/server/role.hpp"

namespace faultline::zookeeper {

/// ZAB from a follower's side. See peer_messages.hpp for the steps.
class Follower final : public Role {
 public:
  Follower(Context context, const ZooKeeperPeer& leader);

 private:
  enum class Phase { discovery, promising, synchronisation, broadcast };

  void submit(Submission submission) override;
  void touch(SessionId session) override { touched_.insert(session); }
  void on_message(PeerLink& link, PeerMessage message) override;
  void on_lost(PeerLink& link, std::string_view reason) override;

  /// Each says whether the message was in order.
  bool handle(const NewEpoch& offer);
  bool handle(NewLeader& plan);
  bool handle(Proposal& proposal);
  bool handle(const Commit& commit);
  bool handle(const Ruling& ruling);
  bool handle(const Ping& ping);

  /// False if it does not follow from our history.
  bool log_diff();
  void acknowledge_when_durable();
  void send(const PeerMessage& message);

  std::optional<PeerLink> link_;
  Phase phase_ = Phase::discovery;
  /// What came with NewLeader, until it is logged.
  std::vector<Transaction> diff_;
  std::optional<Zxid> acknowledged_;
  std::set<SessionId> touched_;
};

}  // namespace faultline::zookeeper
