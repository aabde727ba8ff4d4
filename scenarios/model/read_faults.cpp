#include <algorithm>
#include <map>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/points.hpp"
#include "scenarios/model/replies.hpp"
#include "scenarios/model/sections.hpp"
#include "scenarios/model/spellings.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::scenario {
namespace {

/// The keys that only some kinds of fault take.
constexpr Named<FaultKind> fault_values[] = {
    {"by", FaultKind::clock_jump},
    {"from", FaultKind::network_partition},
    {"one_way", FaultKind::network_partition},
    {"latency", FaultKind::slow_network},
    {"latency", FaultKind::slow_disk},
    {"latency", FaultKind::perturb},
    {"probability", FaultKind::packet_loss},
    {"probability", FaultKind::perturb},
    {"point", FaultKind::perturb},
    {"api", FaultKind::drop_response},
    {"api", FaultKind::error_response},
    {"count", FaultKind::drop_response},
    {"count", FaultKind::error_response},
    {"error", FaultKind::error_response},
};

/// Those that lose no data, which Kafka has to survive whatever its flush settings.
constexpr FaultKind default_chaos_kinds[] = {
    FaultKind::kill,         FaultKind::stop,
    FaultKind::pause,        FaultKind::expire_session,
    FaultKind::slow_network, FaultKind::network_partition,
    FaultKind::packet_loss,  FaultKind::reset_connections,
    FaultKind::slow_disk,
};

FaultKind read_kind(const Input& input) { return input.choice("fault kind", fault_kinds); }

/// With no `kind`, allows the keys of every kind.
void allow_fault_keys(const Input& input, std::optional<FaultKind> kind) {
  std::vector<std::string_view> keys = {"at", "kind", "target", "for", "on", "after", "within"};
  for (const auto& [key, owner] : fault_values) {
    if (owner == kind.value_or(owner) && keys.back() != key) keys.push_back(key);
  }
  input.allow_keys(keys);
}

double read_probability(const Input& input) {
  const double probability = input.number(0, 1);
  if (probability == 0) input.expected("a probability above 0");
  return probability;
}

void read_perturbation(const Input& input, Fault& fault) {
  const auto points = perturbation_points();
  fault.point = points[input.required("point").one_of("perturbation point", points)];
  const auto probability = input.find("probability");
  fault.probability = probability ? read_probability(*probability) : 1;
  const auto latency = input.find("latency");
  fault.latency = latency ? latency->duration() : 1s;
}

constexpr wire::ErrorCode kafka_errors[] = {
#define FAULTLINE_ERROR_CODE(error, number, remedy) wire::ErrorCode::error,
    FAULTLINE_KAFKA_ERRORS(FAULTLINE_ERROR_CODE)
#undef FAULTLINE_ERROR_CODE
};

/// Like Input::one_of, but "OffsetCommit", "OFFSET_COMMIT" and "offset-commit" are all one.
std::size_t read_kafka_name(const Input& input, std::string_view what,
                            std::span<const std::string_view> names) {
  const auto plain = [](std::string_view word) {
    std::string letters = lower_case(word);
    std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_'; });
    return letters;
  };
  const auto found = std::ranges::find(names, plain(input.text()), plain);
  return found == names.end() ? input.one_of(what, names) : found - names.begin();
}

wire::ErrorCode read_error(const Input& input) {
  std::vector<std::string> names;
  for (const wire::ErrorCode code : kafka_errors) names.push_back(wire::name(code));
  const std::vector<std::string_view> views(names.begin(), names.end());
  const wire::ErrorCode error = kafka_errors[read_kafka_name(input, "error", views)];
  if (error == wire::ErrorCode::none || error == wire::ErrorCode::duplicate_sequence_number) {
    input.refuse("clients take this for success, though the request never reached the broker");
  }
  return error;
}

void read_reply_fault(const Input& input, Fault& fault) {
  fault.api = wire::ApiKey::produce;
  if (const auto api = input.find("api")) {
    fault.api = tappable_apis[read_kafka_name(*api, "API", names_in(tappable_apis))].value;
  }
  if (const auto count = input.find("count")) {
    fault.count = count->count(1, INT32_MAX);
  } else if (!input.find("for")) {
    fault.count = 1;
  }
  if (fault.kind == FaultKind::error_response) fault.error = read_error(input.required("error"));
}

void read_aim(const Input& input, const Scenario& scenario, Fault& fault) {
  const auto after = input.find("after");
  const auto within = input.find("within");
  if (const auto moment = input.find("on")) {
    fault.on = read_moment(*moment, scenario);
    if (after) fault.after = after->duration();
    if (within) fault.within = within->duration();
    return;
  }
  const auto names_subject = [](const std::vector<Target>& targets) {
    return std::ranges::count(targets, TargetKind::subject, &Target::kind) > 0;
  };
  if (after || within || names_subject(fault.targets) || names_subject(fault.from)) {
    input.refuse(R"("after", "within" and the target "subject" need a moment under "on")");
  }
}

void read_fault_values(const Input& input, const Scenario& scenario, Fault& fault) {
  switch (fault.kind) {
    case FaultKind::clock_jump: fault.by = input.required("by").duration(-limits::time); break;
    case FaultKind::network_partition:
      if (const auto from = input.find("from")) fault.from = read_targets(*from, scenario);
      if (const auto one_way = input.find("one_way")) fault.one_way = one_way->boolean();
      break;
    case FaultKind::slow_network:
    case FaultKind::slow_disk: fault.latency = input.required("latency").duration(); break;
    case FaultKind::packet_loss:
      fault.probability = read_probability(input.required("probability"));
      break;
    case FaultKind::perturb: read_perturbation(input, fault); break;
    case FaultKind::drop_response:
    case FaultKind::error_response: read_reply_fault(input, fault); break;
    default: break;
  }
}

std::vector<Target> default_chaos_targets(const Scenario& scenario) {
  std::vector<Target> targets = {{TargetKind::brokers}, {TargetKind::zookeepers}};
  for (const auto& producer : scenario.producers) {
    targets.push_back({TargetKind::producer, producer.name});
  }
  for (const auto& group : scenario.groups) targets.push_back(group.member());
  for (const auto& process : scenario.processes)
    targets.push_back({TargetKind::process, process.name});
  return targets;
}

std::vector<FaultKind> read_chaos_kinds(const Input& chaos, const std::vector<Target>& targets) {
  const auto applies = [&targets](FaultKind kind) {
    return std::ranges::any_of(targets, [kind](const Target& t) { return can_hit(kind, t.kind); });
  };
  std::vector<FaultKind> kinds;
  const auto listed = chaos.find("kinds");
  if (!listed) {
    std::ranges::copy_if(default_chaos_kinds, std::back_inserter(kinds), applies);
    return kinds;
  }
  for (const Input& item : listed->one_or_more()) {
    kinds.push_back(read_kind(item));
    if (!applies(kinds.back())) item.refuse(item.text() + " applies to none of chaos.targets");
  }
  return kinds;
}

}  // namespace

