#pragma once

#include <functional>
#include <list>
#include <set>

#include "core/wire/headers.hpp"
#include "scenarios/model/fault.hpp"

namespace faultline::scenario {

/// The faults on replies that are in force.
class ReplyFaults {
 public:
  /// A request, and the hosts at either end of its connection.
  struct Exchange {
    const wire::RequestHeader& header;
    const std::string& client;
    const std::string& broker;
  };

  /// It acts on the exchanges of `hosts`, and of the client ids among its targets. Returns what
  /// lifts it, and says whether it ever struck.
  std::function<bool()> add(const Fault& fault, std::set<std::string> hosts);

  /// The oldest fault of this kind that applies, which has one strike less afterwards, or null.
  const Fault* strike(FaultKind kind, const Exchange& exchange);

 private:
  struct Rule {
    Fault fault;
    std::set<std::string> hosts;
    std::int64_t strikes = 0;
  };

  std::list<Rule> rules_;
};

/// Gives the frame that a client gets in place of the broker's, which it takes without its size.
using Refusal = std::function<Payload(Payload reply)>;

/// How a broker would refuse all of a request with `error`. `frame` stands after the header. Empty
/// if the request is malformed, or is not among the tappable_apis.
Refusal refusal_of(const wire::RequestHeader& header, wire::Decoder frame, wire::ErrorCode error);

/// Whether the broker still gets the requests that an error-response refuses.
bool reaches_the_broker(const Fault& fault);

}  // namespace faultline::scenario
