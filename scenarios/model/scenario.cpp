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

bool GroupSpec::reads(std::string_view topic) const {
  return std::ranges::count(topics, topic) > 0;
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

const ProcessSpec* Scenario::find_process(std::string_view process) const {
  return find_spec(processes, process);
}

const ProducerSpec* Scenario::find_writer(std::string_view writer) const {
  const GroupSpec* group = find_group(writer);
  return group != nullptr && group->output ? &*group->output : find_producer(writer);
}

std::vector<const ProducerSpec*> Scenario::writers() const {
  std::vector<const ProducerSpec*> all;
  for (const ProducerSpec& producer : producers) all.push_back(&producer);
  for (const GroupSpec& group : groups) {
    if (group.output) all.push_back(&*group.output);
  }
  return all;
}

bool Scenario::has_transactions() const {
  return std::ranges::any_of(writers(), &ProducerSpec::transactional);
}

std::int32_t Scenario::clients() const {
  std::int32_t count = 0;
  for (const ProducerSpec& producer : producers) count += producer.count;
  for (const GroupSpec& group : groups) count += group.consumers;
  for (const ProcessSpec& process : processes) count += process.count;
  return count;
}

}  // namespace faultline::scenario
