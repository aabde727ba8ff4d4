#pragma once

#include <deque>

#include "scenarios/cluster/conductor.hpp"
#include "tools/serve/arrival.hpp"

namespace faultline::serve {

/// Those that there are now, whoever created them, but for the internal ones.
std::vector<scenario::TopicSpec> existing_topics(const scenario::Stage& stage);

/// Why an order had no effect.
struct Refusal {
  enum class Kind : std::uint8_t { malformed, unknown, conflict };

  Kind kind;
  std::string cause;
};

/// The faults and operations that are ordered while a cluster is served. They are written as in a
/// scenario, but `at` may be left out, and counts from the moment of the order.
class Orders {
 public:
  Orders(const scenario::Stage& stage, scenario::Conductor& conductor);

  std::optional<Refusal> take(const Arrival& arrival);
  /// The operation that waits for its time, if one does, will never begin.
  void call_time();

  /// The one with the id N is the Nth.
  const std::deque<scenario::Fault>& faults() const { return faults_; }
  const scenario::Operation& last_operation() const { return plans_.back().operations.front(); }

 private:
  std::optional<Refusal> add_fault(std::string_view json);
  std::optional<Refusal> withdraw(OrderId id);
  void heal_all();
  std::optional<Refusal> add_operation(std::string_view json);

  /// The scenario with the topics that there are now.
  scenario::Scenario present() const;
  void need_time_for(Duration delay) const;

  const scenario::Stage& stage_;
  scenario::Conductor& conductor_;
  /// The scenario without its faults and operations.
  scenario::Scenario setting_;
  std::deque<scenario::Fault> faults_;
  /// How many of those heal_all() has dealt with.
  std::size_t withdrawn_ = 0;
  /// For each operation a scenario that has no other, and whose time 0 is the moment of the order.
  std::deque<scenario::Scenario> plans_;
};

}  // namespace faultline::serve
