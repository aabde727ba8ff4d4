#include <algorithm>
#include <charconv>

#include "core/settings/text.hpp"
#include "scenarios/model/sections.hpp"
#include "scenarios/model/spellings.hpp"

namespace faultline::scenario {
namespace {

/// Removes "-N" from the end of `text`.
std::optional<std::int32_t> take_number(std::string_view& text) {
  const std::size_t dash = text.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const char* const end = text.data() + text.size();
  std::int32_t number = 0;
  const auto read = std::from_chars(text.data() + dash + 1, end, number);
  if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
  text = text.substr(0, dash);
  return number;
}

/// What the last digits of a misspelt target say, or 0.
std::int32_t trailing_number(std::string_view text) {
  const std::string_view digits = text.substr(text.find_last_not_of("0123456789") + 1);
  std::int32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::optional<Target> parse_target(std::string_view text) {
  const std::size_t colon = text.find(':');
  const bool has_name = colon != std::string_view::npos;
  std::string_view word = text.substr(0, colon);
  std::string_view name = has_name ? text.substr(colon + 1) : std::string_view();
  std::optional<std::int32_t> number = has_name ? std::nullopt : take_number(word);

  const auto kind = value_in(target_kinds, word);
  if (!kind) return std::nullopt;
  const TargetForm form = form_of(*kind);
  if (form == TargetForm::partition) number = take_number(name);
  const bool needs_name = form == TargetForm::named || form == TargetForm::partition;
  const bool needs_number = form == TargetForm::numbered || form == TargetForm::partition;
  if (has_name != needs_name || number.has_value() != needs_number) return std::nullopt;
  return Target{*kind, std::string(name), number.value_or(0)};
}

/// The numbers that a target of this kind and name may have: none if the name is not declared.
std::optional<std::pair<std::int32_t, std::int32_t>> numbers_of(const Target& target,
                                                                const Scenario& scenario) {
  const auto unnumbered = [](bool declared) {
    return declared ? std::optional(std::pair(0, 0)) : std::nullopt;
  };
  const ClusterSpec& cluster = scenario.cluster;
  switch (target.kind) {
    case TargetKind::broker: return std::pair(1, cluster.all_brokers());
    case TargetKind::zookeeper: return std::pair(1, cluster.zookeepers);
    case TargetKind::leader:
    case TargetKind::follower:
    case TargetKind::followers: {
      const TopicSpec* topic = scenario.find_topic(target.name);
      return topic ? std::optional(std::pair(0, topic->all_partitions() - 1)) : std::nullopt;
    }
    case TargetKind::coordinator:
      return unnumbered(scenario.find_group(target.name) != nullptr ||
                        (scenario.has_guests() && !target.name.empty()));
    case TargetKind::client: return unnumbered(!target.name.empty());
    case TargetKind::consumer:
    case TargetKind::pipeline: {
      const GroupSpec* group = scenario.find_group(target.name);
      return unnumbered(group != nullptr && group->member().kind == target.kind);
    }
    case TargetKind::transaction_coordinator: {
      const ProducerSpec* writer = scenario.find_writer(target.name);
      return unnumbered(writer != nullptr && writer->transactional());
    }
    case TargetKind::producer: return unnumbered(scenario.find_producer(target.name) != nullptr);
    case TargetKind::process: return unnumbered(scenario.find_process(target.name) != nullptr);
    case TargetKind::rack: return unnumbered(std::ranges::count(cluster.racks, target.name) > 0);
    default: return unnumbered(true);
  }
}

/// A valid target of every kind and name, for suggestions.
std::vector<std::string> sample_targets(const Scenario& scenario, std::int32_t number) {
  std::vector<std::string_view> names = names_in(scenario.topics);
  for (const ProducerSpec& producer : scenario.producers) names.emplace_back(producer.name);
  for (const GroupSpec& group : scenario.groups) names.emplace_back(group.name);
  for (const ProcessSpec& process : scenario.processes) names.emplace_back(process.name);
  names.insert(names.end(), scenario.cluster.racks.begin(), scenario.cluster.racks.end());
  // Each is looked up among the rest, and a refusal has to be quick.
  names.resize(std::min<std::size_t>(names.size(), 1000));

  std::vector<std::string> samples;
  for (const auto& kind : target_kinds) {
    if (kind.value == TargetKind::client) continue;
    for (const std::string_view name : names) {
      Target target{kind.value, std::string(name)};
      const auto numbers = numbers_of(target, scenario);
      if (!numbers) continue;
      target.number = std::clamp(number, numbers->first, numbers->second);
      std::string sample = to_string(target);
      if (samples.empty() || samples.back() != sample) samples.push_back(std::move(sample));
    }
  }
  return samples;
}

Target read_target(const Input& input, const Scenario& scenario) {
  const std::string_view text = input.text();
  const auto target = parse_target(text);
  const auto numbers = target ? numbers_of(*target, scenario) : std::nullopt;
  if (!numbers) {
    const auto samples = sample_targets(scenario, trailing_number(text));
    const std::vector<std::string_view> names(samples.begin(), samples.end());
    input.refuse("unknown target " + quote(text) + suggestion(text, names));
  }
  if (target->number < numbers->first || target->number > numbers->second) {
    input.refuse(fmt::format("unknown target {}; they run from {} to {}", quote(text),
                             to_string({target->kind, target->name, numbers->first}),
                             to_string({target->kind, target->name, numbers->second})));
  }
  return *target;
}

}  // namespace

Moment read_moment(const Input& input, const Scenario& scenario) {
  const std::string_view text = input.text();
  const std::string_view word = text.substr(0, text.find(':'));
  const auto kind = value_in(moment_kinds, word);
  if (!kind)
    input.refuse("unknown moment " + quote(word) + suggestion(word, names_in(moment_kinds)));
  if (word == text) return {*kind};
  if (!concerns_a_partition(*kind)) input.refuse(fmt::format("{} takes no partition", word));

  const std::string_view partition = text.substr(word.size() + 1);
  std::string_view name = partition;
  const auto index = take_number(name);
  const TopicSpec* topic = scenario.find_topic(name);
  if (!index || topic == nullptr || *index >= topic->all_partitions()) {
    input.refuse("unknown partition " + quote(partition));
  }
  return {*kind, TopicPartition{topic->name, *index}};
}

std::vector<Target> read_targets(const Input& input, const Scenario& scenario) {
  std::vector<Target> targets;
  for (const Input& item : input.one_or_more()) targets.push_back(read_target(item, scenario));
  return targets;
}

}  // namespace faultline::scenario
