#include "scenarios/cluster/operations/operator.hpp"

#include <algorithm>
#include <list>

#include "scenarios/cluster/operations/procedure.hpp"

namespace faultline::scenario {
namespace {

/// Someone at a terminal does not wait half a minute for a broker that is silent.
constexpr Duration operators_request_timeout = 5s;
constexpr Duration operators_patience = 15s;

ClientSettings operators_settings(std::vector<Endpoint> bootstrap_servers) {
  ClientSettings settings{std::move(bootstrap_servers), std::string(harness_name)};
  settings.request_timeout = operators_request_timeout;
  settings.socket_connection_setup_timeout = operators_request_timeout;
  return settings;
}

class Operator final : public Service {
 public:
  Operator(Runtime& runtime, const Scenario& scenario, std::vector<Endpoint> servers,
           Roster& roster, Judge& judge)
      : admin_(runtime, operators_settings(std::move(servers)), operators_patience),
        desk_{runtime, scenario, admin_, roster, judge},
        time_zero_(runtime.clock().now()),
        next_(scenario.operations.begin()),
        timer_(runtime.clock(), [this] { review(); }) {
    for (const TopicSpec& topic : scenario.topics) {
      if (!topic.late) desk_.topics.insert(topic.name);
    }
    timer_.start(Duration::zero());
  }

  void stop() override { desk_.runtime.exit(ExitStatus::clean, "done"); }

 private:
  void review() {
    under_way_.remove_if([](const Procedure& procedure) { return procedure.ended(); });
    // The duration of a served scenario can be brought forward.
    if (next_ == desk_.scenario.operations.end() || next_->at >= desk_.scenario.duration) {
      return under_way_.empty() ? stop() : void();
    }
    if (desk_.runtime.clock().now() < time_zero_ + next_->at) {
      return timer_.start_at(time_zero_ + next_->at);
    }
    const auto holds_it_up = [&](const Procedure& earlier) {
      return !earlier.in_background() || earlier.operation().kind == next_->kind ||
             next_->kind == OperationKind::retire_broker;
    };
    if (std::ranges::any_of(under_way_, holds_it_up)) return;
    under_way_.emplace_back(desk_, *next_++, [this] { timer_.start(Duration::zero()); });
  }

  client::Admin admin_;
  Desk desk_;
  Instant time_zero_;
  std::vector<Operation>::const_iterator next_;
  std::list<Procedure> under_way_;
  Timer timer_;
};

}  // namespace

std::unique_ptr<Service> start_operator(Runtime& runtime, const Scenario& scenario,
                                        std::vector<Endpoint> bootstrap_servers, Roster& roster,
                                        Judge& judge) {
  return std::make_unique<Operator>(runtime, scenario, std::move(bootstrap_servers), roster, judge);
}

}  // namespace faultline::scenario
