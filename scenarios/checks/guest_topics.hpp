#pragma once

#include <functional>
#include <set>

#include "scenarios/checks/evidence.hpp"

namespace faultline::scenario {

/// Learns from what ZooKeeper commits of the topics that guests create, grow, change and delete.
/// That comes before any broker acts on it, and holds whoever asked, and in whichever way.
class GuestTopics {
 public:
  /// `on_growth` runs when the catalog has gained a topic or partitions.
  GuestTopics(Evidence& evidence, std::function<void()> on_growth)
      : evidence_(evidence), on_growth_(std::move(on_growth)) {}

  void observe(const Event& event);
  std::vector<TopicSpec> existing() const;
  void admit(const TopicSpec& topic);
  /// Holds the contract to a change that no operation of the scenario's has announced.
  void note(const Operation& change);

  /// Topics that were deleted and created again. The events of two topics of one name cannot be
  /// told apart, so the checks must hear no more of them.
  const std::set<std::string, std::less<>>& reborn() const { return reborn_; }
  bool is_about_reborn(const Event& event) const;

 private:
  void on_write(std::string_view path, std::string_view data);
  void on_config(const std::string& topic, std::string_view data);
  void on_assignment(const std::string& topic, std::string_view data);

  Evidence& evidence_;
  std::function<void()> on_growth_;
  /// Each server reports each transaction. Those up to this one have been seen.
  std::int64_t zxid_ = 0;
  /// A new topic's settings are written just before its assignment.
  TopicSettings latest_settings_;
  std::set<std::string, std::less<>> removed_;
  std::set<std::string, std::less<>> reborn_;
};

}  // namespace faultline::scenario
