#include <algorithm>

#include "core/client/consumer/assignors.hpp"

namespace faultline::client {

namespace {

/// Spreads partitions over members, all known by their numbers.
///
/// A member can pass a partition to any subscriber of its topic, who can pass on one of its own. No
/// such chain from a member to one with two partitions fewer means that no spread is more even.
class Balancer {
 public:
  /// Partitions by topic.
  using Pile = std::map<std::size_t, std::vector<std::int32_t>>;

  struct Hand {
    Pile kept;   ///< the member reads these now
    Pile fresh;  ///< these are new to it, so it costs nothing to pass them on
    std::int64_t load = 0;
  };

  /// `subscribers` has the members for each topic.
  Balancer(std::size_t members, std::vector<std::vector<std::size_t>> subscribers)
      : hands_(members), subscribers_(std::move(subscribers)) {}

  void keep(std::size_t member, std::size_t topic, std::int32_t partition) {
    hands_[member].kept[topic].push_back(partition);
    ++hands_[member].load;
  }

  void deal(std::size_t topic, std::int32_t partition) {
    const auto& takers = subscribers_[topic];
    if (takers.empty()) return;
    give(*std::min_element(takers.begin(), takers.end(),
                           [&](std::size_t a, std::size_t b) { return load(a) < load(b); }),
         topic, partition);
  }

  const std::vector<Hand>& balance() {
    even_out(Moving::fresh);
    even_out(Moving::any);
    return hands_;
  }

 private:
  enum class Moving { fresh, any };

  /// A member that a search has reached, with a partition of `topic` from the link at `from`.
  struct Link {
    std::size_t member = 0;
    std::size_t from = 0;
    std::size_t topic = 0;
  };

  std::int64_t load(std::size_t member) const { return hands_[member].load; }

  void give(std::size_t member, std::size_t topic, std::int32_t partition) {
    hands_[member].fresh[topic].push_back(partition);
    ++hands_[member].load;
  }

  std::int32_t take(std::size_t member, std::size_t topic) {
    Hand& hand = hands_[member];
    Pile& pile = hand.fresh.contains(topic) ? hand.fresh : hand.kept;
    const std::int32_t partition = pile[topic].back();
    pile[topic].pop_back();
    if (pile[topic].empty()) pile.erase(topic);
    --hand.load;
    return partition;
  }

  void even_out(Moving moving) {
    std::set<std::size_t> open;
    for (std::size_t member = 0; member < hands_.size(); ++member) open.insert(member);
    while (!open.empty()) {
      const auto [lightest, heaviest] =
          std::minmax_element(open.begin(), open.end(),
                              [&](std::size_t a, std::size_t b) { return load(a) < load(b); });
      if (load(*heaviest) - load(*lightest) < 2) return;
      const std::vector<Link> links = search(*heaviest, load(*lightest), moving);
      const Link* end = &*std::min_element(links.begin(), links.end(), [&](Link a, Link b) {
        return load(a.member) < load(b.member);
      });
      if (load(*heaviest) - load(end->member) < 2) {
        // These can pass partitions only among themselves, and are even.
        for (const Link& link : links) open.erase(link.member);
        continue;
      }
      for (; end != links.data(); end = &links[end->from]) {
        give(end->member, end->topic, take(links[end->from].member, end->topic));
      }
    }
  }

  /// Whom `start` can reach, nearest first. Stops at a member with the `least` load there is.
  std::vector<Link> search(std::size_t start, std::int64_t least, Moving moving) const {
    std::vector<Link> links{{.member = start}};
    std::vector<bool> reached(hands_.size());
    std::vector<bool> offered(subscribers_.size());
    reached[start] = true;
    for (std::size_t from = 0; from < links.size(); ++from) {
      const Hand& hand = hands_[links[from].member];
      for (const Pile* pile : {&hand.fresh, &hand.kept}) {
        if (pile == &hand.kept && moving == Moving::fresh) break;
        for (const auto& [topic, partitions] : *pile) {
          if (offered[topic]) continue;
          offered[topic] = true;
          for (const std::size_t member : subscribers_[topic]) {
            if (reached[member]) continue;
            reached[member] = true;
            links.push_back({member, from, topic});
            if (load(member) <= least) return links;
          }
        }
      }
    }
    return links;
  }

  std::vector<Hand> hands_;
  std::vector<std::vector<std::size_t>> subscribers_;
};

struct Claim {
  Generation generation;
  /// None if two members claim the partition from the same generation.
  std::optional<std::size_t> owner;
};

/// Of several members that say they own a partition, the one from the latest generation does.
std::map<TopicPartition, Claim> settle_claims(const std::vector<Subscriber>& members) {
  std::map<TopicPartition, Claim> claims;
  for (std::size_t member = 0; member < members.size(); ++member) {
    const Claim claim{members[member].generation, member};
    for (const TopicPartition& partition : members[member].owned) {
      Claim& best = claims.try_emplace(partition, claim).first->second;
      if (claim.generation > best.generation) best = claim;
      if (claim.generation == best.generation && best.owner != member) best.owner.reset();
    }
  }
  return claims;
}

std::vector<std::vector<std::size_t>> subscribers_by_topic(const std::vector<Subscriber>& members,
                                                           const PartitionCounts& topics) {
  std::vector<std::vector<std::size_t>> subscribers;
  for (const auto& [topic, count] : topics) {
    auto& of_topic = subscribers.emplace_back();
    for (std::size_t member = 0; member < members.size(); ++member) {
      if (members[member].topics.contains(topic)) of_topic.push_back(member);
    }
  }
  return subscribers;
}

}  // namespace

GroupAssignment assign_cooperative_sticky(std::vector<Subscriber> members,
                                          const PartitionCounts& topics) {
  sort_subscribers(members);
  const std::map<TopicPartition, Claim> claims = settle_claims(members);
  Balancer balancer(members.size(), subscribers_by_topic(members, topics));
  std::vector<std::string> names;
  std::vector<std::pair<std::size_t, std::int32_t>> unowned;
  for (const auto& [topic, count] : topics) {
    for (std::int32_t partition = 0; partition < count; ++partition) {
      const auto claim = claims.find({topic, partition});
      const auto owner = claim == claims.end() ? std::nullopt : claim->second.owner;
      if (owner && members[*owner].topics.contains(topic)) {
        balancer.keep(*owner, names.size(), partition);
      } else {
        unowned.emplace_back(names.size(), partition);
      }
    }
    names.push_back(topic);
  }
  for (const auto& [topic, partition] : unowned) balancer.deal(topic, partition);

  const std::vector<Balancer::Hand>& hands = balancer.balance();
  GroupAssignment assignment;
  for (std::size_t member = 0; member < members.size(); ++member) {
    std::set<TopicPartition> granted;
    for (const auto* pile : {&hands[member].kept, &hands[member].fresh}) {
      for (const auto& [topic, partitions] : *pile) {
        for (const std::int32_t index : partitions) granted.insert({names[topic], index});
      }
    }
    std::erase_if(granted, [&](const TopicPartition& partition) {
      const auto claim = claims.find(partition);
      return claim != claims.end() && claim->second.owner != member;
    });
    assignment[members[member].member_id].assign(granted.begin(), granted.end());
  }
  return assignment;
}

}  // namespace faultline::client
