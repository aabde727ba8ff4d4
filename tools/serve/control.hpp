#pragma once

#include "tools/serve/http.hpp"
#include "tools/serve/pacer.hpp"

namespace faultline::serve {

/// The routes of the control API.
class Control {
 public:
  /// `rehearse` gives the verdict that the run would get if it ended now, as a JSON document.
  Control(ServedRun& run, Pacer& pacer, std::string version, std::function<Response()> rehearse)
      : run_(run), pacer_(pacer), version_(std::move(version)), rehearse_(std::move(rehearse)) {}

  Answer handle(const Request& request);

 private:
  Answer add_fault(const Request& request);
  Answer withdraw_fault(const Request& request);
  Answer add_operation(const Request& request);
  Answer settle(const Request& request);
  Answer show_state(const Request& request);
  Answer show_verdict(const Request& request);

  /// Null if the order was taken, and otherwise the error.
  Answer refusal_of(Arrival order);
  /// `response` once `ready`, or an error if the scenario's `settle` passes first.
  Answer when(std::function<bool()> ready, std::string awaited, std::function<Response()> response);

  ServedRun& run_;
  Pacer& pacer_;
  std::string version_;
  std::function<Response()> rehearse_;
};

}  // namespace faultline::serve