Fault read_fault(const Input& input, const Scenario& scenario) {
  // A misspelt "kind" is reported as that, not as a missing key.
  if (!input.find("kind")) allow_fault_keys(input, std::nullopt);
  Fault fault{.kind = read_kind(input.required("kind"))};
  allow_fault_keys(input, fault.kind);

  fault.at = input.required("at").duration();
  const Input targets = input.required("target");
  fault.targets = read_targets(targets, scenario);
  for (const Target& target : fault.targets) {
    if (can_hit(fault.kind, target.kind)) continue;
    targets.refuse(fmt::format("{} does not apply to {}", name(fault.kind), to_string(target)));
  }
  fault.lasts = scenario.duration - fault.at;
  if (const auto length = input.find("for")) {
    fault.lasts = length->scalar() == "forever" ? forever : length->duration();
  }
  read_fault_values(input, scenario, fault);
  read_aim(input, scenario, fault);
  return fault;
}

std::vector<Fault> read_faults(const Input& input, const Scenario& scenario) {
  const std::vector<Input> items = input.items();
  if (std::ssize(items) > limits::faults) {
    input.refuse(fmt::format("more faults than the limit of {}", limits::faults));
  }
  std::multimap<Duration, Fault> by_time;
  for (const Input& item : items) {
    Fault fault = read_fault(item, scenario);
    if (fault.at < scenario.duration) {
      by_time.emplace(fault.at, std::move(fault));
    } else {
      item.required("at").warn("the fault never fires, since the duration is " +
                               format_duration(scenario.duration));
    }
  }
  std::vector<Fault> faults;
  for (auto& entry : by_time) faults.push_back(std::move(entry.second));
  return faults;
}

Chaos read_chaos(const Input& input, const Scenario& scenario) {
  input.allow_keys({"kinds", "targets", "every", "max_down", "aimed"});
  Chaos chaos;
  const auto targets = input.find("targets");
  chaos.targets = targets ? read_targets(*targets, scenario) : default_chaos_targets(scenario);
  if (std::ranges::count(chaos.targets, TargetKind::subject, &Target::kind) > 0) {
    targets->refuse(R"(only a fault with a moment under "on" has a subject)");
  }
  chaos.kinds = read_chaos_kinds(input, chaos.targets);
  if (const auto every = input.find("every")) chaos.every = every->duration(1ms);
  if (!scenario.served && scenario.duration / chaos.every > limits::faults) {
    input.section("every").refuse(
        fmt::format("would draw more faults than the limit of {}", limits::faults));
  }
  if (const auto most = input.find("max_down")) chaos.max_down = most->count(0, limits::brokers);
  if (const auto share = input.find("aimed")) chaos.aimed = share->number(0, 1);
  return chaos;
}

}  // namespace faultline::scenario
