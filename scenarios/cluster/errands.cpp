#include "scenarios/cluster/errands.hpp"

#include "core/controller/znodes.hpp"
#include "scenarios/cluster/layout.hpp"

namespace faultline::scenario {
namespace {

class Errand : public Service {
 public:
  explicit Errand(Runtime& runtime) : runtime_(runtime) {}
  void stop() override { fail("stopped"); }

 protected:
  Clock& clock() { return runtime_.clock(); }
  Runtime& runtime() { return runtime_; }
  void succeed() { runtime_.exit(ExitStatus::clean, "done"); }
  void fail(std::string_view reason) { runtime_.exit(ExitStatus::failed, reason); }

 private:
  Runtime& runtime_;
};

class TopicCreation final : public Errand {
 public:
  TopicCreation(Runtime& runtime, const Scenario& scenario, ClientSettings settings)
      : Errand(runtime), scenario_(scenario), admin_(runtime, std::move(settings)) {
    await_brokers();
  }

 private:
  void await_brokers() {
    step_ = admin_.describe_cluster([this](const auto& cluster) {
      if (cluster && std::ssize(cluster->brokers) == scenario_.cluster.brokers) return create();
      step_ = clock().after(100ms, [this] { await_brokers(); });
    });
  }

  void create() {
    std::vector<client::Admin::NewTopic> topics;
    for (const TopicSpec& spec : scenario_.topics) {
      if (!spec.late) topics.push_back(new_topic(spec));
    }
    step_ = admin_.create_topics(std::move(topics), [this](const auto& outcomes) {
      outcomes ? conclude(*outcomes) : fail(outcomes.error().message);
    });
  }

  void conclude(const client::Admin::TopicOutcomes& outcomes) {
    for (const client::TopicOutcome& topic : outcomes) {
      // Nobody else creates topics yet, so one that exists is the work of an earlier attempt.
      if (topic.error == wire::ErrorCode::none) continue;
      if (topic.error == wire::ErrorCode::topic_already_exists) continue;
      return fail(fmt::format("{} for \"{}\": {}", name(topic.error), topic.name, topic.message));
    }
    succeed();
  }

  const Scenario& scenario_;
  client::Admin admin_;
  Handle step_;
};

class SessionExpiry final : public Errand {
 public:
  SessionExpiry(Runtime& runtime, zookeeper::ClientOptions options)
      : Errand(runtime),
        options_(std::move(options)),
        deadline_(clock().after(options_.session_timeout, [this] { fail("no quorum answered"); })) {
    take_over();
  }

 private:
  /// The owner can take the session back before the close lands, so this goes round until the
  /// ensemble itself says that the session is gone.
  void take_over() {
    auto on_session_event = [this](zookeeper::SessionEvent event) {
      using Type = zookeeper::SessionEvent::Type;
      if (event.type == Type::expired) found_alive_ ? succeed() : fail("it had expired already");
      if (event.type != Type::connected) return;
      found_alive_ = true;
      closing_ = client_->close([this] { take_over(); });
    };
    client_.emplace(runtime(), options_, on_session_event, [](const zookeeper::WatchEvent&) {});
  }

  zookeeper::ClientOptions options_;
  Handle deadline_;
  std::optional<zookeeper::Client> client_;
  Handle closing_;
  bool found_alive_ = false;
};

class Deposition final : public Errand {
 public:
  Deposition(Runtime& runtime, const zookeeper::ClientOptions& options)
      : Errand(runtime),
        deadline_(clock().after(options.session_timeout, [this] { fail("no quorum answered"); })),
        client_(
            runtime, options, [](zookeeper::SessionEvent) {}, [](const zookeeper::WatchEvent&) {}),
        step_(client_.remove(controller::znode::controller, zookeeper::any_version,
                             [this](zookeeper::Error error) { leave(error); })) {}

 private:
  void leave(zookeeper::Error error) {
    deadline_.cancel();
    step_ = client_.close(
        [this, error] { error == zookeeper::Error::no_node ? fail(name(error)) : succeed(); });
  }

  Handle deadline_;
  zookeeper::Client client_;
  Handle step_;
};

}  // namespace

client::Admin::NewTopic new_topic(const TopicSpec& spec) {
  client::Admin::NewTopic topic{.name = spec.name};
  if (spec.assignment.empty()) {
    topic.num_partitions = spec.partitions;
    topic.replication_factor = spec.replication_factor;
  }
  std::int32_t partition = 0;
  for (const auto& replicas : spec.assignment) topic.assignments.push_back({partition++, replicas});
  for (const auto& [key, value] : spec.config) topic.configs.push_back({key, value});
  return topic;
}

std::unique_ptr<Service> create_topics(Runtime& runtime, const Scenario& scenario,
                                       std::vector<Endpoint> bootstrap_servers) {
  ClientSettings settings{std::move(bootstrap_servers), std::string(harness_name)};
  return std::make_unique<TopicCreation>(runtime, scenario, std::move(settings));
}

std::unique_ptr<Service> expire_session(Runtime& runtime, zookeeper::ClientOptions options) {
  return std::make_unique<SessionExpiry>(runtime, std::move(options));
}

std::unique_ptr<Service> depose_controller(Runtime& runtime,
                                           const zookeeper::ClientOptions& options) {
  return std::make_unique<Deposition>(runtime, options);
}

}  // namespace faultline::scenario
