#pragma once

#include <functional>
#include <vector>

#include "core/broker/caller.hpp"

namespace faultline::broker {

/// Which handler serves which request. ApiVersions is answered from the table itself, so that the
/// broker advertises exactly what it serves.
class ApiTable {
 public:
  explicit ApiTable(Node& node) : node_(node) {}

  template <class Request>
  void add(void (*handler)(Node&, Caller&, Request&)) {
    routes_.push_back({Request::api, [this, handler](Caller& caller, wire::Decoder& frame) {
                         auto request = wire::decode_request<Request>(frame, caller.version());
                         if (!request) return caller.hang_up("a malformed request");
                         handler(node_, caller, *request);
                       }});
  }

  /// Continues after the header that `caller` holds.
  void dispatch(Caller& caller, wire::Decoder& frame) const;

 private:
  struct Route {
    wire::Api api;
    std::function<void(Caller&, wire::Decoder&)> serve;

    bool open_to(Audience audience) const;
  };

  void serve_api_versions(Caller& caller) const;

  Node& node_;
  std::vector<Route> routes_;
};

}  // namespace faultline::broker
