#include "core/group/roster.hpp"

#include <algorithm>

#include "core/runtime/assert.hpp"

namespace faultline::group {

std::optional<Bytes> Member::metadata(std::string_view protocol) const {
  for (const auto& offered : protocols) {
    if (offered.name == protocol) return offered.metadata;
  }
  return std::nullopt;
}

Member* Roster::find(const std::string& id) {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : &found->second;
}

Member* Roster::find_instance(const std::optional<std::string>& instance_id) {
  if (!instance_id) return nullptr;
  const auto found = member_of_instance_.find(*instance_id);
  return found == member_of_instance_.end() ? nullptr : find(found->second);
}

Result<Member*, wire::ErrorCode> Roster::identify(const std::string& id,
                                                  const std::optional<std::string>& instance_id) {
  Member* member = instance_id ? find_instance(instance_id) : find(id);
  if (member == nullptr) return wire::ErrorCode::unknown_member_id;
  if (member->id != id) return wire::ErrorCode::fenced_instance_id;
  return member;
}

Member& Roster::add(Member member) {
  FAULTLINE_ASSERT(!find(member.id) && !find_instance(member.instance_id),
                   "member {} is in its group twice", member.id);
  if (member.instance_id) member_of_instance_[*member.instance_id] = member.id;
  if (members_.empty()) leader_ = member.id;
  std::string id = member.id;
  return members_.emplace(std::move(id), std::move(member)).first->second;
}

Member Roster::remove(Member& member) {
  Member removed = std::move(members_.extract(member.id).mapped());
  if (removed.instance_id) member_of_instance_.erase(*removed.instance_id);
  if (leader_ == removed.id) leader_ = members_.empty() ? "" : members_.begin()->first;
  return removed;
}

Member& Roster::rename(Member& member, std::string id) {
  const bool leads = leader_ == member.id;
  Member renamed = remove(member);
  renamed.id = std::move(id);
  if (leads) leader_ = renamed.id;
  return add(std::move(renamed));
}

bool Roster::elect_joined_leader() {
  if (const Member* leader = find(leader_); leader != nullptr && leader->awaiting_join) return true;
  for (const auto& [id, member] : members_) {
    if (!member.awaiting_join) continue;
    leader_ = id;
    return true;
  }
  return false;
}

std::int64_t Roster::joined_count() const {
  return std::count_if(members_.begin(), members_.end(),
                       [](const auto& entry) { return entry.second.awaiting_join.has_value(); });
}

Duration Roster::rebalance_timeout() const {
  Duration longest{};
  for (const auto& [id, member] : members_) longest = std::max(longest, member.rebalance_timeout);
  return longest;
}

bool Roster::all_support(std::string_view protocol) const {
  return std::all_of(members_.begin(), members_.end(), [&](const auto& entry) {
    return entry.second.metadata(protocol).has_value();
  });
}

std::string Roster::select_protocol() const {
  const Protocols& preferred = members_.at(leader_).protocols;
  std::map<std::string_view, int> votes;
  for (const auto& protocol : preferred) {
    if (all_support(protocol.name)) votes[protocol.name] = 0;
  }
  FAULTLINE_ASSERT(!votes.empty(), "the members led by {} share no protocol", leader_);
  for (const auto& [id, member] : members_) {
    const auto favourite =
        std::find_if(member.protocols.begin(), member.protocols.end(),
                     [&](const auto& protocol) { return votes.contains(protocol.name); });
    ++votes[favourite->name];
  }
  return std::max_element(
             preferred.begin(), preferred.end(),
             [&](const auto& a, const auto& b) { return votes[a.name] < votes[b.name]; })
      ->name;
}

}  // namespace faultline::group
