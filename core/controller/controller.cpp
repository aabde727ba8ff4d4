#include "core/controller/controller.hpp"

#include <algorithm>

#include "core/runtime/events.hpp"

namespace faultline::controller {
namespace {

constexpr Duration first_rebalance_delay = 5s;

std::vector<wire::UpdateClusterRequest::Setting> settings_of(BrokerId broker, const View& view) {
  std::vector<wire::UpdateClusterRequest::Setting> settings;
  if (!view.broker_configs.contains(broker)) return settings;
  for (const auto& [name, value] : view.broker_configs.at(broker))
    settings.push_back({name, value});
  return settings;
}

}  // namespace

Controller::Controller(Runtime& runtime, zookeeper::Client& zookeeper,
                       const BrokerSettings& settings, Term term, std::function<void()> on_failure)
    : runtime_(runtime),
      zookeeper_(zookeeper),
      settings_(settings),
      term_(term),
      on_failure_(std::move(on_failure)),
      reader_(zookeeper, settings.topic_defaults, view_, runtime.defect()),
      rebalance_(runtime.clock(), [this] {
        requests_.rebalance_leaders = requests_.focus.everything = true;
        rebalance_.start(settings_.leader_imbalance_check_interval);
        reconcile_soon();
      }) {
  runtime_.log(LogLevel::info, "elected controller, epoch {}", term_.epoch);
  runtime_.observe(event::ControllerElected{settings_.broker_id, term_.epoch});
  step_ = reader_.read_all([this](const std::optional<std::string>& problem) {
    problem ? fail(*problem) : on_loaded();
  });
}

void Controller::on_brokers_changed() {
  registrations_stale_ = true;
  reconcile_soon();
}

void Controller::resign() {
  runtime_.log(LogLevel::info, "no longer the controller of epoch {}", term_.epoch);
  for (auto& done : std::exchange(waiting_, {})) done(wire::ErrorCode::not_controller);
}

void Controller::propose(std::vector<wire::IsrProposal> proposals) {
  for (wire::IsrProposal& proposal : proposals) {
    requests_.focus.partitions.insert(proposal.partition);
    wire::IsrProposal& held = requests_.proposals[proposal.partition];
    // A late copy of an old proposal must not displace the open one.
    const bool overtaken =
        held.topic_id == proposal.topic_id && held.partition_epoch > proposal.partition_epoch;
    if (!overtaken) held = std::move(proposal);
  }
  reconcile_soon();
}

wire::ErrorCode Controller::begin_shutdown(BrokerId broker, BrokerEpoch epoch) {
  const auto found = view_.registrations.find(broker);
  if (found == view_.registrations.end()) return wire::ErrorCode::broker_not_available;
  if (found->second.broker.epoch != epoch) return wire::ErrorCode::stale_broker_epoch;
  requests_.stopping[broker] = epoch;
  requests_.focus.everything = true;
  ++view_.revision;
  reconcile_soon();
  return wire::ErrorCode::none;
}

std::int32_t Controller::leaderships_of(BrokerId broker) const {
  std::int32_t count = 0;
  for (const auto& [name, topic] : view_.topics) {
    for (const auto& [state, changed_at] : topic.partitions) {
      if (state.leader == broker && state.replicas.size() > 1) ++count;
    }
  }
  return count;
}

Result<Topic, Refusal> Controller::design(const wire::CreateTopicsRequest::Topic& wanted) {
  for (const auto* topics : {&view_.topics, &requests_.topics_to_create}) {
    for (const auto& [name, topic] : *topics) {
      if (name == wanted.name) {
        return Refusal{wire::ErrorCode::topic_already_exists,
                       fmt::format("Topic '{}' already exists.", name)};
      }
      if (names_collide(name, wanted.name)) {
        return Refusal{wire::ErrorCode::invalid_topic_exception,
                       fmt::format("Topic '{}' collides with topic '{}'.", wanted.name, name)};
      }
    }
  }
  return design_topic(wanted, known_brokers(view_, requests_), settings_, runtime_.random());
}

void Controller::create(const std::string& name, Topic topic) {
  requests_.topics_to_create.emplace(name, std::move(topic));
  requests_.focus.topics.insert(name);
  reconcile_soon();
}

Result<NewConfig, Refusal> Controller::redesign(const std::string& name,
                                                const std::vector<wire::ConfigEdit>& edits,
                                                bool replace) const {
  const auto topic = view_.topics.find(name);
  if (topic == view_.topics.end() || topic->second.deleting) {
    return Refusal{wire::ErrorCode::unknown_topic_or_partition, "There is no such topic."};
  }
  const auto asked = requests_.configs.find(name);
  const Properties& latest =
      asked == requests_.configs.end() ? topic->second.config : asked->second.config;
  auto config = edit_config(replace ? Properties() : latest, edits, settings_.topic_defaults);
  if (!config) return config.error();
  const auto resolved = resolve_config(*config, settings_.topic_defaults);
  if (!resolved) return resolved.error();
  return NewConfig{std::move(*config), *resolved};
}

void Controller::reconfigure(const std::string& name, NewConfig config) {
  runtime_.log(LogLevel::info, "changing the settings of topic {}", name);
  requests_.configs[name] = std::move(config);
  requests_.focus.topics.insert(name);
  reconcile_soon();
}

Result<std::pair<std::string, Uuid>, Refusal> Controller::remove(
    const std::optional<std::string>& name, const Uuid& id) {
  const auto found =
      name ? view_.topics.find(*name)
           : std::ranges::find(view_.topics, id, [](const auto& entry) { return entry.second.id; });
  if (found == view_.topics.end() || found->second.deleting) {
    return Refusal{
        name ? wire::ErrorCode::unknown_topic_or_partition : wire::ErrorCode::unknown_topic_id,
        "There is no such topic."};
  }
  requests_.topics_to_delete.insert(found->first);
  requests_.focus.topics.insert(found->first);
  reconcile_soon();
  return std::pair(found->first, found->second.id);
}

Handle Controller::when_settled(Callback<wire::ErrorCode> done) {
  reconcile_soon();
  return waiting_.emplace_back(std::move(done)).handle();
}

void Controller::on_loaded() {
  ready_ = true;
  for (const auto& [broker, epoch] : view_.handled) {
    if (!view_.registrations.contains(broker)) runtime_.observe(event::BrokerLost{broker});
  }
  for (const auto& [name, topic] : view_.topics) {
    for (const auto& [state, changed_at] : topic.partitions) {
      if (!topic.deleting && state.partition_epoch.valid()) report(name, state);
      if (state.reassignment) runtime_.probe("controller.reassignment-inherited");
    }
  }
  if (settings_.auto_leader_rebalance_enable) rebalance_.start(first_rebalance_delay);
  reconcile();
}

void Controller::reconcile_soon() {
  if (step_.pending()) return;
  step_ = runtime_.clock().after(runtime_.perturbing_delay("broker.controller-is-busy"),
                                 [this] { reconcile(); });
}

void Controller::reconcile() {
  if (std::exchange(registrations_stale_, false)) return reread_registrations();
  Plan plan = make_plan(view_, requests_, settings_.behaves_like, runtime_.defect());
  if (plan.empty()) return settle();
  commit(std::move(plan));
}

void Controller::reread_registrations() {
  step_ = reader_.read_registrations(
      [this, before = known_brokers(view_, requests_)](const std::optional<std::string>& problem) {
        if (problem) return fail(*problem);
        requests_.focus.everything = true;
        for (const wire::BrokerInfo& broker : before) {
          const auto now = view_.registrations.find(broker.id);
          if (now != view_.registrations.end()) {
            if (now->second.broker.epoch == broker.epoch) continue;
            runtime_.probe("controller.broker-bounced-between-reads");
          }
          runtime_.log(LogLevel::info, "broker {} has left the cluster", broker.id);
          runtime_.observe(event::BrokerLost{broker.id});
        }
        reconcile();
      });
}

void Controller::note_reassignment(const std::string& topic, const PartitionState& next) {
  const PartitionState& current = view_.topics.at(topic).partitions.at(next.index).state;
  if (next.reassignment == current.reassignment) return;
  runtime_.log(LogLevel::debug, "{}-{}: the reassignment {}", topic, next.index,
               next.reassignment ? "is under way" : "is over");
  if (current.reassignment && next.reassignment) runtime_.probe("controller.reassignment-replaced");
  if (current.leader.valid() && !wire::contains(next.replicas, current.leader)) {
    runtime_.probe("controller.leader-reassigned-away");
  }
}

void Controller::note_decisions(const Plan& plan) {
  for (const auto& [topic, decision] : plan.partitions) {
    note_reassignment(topic, decision.state);
    if (!decision.state.leader.valid()) runtime_.probe("controller.partition-goes-offline");
    if (!decision.state.eligible.empty()) runtime_.probe("controller.eligible-replicas-kept");
    if (!decision.state.struck.empty()) runtime_.probe("controller.unclean-replica-struck");
    if (!decision.unclean) continue;
    runtime_.probe("controller.unclean-election");
    const TopicPartition partition{topic, decision.state.index};
    runtime_.log(LogLevel::warning, "{}: electing broker {}, which may lack committed records",
                 partition, decision.state.leader);
    runtime_.observe(
        event::UncleanElection{partition, decision.state.leader, decision.state.leader_epoch});
  }
}

void Controller::commit(Plan plan) {
  note_decisions(plan);
  runtime_.charge(Work::partition, plan.partitions.size());
  auto writes = writes_for(plan, view_, term_);
  if (runtime_.has(Defect::zombie_controller)) writes.erase(writes.begin());
  step_ = zookeeper_.multi(std::move(writes), [this, plan = std::move(plan)](const auto& results) {
    if (!results) {
      const zookeeper::Error error = results.error().code;
      if (error == zookeeper::Error::bad_version) runtime_.probe("controller.write-is-fenced");
      if (error == zookeeper::Error::connection_loss) runtime_.probe("controller.write-in-doubt");
      return fail(fmt::format("a write failed: {}", name(error)));
    }
    apply(plan, view_, requests_);
    for (const auto& change : plan.partitions) report(change.topic, change.decision.state);
    tell_brokers();
    reconcile();
  });
}

void Controller::settle() {
  requests_.settle();
  tell_brokers();
  for (auto& done : std::exchange(waiting_, {})) done(wire::ErrorCode::none);
}

void Controller::fail(std::string_view why) {
  runtime_.log(LogLevel::warning, "the controller's term ends: {}", why);
  const auto on_failure = on_failure_;
  on_failure();
}

void Controller::tell_brokers() {
  const Roster roster = make_roster(view_, requests_);
  std::erase_if(couriers_, [&](const auto& entry) {
    const Standing standing = roster.standing(entry.first);
    return (standing != Standing::live && standing != Standing::stopping) ||
           view_.handled.at(entry.first) != entry.second.broker_epoch();
  });
  const Courier::Office office{
      .next_update = [this](BrokerId broker, Revision told) { return next_update(broker, told); },
      .on_delivered = [this](const auto& broker,
                             const auto& answer) { on_delivered(broker, answer); }};
  for (const wire::BrokerInfo& broker : known_brokers(view_, requests_)) {
    couriers_.try_emplace(broker.id, runtime_, settings_, broker, office).first->second.deliver();
  }
}

std::optional<wire::UpdateClusterRequest> Controller::next_update(BrokerId broker,
                                                                  Revision told) const {
  if (told == view_.revision) return std::nullopt;
  wire::UpdateClusterRequest update = changes_since(told, view_);
  update.controller = settings_.broker_id;
  update.controller_epoch = term_.epoch;
  update.brokers = known_brokers(view_, requests_);
  auto own = settings_of(broker, view_);
  auto shared = settings_of(BrokerId(), view_);
  if (!own.empty() || !shared.empty()) update.broker_config = {std::move(own), std::move(shared)};
  return update;
}

void Controller::on_delivered(const wire::BrokerInfo& broker,
                              const wire::UpdateClusterResponse& response) {
  for (const auto& [partition, leader_epoch, end] : response.struck_replicas) {
    requests_.struck_replicas[partition][broker.id] = {broker.epoch, leader_epoch, end};
    requests_.focus.partitions.insert(partition);
    reconcile_soon();
  }
}

void Controller::report(const std::string& topic, const PartitionState& state) {
  const TopicPartition partition{topic, state.index};
  runtime_.observe(event::PartitionChanged{partition, state.partition_epoch, state.leader,
                                           state.leader_epoch, state.replicas, state.isr,
                                           state.eligible});
}

}  // namespace faultline::controller
