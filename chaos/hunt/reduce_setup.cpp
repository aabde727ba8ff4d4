#include <algorithm>

#include "chaos/hunt/reductions.hpp"
#include "scenarios/model/spellings.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

using scenario::JsonNode;
using scenario::TargetKind;

/// The keys that lead from a document to one of its values.
using KeyPath = std::vector<std::string>;

/// What a part cannot do without, or has a reduction of its own for.
constexpr std::string_view structural_keys[] = {
    "brokers",     "zookeepers", "partitions", "replication_factor",
    "topic",       "topics",     "count",      "consumers",
    "rate",        "from",       "to",         "workers",
    "exactly_once"};

KeyPath with_key(KeyPath path, const std::string& key) {
  path.push_back(key);
  return path;
}

void put_at(JsonNode& object, std::span<const std::string> path, JsonNode value) {
  object.type = JsonNode::Type::object;
  if (path.size() == 1) return object.set(path.front(), std::move(value));
  put_at(object.member(path.front()), path.subspan(1), std::move(value));
}

/// Takes a `config` or a section along with its last entry.
void erase_at(JsonNode& object, std::span<const std::string> path) {
  const std::string& key = path.front();
  if (path.size() == 1) return object.erase(key);
  JsonNode& child = object.member(key);
  erase_at(child, path.subspan(1));
  if (child.children.empty() && !scenario::holds_named_parts(object.key)) object.erase(key);
}

Reduction erasing(KeyPath path) {
  return [path = std::move(path)](Draft& draft) { erase_at(draft.document, path); };
}

const char* section_of(const scenario::GroupSpec& group) {
  return group.output ? "pipelines" : "groups";
}

/// One of the operations, or one of its keys.
Reduction erasing_operation(std::size_t index, const std::string& key = {}) {
  return [index, key](Draft& draft) {
    std::vector<JsonNode>& operations = draft.document.member("operations").children;
    if (!key.empty()) return operations[index].erase(key);
    operations.erase(operations.begin() + static_cast<std::ptrdiff_t>(index));
    if (operations.empty()) draft.document.erase("operations");
  };
}

std::span<const JsonNode> operations_of(const Specimen& specimen) {
  const JsonNode* operations = specimen.document.find("operations");
  return operations != nullptr ? std::span(operations->children) : std::span<const JsonNode>();
}

void list_settings(const JsonNode& part, const KeyPath& path, std::vector<Reduction>& reductions) {
  for (const JsonNode& value : part.children) {
    if (value.key == "config") {
      list_settings(value, with_key(path, value.key), reductions);
    } else if (std::ranges::count(structural_keys, value.key) == 0) {
      reductions.push_back(erasing(with_key(path, value.key)));
    }
  }
}

void for_each_target(Draft& draft, const std::function<void(scenario::Target&)>& change) {
  for (scenario::Fault& fault : draft.faults) {
    std::ranges::for_each(fault.targets, change);
    std::ranges::for_each(fault.from, change);
  }
}

/// Makes faults that name a partition of `topic` name one of `other`, up to `highest`, instead.
void redirect_faults(Draft& draft, const std::string& topic, const std::string& other,
                     std::int32_t highest) {
  const auto redirect = [&](std::string& name, std::int32_t& partition) {
    if (name != topic) return;
    name = other;
    partition = std::min(partition, highest);
  };
  for_each_target(draft, [&](scenario::Target& target) {
    if (form_of(target.kind) == scenario::TargetForm::partition)
      redirect(target.name, target.number);
  });
  for (scenario::Fault& fault : draft.faults) {
    if (!fault.on || !fault.on->partition) continue;
    redirect(fault.on->partition->topic, fault.on->partition->partition);
  }
}

/// Its producers go with it, and so do groups that read nothing else. There is another topic.
Reduction dropping_topic(const std::string& topic, const scenario::Scenario& scenario) {
  return [&topic, &scenario](Draft& draft) {
    erase_at(draft.document, KeyPath{"topics", topic});
    const scenario::TopicSpec& heir = scenario.topics[scenario.topics[0].name == topic ? 1 : 0];
    redirect_faults(draft, topic, heir.name, heir.partitions - 1);
    for (const scenario::ProducerSpec& producer : scenario.producers) {
      if (producer.topic == topic) erase_at(draft.document, KeyPath{"producers", producer.name});
    }
    for (const scenario::GroupSpec& group : scenario.groups) {
      if (group.output || !group.reads(topic)) continue;
      auto& subscribed = draft.document.member("groups").member(group.name).member("topics");
      std::erase_if(subscribed.children, [&](const JsonNode& each) { return each.text == topic; });
      if (subscribed.children.empty()) erase_at(draft.document, KeyPath{"groups", group.name});
    }
  };
}

/// Mends the rest of a draft once a count has come down.
using Refit = std::function<void(Draft&, std::int32_t count)>;

