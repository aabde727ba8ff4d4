#include "tools/serve/control.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "core/settings/names.hpp"
#include "core/settings/text.hpp"
#include "reports/snapshot.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::serve {
namespace {

using report::Json;
using Strike = scenario::Conductor::Strike;

constexpr std::string_view fault_prefix = "/faults/";

Answer at_once(Response response) {
  return [response = std::move(response)] { return response; };
}

Response json_response(unsigned status, const Json& body) {
  return {status, report::printed(body)};
}

unsigned status_for(Refusal::Kind kind) {
  if (kind == Refusal::Kind::malformed) return 400;
  return kind == Refusal::Kind::unknown ? 404 : 409;
}

Json fault_json(const ServedRun& run, OrderId id) {
  const scenario::Fault& fault = run.orders().faults()[id - 1];
  const Strike* strike = run.conductor().strike_of(fault);
  const char* state = "waiting";
  if (strike != nullptr) state = strike->in_force ? "active" : "over";
  if (strike != nullptr && strike->names.empty()) state = "missed";
  return {{"id", id},
          {"kind", name(fault.kind)},
          {"at_ms", to_millis(strike != nullptr ? strike->at : fault.at)},
          {"state", state},
          {"nodes", strike != nullptr ? Json(strike->names) : Json::array()}};
}

/// Some kills wait for the process's next call on its disk.
bool has_yet_to_land(ServedRun& run, const scenario::Fault& fault) {
  const Strike* strike = run.conductor().strike_of(fault);
  if (fault.kind != scenario::FaultKind::kill || strike == nullptr || !strike->in_force)
    return false;
  return std::ranges::any_of(strike->nodes, [&](scenario::NodeIndex node) {
    return run.inside().cluster().running(node);
  });
}

Json ids_json(const std::vector<BrokerId>& brokers) {
  Json list = Json::array();
  for (const BrokerId broker : brokers) list.push_back(broker.value);
  return list;
}

/// As the controller has stored them.
Json topics_json(const scenario::Stage& stage) {
  Json topics = Json::object();
  for (const scenario::TopicSpec& topic : existing_topics(stage)) {
    Json partitions = Json::array();
    for (std::int32_t number = 0; number < topic.partitions; ++number) {
      const auto index = stage.witness.catalog().find({topic.name, number});
      const scenario::PartitionView& view = stage.witness.state().partition(*index);
      partitions.push_back({{"partition", number},
                            {"leader", view.leader.valid() ? Json(view.leader.value) : Json()},
                            {"replicas", ids_json(view.replicas)},
                            {"isr", ids_json(view.isr)}});
    }
    topics[topic.name] = std::move(partitions);
  }
  return topics;
}

}  // namespace

Answer Control::handle(const Request& request) {
  struct Route {
    std::string_view method;
    std::string_view path;
    Answer (Control::*answer)(const Request&);
  };
  constexpr Route routes[] = {
      {"POST", "/faults", &Control::add_fault},
      {"DELETE", "/faults/ID", &Control::withdraw_fault},
      {"POST", "/operations", &Control::add_operation},
      {"GET", "/state", &Control::show_state},
      {"POST", "/settle", &Control::settle},
      {"GET", "/verdict", &Control::show_verdict},
  };
  const std::string path = request.path.starts_with(fault_prefix) ? "/faults/ID" : request.path;
  const Route* route = std::ranges::find(routes, path, &Route::path);
  if (route == std::end(routes)) {
    std::vector<std::string_view> paths;
    for (const Route& each : routes) paths.push_back(each.path);
    return at_once(error_response(404, "unknown path " + quote(path) + suggestion(path, paths)));
  }
  if (request.method != route->method) {
    Response refusal = error_response(
        405, fmt::format("{} takes {}, not {}", path, route->method, quote(request.method)));
    refusal.allow = route->method;
    return at_once(std::move(refusal));
  }
  pacer_.take_turn();
  return (this->*route->answer)(request);
}

