#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/runtime/result.hpp"
#include "core/runtime/time.hpp"
#include "core/wire/messages/join_group.hpp"

namespace faultline::group {

/// Stands for a request that has yet to be answered.
using Ticket = Id<struct TicketTag, std::int64_t>;

using Protocols = std::vector<wire::JoinGroupRequest::Protocol>;

struct Member {
  std::string id;
  std::optional<std::string> instance_id;
  std::string client_id;
  std::string client_host;
  Duration session_timeout{};
  Duration rebalance_timeout{};
  Protocols protocols;
  Bytes assignment;

  Instant expires_at;
  std::optional<Ticket> awaiting_join;
  std::optional<Ticket> awaiting_sync;
  /// It has not been part of a generation yet.
  bool is_new = false;
  /// It has not sent SyncGroup in this generation.
  bool owes_sync = false;

  /// A member cannot send heartbeats while its request waits, so its session then stands still.
  /// A newcomer's does not: its client may have given up and joined again under another id.
  bool can_expire() const { return is_new || (!awaiting_join && !awaiting_sync); }
  void renew(Instant now) {
    if (!is_new) expires_at = now + session_timeout;
  }
  /// None if the member does not support `protocol`.
  std::optional<Bytes> metadata(std::string_view protocol) const;
};

/// A group's members, and what follows from the set of them.
class Roster {
 public:
  using Members = std::map<std::string, Member>;

  Members& all() { return members_; }
  const Members& all() const { return members_; }
  bool empty() const { return members_.empty(); }
  std::int64_t size() const { return std::ssize(members_); }
  /// Empty only while the roster is.
  const std::string& leader() const { return leader_; }

  Member* find(const std::string& id);
  Member* find_instance(const std::optional<std::string>& instance_id);
  /// The member that a request speaks for. An instance id belongs to its latest member alone.
  Result<Member*, wire::ErrorCode> identify(const std::string& id,
                                            const std::optional<std::string>& instance_id);

  /// Both of its ids must be free.
  Member& add(Member member);
  Member remove(Member& member);
  /// The member keeps all else, its leadership too.
  Member& rename(Member& member, std::string id);
  void set_leader(const Member& member) { leader_ = member.id; }

  /// Sees to it that the leader is among those who have joined. False if nobody has.
  bool elect_joined_leader();
  std::int64_t joined_count() const;
  Duration rebalance_timeout() const;

  bool all_support(std::string_view protocol) const;
  /// Each member votes for its favourite among the protocols that all support. The leader's
  /// preference settles a tie. There has to be a member.
  std::string select_protocol() const;

 private:
  Members members_;
  std::map<std::string, std::string> member_of_instance_;
  std::string leader_;
};

}  // namespace faultline::group
