#include "scenarios/checks/guest_topics.hpp"

#include "core/controller/znodes.hpp"
#include "core/settings/stored_settings.hpp"

namespace faultline::scenario {
namespace {

namespace znode = controller::znode;

/// The topic that `path` is the znode of, given how such paths are made.
std::optional<std::string> topic_in(std::string_view path,
                                    std::string (*path_of)(std::string_view)) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (is_internal_topic(name) || name.starts_with(admin_prefix) || path != path_of(name)) {
    return std::nullopt;
  }
  return std::string(name);
}

}  // namespace

void GuestTopics::observe(const Event& event) {
  event.match(
      [&](const event::ZooKeeperCommitted& commit) { zxid_ = std::max(zxid_, commit.zxid); },
      [&](const event::ZooKeeperNodeWritten& node) {
        if (node.zxid > zxid_) on_write(node.path, node.data);
      },
      [&](const event::ZooKeeperNodeDeleted& node) {
        if (node.zxid <= zxid_) return;
        if (const auto topic = topic_in(node.path, znode::topic)) removed_.insert(*topic);
      });
}

void GuestTopics::on_write(std::string_view path, std::string_view data) {
  if (const auto topic = topic_in(path, znode::topic_config)) on_config(*topic, data);
  if (const auto topic = topic_in(path, znode::topic)) on_assignment(*topic, data);
  if (const auto topic = topic_in(path, znode::doomed_topic)) {
    note({.kind = OperationKind::delete_topic, .topic = *topic});
  }
}

void GuestTopics::on_config(const std::string& topic, std::string_view data) {
  const TopicSettings& defaults = evidence_.scenario.cluster.broker.topic_defaults;
  const auto settings =
      parse_stored_topic_settings(znode::parse_config(data).value_or(Properties()), defaults);
  latest_settings_ = settings ? *settings : defaults;
  note({.kind = OperationKind::set_config, .topic = topic, .settings = latest_settings_});
}

void GuestTopics::on_assignment(const std::string& topic, std::string_view data) {
  if (removed_.contains(topic) && reborn_.insert(topic).second &&
      evidence_.scenario.find_topic(topic) != nullptr && evidence_.scenario.clients() > 0) {
    evidence_.contract.void_promises(
        {fmt::format("a client replaced the scenario's topic \"{}\" with another", topic)});
  }
  const auto stored = znode::parse_topic(data);
  if (!stored || stored->partitions.empty()) return;
  const auto fewest = std::ranges::min_element(
      stored->partitions, {}, [](const auto& each) { return each.state.replicas.size(); });
  const std::vector<BrokerId> replicas(fewest->state.replicas.begin(),
                                       fewest->state.replicas.end());
  admit({.name = topic,
         .partitions = static_cast<std::int32_t>(stored->partitions.size()),
         .replication_factor = static_cast<std::int16_t>(replicas.size()),
         .settings = latest_settings_,
         .late = true});
  note({.kind = OperationKind::reassign, .topic = topic, .moves = {{{topic, 0}, replicas}}});
}

std::vector<TopicSpec> GuestTopics::existing() const {
  const auto exists = [&](PartitionIndex each) {
    return evidence_.cluster.partition(each).epoch.valid();
  };
  std::vector<TopicSpec> topics;
  for (TopicIndex index = 0; index < evidence_.catalog.topics().size(); ++index) {
    TopicSpec topic = evidence_.agenda.of_topic(index).laxest;
    const bool gone = evidence_.agenda.of_topic(index).doomed && !reborn_.contains(topic.name);
    topic.partitions = static_cast<std::int32_t>(
        std::ranges::count_if(evidence_.catalog.partitions_of(index), exists));
    topic.added_partitions = 0;
    topic.late = false;
    if (topic.partitions > 0 && !gone && !is_internal_topic(topic.name)) topics.push_back(topic);
  }
  return topics;
}

void GuestTopics::admit(const TopicSpec& topic) {
  const bool known = evidence_.catalog.find_topic(topic.name).has_value();
  if (!evidence_.catalog.admit(topic)) return;
  on_growth_();
  if (known) note({.kind = OperationKind::add_partitions, .topic = topic.name});
}

void GuestTopics::note(const Operation& change) {
  if (!change.topic.empty() && !evidence_.catalog.find_topic(change.topic)) return;
  evidence_.agenda.note(change);
  evidence_.contract.operation_began();
}

bool GuestTopics::is_about_reborn(const Event& event) const {
  bool about = false;
  if (reborn_.empty()) return about;
  event.match([&](const auto& news) {
    if constexpr (requires { news.partition.topic; })
      about = reborn_.contains(news.partition.topic);
  });
  return about;
}

}  // namespace faultline::scenario