/// To 1, and by `step`.
void list_lower_counts(const KeyPath& path, std::int32_t count, std::int32_t step,
                       std::vector<Reduction>& reductions, const Refit& refit = {}) {
  const auto lower_to = [&](std::int32_t lower) {
    reductions.emplace_back([path, lower, refit](Draft& draft) {
      put_at(draft.document, path, scenario::json_integer(lower));
      if (refit) refit(draft, lower);
    });
  };
  if (count > 1) lower_to(1);
  if (count - step > 1) lower_to(count - step);
}

/// Moves faults whose server has gone to the last one that is left.
Refit refit_servers(TargetKind kind) {
  return [kind](Draft& draft, std::int32_t servers) {
    for_each_target(draft, [&](scenario::Target& target) {
      if (target.kind == kind) target.number = std::min(target.number, servers);
    });
  };
}

Refit refit_brokers(const scenario::Scenario& scenario) {
  return [&scenario](Draft& draft, std::int32_t brokers) {
    refit_servers(TargetKind::broker)(draft, brokers);
    for (const scenario::TopicSpec& topic : scenario.topics) {
      if (topic.late || topic.replication_factor <= brokers) continue;
      put_at(draft.document, KeyPath{"topics", topic.name, "replication_factor"},
             scenario::json_integer(brokers));
    }
    if (scenario.cluster.broker.groups.offsets_topic_replication_factor > brokers) {
      erase_at(draft.document, KeyPath{"cluster", "config", "offsets.topic.replication.factor"});
    }
  };
}

Refit refit_partitions(const std::string& topic) {
  return [&topic](Draft& draft, std::int32_t partitions) {
    redirect_faults(draft, topic, topic, partitions - 1);
  };
}

}  // namespace

std::vector<Reduction> drop_parts(const Specimen& specimen) {
  const scenario::Scenario& scenario = specimen.scenario;
  std::vector<Reduction> reductions;
  // What the user's code reads, writes and counts on is not known.
  if (scenario.needs_user_code()) return reductions;
  if (scenario.admin_every) reductions.push_back(erasing({"admin"}));
  for (std::size_t index = 0; index < operations_of(specimen).size(); ++index)
    reductions.push_back(erasing_operation(index));
  for (const auto& group : scenario.groups)
    reductions.push_back(erasing({section_of(group), group.name}));
  for (const auto& topic : scenario.topics) {
    if (scenario.topics.size() > 1 && !topic.late)
      reductions.push_back(dropping_topic(topic.name, scenario));
  }
  for (const auto& producer : scenario.producers) {
    reductions.push_back(erasing({"producers", producer.name}));
  }
  return reductions;
}

std::vector<Reduction> drop_settings(const Specimen& specimen) {
  std::vector<Reduction> reductions;
  for (const JsonNode& section : specimen.document.children) {
    if (section.key == "cluster") list_settings(section, {section.key}, reductions);
    if (!scenario::holds_named_parts(section.key)) continue;
    for (const JsonNode& part : section.children) {
      list_settings(part, {section.key, part.key}, reductions);
    }
  }
  const std::span<const JsonNode> operations = operations_of(specimen);
  for (std::size_t index = 0; index < operations.size(); ++index) {
    for (const char* key : {"throttle", "cancel_after", "downtime"}) {
      if (operations[index].find(key) != nullptr)
        reductions.push_back(erasing_operation(index, key));
    }
  }
  return reductions;
}

std::vector<Reduction> lighten_load(const Specimen& specimen) {
  std::vector<Reduction> reductions;
  for (const scenario::ProducerSpec& producer : specimen.scenario.producers) {
    list_lower_counts({"producers", producer.name, "count"}, producer.count, 1, reductions);
    if (!producer.records_per_s) continue;
    const auto rate = static_cast<std::int32_t>(std::min(*producer.records_per_s, 1e8));
    const KeyPath path{"producers", producer.name, "rate"};
    list_lower_counts(path, rate, (rate + 1) / 2, reductions);
    if (producer.rates.empty()) continue;
    reductions.emplace_back([path, peak = *producer.records_per_s](Draft& draft) {
      put_at(draft.document, path, scenario::json_number(peak));
    });
  }
  for (const scenario::GroupSpec& group : specimen.scenario.groups) {
    list_lower_counts({section_of(group), group.name, group.output ? "workers" : "consumers"},
                      group.consumers, 1, reductions);
  }
  return reductions;
}

std::vector<Reduction> shrink_cluster(const Specimen& specimen) {
  const scenario::Scenario& scenario = specimen.scenario;
  std::vector<Reduction> reductions;
  list_lower_counts({"cluster", "zookeepers"}, scenario.cluster.zookeepers, 2, reductions,
                    refit_servers(TargetKind::zookeeper));
  list_lower_counts({"cluster", "brokers"}, scenario.cluster.brokers, 1, reductions,
                    refit_brokers(scenario));
  for (const scenario::TopicSpec& topic : scenario.topics) {
    if (topic.late) continue;
    list_lower_counts({"topics", topic.name, "partitions"}, topic.partitions, topic.partitions / 2,
                      reductions, refit_partitions(topic.name));
    list_lower_counts({"topics", topic.name, "replication_factor"}, topic.replication_factor, 1,
                      reductions);
  }
  return reductions;
}

}  // namespace faultline::chaos
