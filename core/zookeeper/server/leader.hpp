#pragma once

#include "core/zookeeper/server/role.hpp"
#include "core/zookeeper/server/sequencer.hpp"

namespace faultline::zookeeper {

/// ZAB from the leader's side. See peer_messages.hpp for the steps. Followers can join at any time,
/// and one that comes late goes through the same steps without waiting for others.
class Leader final : public Role {
 public:
  explicit Leader(Context context);

  void add_follower(std::unique_ptr<PeerLink> link, const FollowerInfo& info);

 private:
  enum class Phase {
    gathering,        ///< a quorum's accepted epochs
    promising,        ///< writing the new epoch to our own disk
    discovery,        ///< waiting for a quorum to accept it
    synchronisation,  ///< waiting for a quorum to hold our history
    broadcast,
  };

  struct Learner {
    std::unique_ptr<PeerLink> link;
    /// Never used twice, unlike the server's id.
    std::uint64_t route = 0;
    std::uint32_t accepted_epoch = 0;
    std::optional<AckEpoch> promise;
    /// It has been sent our history, and gets every proposal since.
    bool streaming = false;
    std::optional<Zxid> acknowledged;
  };

  void submit(Submission submission) override;
  void touch(SessionId session) override;
  void on_message(PeerLink& link, PeerMessage message) override;
  void on_lost(PeerLink& link, std::string_view reason) override;

  /// Each says whether the message was in order.
  bool handle(Learner& learner, const AckEpoch& promise);
  bool handle(Learner& learner, const Ack& ack);
  bool handle(Learner& learner, Submission& submission);
  bool handle(Learner& learner, const Ping& ping);

  void choose_epoch();
  void conclude_discovery();
  void synchronise(Learner& learner);
  void advance();
  void establish();
  void send_commit(Learner& learner);

  void decide(Learner* origin, Submission submission);
  void propose(Transaction transaction);
  void expire_sessions();
  void ping();

  /// Whether this server and the learners that satisfy `counts` are a quorum.
  template <class Predicate>
  bool has_quorum(Predicate counts) const;
  std::size_t quorum() const { return quorum_of(settings_.peers.size()); }
  Sequencer::Now now() const;

  Phase phase_ = Phase::gathering;
  std::uint32_t epoch_ = 0;
  std::map<ServerId, Learner> learners_;
  std::uint64_t last_route_ = 0;
  std::optional<Sequencer> sequencer_;
  Timer deadline_;
  Timer ping_;
  Timer expiry_;
};

}  // namespace faultline::zookeeper
