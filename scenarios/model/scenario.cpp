#include "scenarios/model/scenario.hpp"

#include <algorithm>

namespace faultline::scenario {
namespace {

template <class Spec>
const Spec* find_spec(const std::vector<Spec>& specs, std::string_view name) {
  for (const Spec& spec : specs) {
    if (spec.name == name) return &spec;
  }
  return nullptr;
}

}  // namespace

Duration Spells::active_within(Duration time) const {
  if (time <= Duration::zero()) return {};
  const Duration cycle = active + idle;
  return time / cycle * active + std::min(time % cycle, active);
}

const TopicSpec* Scenario::find_topic(std::string_view topic) const {
  return find_spec(topics, topic);
}

const ProducerSpec* Scenario::find_producer(std::string_view producer) const {
  return find_spec(producers, producer);
}

const GroupSpec* Scenario::find_group(std::string_view group) const {
  return find_spec(groups, group);
}

}  // namespace faultline::scenario
