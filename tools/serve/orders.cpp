#include "tools/serve/orders.hpp"

#include "core/settings/text.hpp"
#include "scenarios/checks/guests.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/sections.hpp"
#include "scenarios/model/units.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::serve {
namespace {

using scenario::BadInput;
using scenario::Fault;
using scenario::Input;
using scenario::JsonNode;
using scenario::Scenario;

/// Has `read` make something of `json`. Throws BadInput, in which `what` stands for the file.
auto read_order(std::string_view json, const std::string& what, const auto& read) {
  if (trim(json).empty()) throw BadInput{what + ": the request has no body"};
  auto document = scenario::parse_file(json, what);
  if (!document) throw BadInput{document.error().message};
  scenario::InputSource source{.name = what};
  if (document->type != JsonNode::Type::object) Input(*document, "", source).expected("an object");
  if (document->find("at") == nullptr) document->set("at", scenario::json_duration(0s));
  return read(Input(*document, "", source));
}

bool never_heals(const Fault& fault) { return fault.lasts == forever && !is_instant(fault.kind); }

}  // namespace

std::vector<scenario::TopicSpec> existing_topics(const scenario::Stage& stage) {
  const auto exists = [&witness = stage.witness](const TopicPartition& partition) {
    const auto index = witness.catalog().find(partition);
    return index && witness.state().partition(*index).epoch.valid();
  };
  // The judge stops following a topic once its name is used again.
  std::vector<scenario::TopicSpec> topics = stage.judge.guests().existing_topics();
  for (scenario::TopicSpec& topic : topics) {
    topic.partitions = 0;
    while (exists({topic.name, topic.partitions})) ++topic.partitions;
  }
  std::erase_if(topics, [](const scenario::TopicSpec& topic) { return topic.partitions == 0; });
  return topics;
}

Orders::Orders(const scenario::Stage& stage, scenario::Conductor& conductor)
    : stage_(stage), conductor_(conductor), setting_(stage.scenario) {
  setting_.faults = std::vector<Fault>();
  setting_.operations.clear();
}

std::optional<Refusal> Orders::take(const Arrival& arrival) {
  try {
    switch (arrival.kind) {
      case Arrival::Kind::fault: return add_fault(arrival.data.text());
      case Arrival::Kind::withdrawal: return withdraw(arrival.subject);
      case Arrival::Kind::operation: return add_operation(arrival.data.text());
      default: heal_all(); return std::nullopt;
    }
  } catch (const BadInput& mistake) {
    return Refusal{Refusal::Kind::malformed, mistake.message};
  }
}

void Orders::call_time() {
  if (!plans_.empty()) plans_.back().duration = 0s;
}

std::optional<Refusal> Orders::add_fault(std::string_view json) {
  if (std::ssize(faults_) == scenario::limits::faults) {
    return Refusal{Refusal::Kind::conflict,
                   fmt::format("the run has reached its limit of {} faults", faults_.size())};
  }
  Scenario known = present();
  // A fault that waits may be aimed at a topic that the scenario has yet to create.
  for (const scenario::TopicSpec& topic : setting_.topics) {
    if (topic.late && known.find_topic(topic.name) == nullptr) known.topics.push_back(topic);
  }
  Fault fault =
      read_order(json, "fault", [&](const Input& input) { return read_fault(input, known); });
  need_time_for(fault.at);
  fault.at += conductor_.elapsed();
  conductor_.schedule(faults_.emplace_back(std::move(fault)));
  return std::nullopt;
}

std::optional<Refusal> Orders::withdraw(OrderId id) {
  if (id == 0 || id > faults_.size()) {
    return Refusal{Refusal::Kind::unknown, fmt::format("no fault has the id {}", id)};
  }
  const Fault& fault = faults_[id - 1];
  const scenario::Conductor::Strike* strike = conductor_.strike_of(fault);
  if (never_heals(fault) && strike != nullptr && !strike->nodes.empty()) {
    return Refusal{Refusal::Kind::conflict,
                   R"(a fault that lasts "forever" cannot heal; leave "for" out instead)"};
  }
  conductor_.withdraw(fault);
  return std::nullopt;
}

void Orders::heal_all() {
  while (withdrawn_ < faults_.size()) conductor_.withdraw(faults_[withdrawn_++]);
  conductor_.heal_all();
}

std::optional<Refusal> Orders::add_operation(std::string_view json) {
  if (std::ssize(plans_) == scenario::limits::operations) {
    return Refusal{Refusal::Kind::conflict,
                   fmt::format("the run has reached its limit of {} operations", plans_.size())};
  }
  Scenario plan = present();
  const scenario::Operation operation = read_order(json, "operation", [&](const Input& input) {
    if (const auto file = input.find("config_file")) {
      file->refuse(R"(a request reads no files, so put the settings under "config")");
    }
    return read_live_operation(input, plan, conductor_.roster().brokers_in_service());
  });
  need_time_for(operation.at);
  // Each was checked against the cluster that it expects to find, which another could change.
  if (conductor_.operating()) {
    return Refusal{Refusal::Kind::conflict,
                   "another operation, ordered or in the scenario file, has yet to end"};
  }
  if (operation.kind == scenario::OperationKind::create_topic) {
    stage_.judge.guests().expect(plan.topics.back());
  }
  plan.operations = {operation};
  conductor_.carry_out(plans_.emplace_back(std::move(plan)));
  return std::nullopt;
}

Scenario Orders::present() const {
  Scenario now = setting_;
  now.topics = existing_topics(stage_);
  return now;
}

void Orders::need_time_for(Duration delay) const {
  if (conductor_.elapsed() + delay < stage_.scenario.duration) return;
  throw BadInput{fmt::format("at: the run ends before that, {} after its start",
                             scenario::format_duration(stage_.scenario.duration))};
}

}  // namespace faultline::serve