Answer Control::add_fault(const Request& request) {
  if (auto refusal =
          refusal_of({.kind = Arrival::Kind::fault, .data = Bytes::copy_of(request.body)})) {
    return refusal;
  }
  const OrderId id = run_.orders().faults().size();
  return when([this, id] { return !has_yet_to_land(run_, run_.orders().faults()[id - 1]); },
              "the kill has not landed",
              [this, id] { return json_response(201, fault_json(run_, id)); });
}

Answer Control::withdraw_fault(const Request& request) {
  const std::string_view text = std::string_view(request.path).substr(fault_prefix.size());
  OrderId id = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), id);
  if (read.ec != std::errc() || read.ptr != text.data() + text.size()) {
    return at_once(error_response(400, "expected the id of a fault, found " + quote(text)));
  }
  if (auto refusal = refusal_of({Arrival::Kind::withdrawal, id})) return refusal;
  return at_once(json_response(200, fault_json(run_, id)));
}

Answer Control::add_operation(const Request& request) {
  using scenario::OperationKind;
  if (auto refusal =
          refusal_of({.kind = Arrival::Kind::operation, .data = Bytes::copy_of(request.body)})) {
    return refusal;
  }
  const scenario::Operation& operation = run_.orders().last_operation();
  const auto receipt = [kind = operation.kind](bool ended) {
    return json_response(ended ? 200 : 202, {{"kind", name(kind)}, {"ended", ended}});
  };
  // A test wants to do something meanwhile.
  if (operation.at > 0s || operation.kind == OperationKind::reassign ||
      operation.kind == OperationKind::rolling_restart) {
    return at_once(receipt(false));
  }
  return when([this] { return !run_.conductor().operating(); }, "the operation has not ended",
              [receipt] { return receipt(true); });
}

Answer Control::settle(const Request& /*request*/) {
  if (auto refusal = refusal_of({Arrival::Kind::healing})) return refusal;
  auto calm = [this, last_unsettled = run_.now()]() mutable {
    if (!run_.inside().stage().judge.repaired()) last_unsettled = run_.now();
    return run_.now() >= last_unsettled + scenario::Conductor::lasting_calm;
  };
  return when(calm, "the cluster has not settled",
              [this] { return json_response(200, {{"at_ms", to_millis(run_.now())}}); });
}

Answer Control::show_state(const Request& /*request*/) {
  Json state = report::new_document(version_);
  state.update(report::snapshot_json(run_.inside().snapshot()));
  state["topics"] = topics_json(run_.inside().stage());
  Json faults = Json::array();
  for (OrderId id = 1; id <= run_.orders().faults().size(); ++id) {
    faults.push_back(fault_json(run_, id));
  }
  state["faults"] = std::move(faults);
  state["operating"] = run_.conductor().operating();
  return at_once(json_response(200, state));
}

Answer Control::show_verdict(const Request& /*request*/) { return at_once(rehearse_()); }

Answer Control::refusal_of(Arrival order) {
  const std::optional<Refusal> refusal = run_.admit(std::move(order));
  if (refusal) return at_once(error_response(status_for(refusal->kind), refusal->cause));
  if (run_.broke_down()) return at_once(error_response(409, "the run is over"));
  pacer_.take_turn();
  return nullptr;
}

Answer Control::when(std::function<bool()> ready, std::string awaited,
                     std::function<Response()> response) {
  const Duration limit = std::max<Duration>(run_.inside().stage().scenario.settle, 2s);
  return
      [this, ready = std::move(ready), awaited = std::move(awaited), response = std::move(response),
       limit, deadline = run_.now() + limit]() -> std::optional<Response> {
        if (ready()) return response();
        if (run_.over()) return error_response(409, "the run is over");
        if (run_.now() < deadline) return std::nullopt;
        return error_response(
            504, fmt::format("{} within {}", awaited, scenario::format_duration(limit)));
      };
}

}  // namespace faultline::serve
