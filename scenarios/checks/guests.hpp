#pragma once

#include <functional>

#include "core/wire/headers.hpp"
#include "scenarios/checks/guest_ledger.hpp"

namespace faultline::scenario {

/// Takes the requests and replies of clients that are not the workload: outside ones, and the
/// user's processes. They report nothing, so all that is known of them is what crosses the wire.
/// None of it is trusted, and what cannot be decoded is passed over, as brokers refuse it.
class Guests {
 public:
  /// Takes the frame that the client is given in reply, if it ever is.
  using Sequel = std::function<void(Payload reply)>;

  virtual ~Guests() = default;

  virtual GuestLine connected() = 0;
  /// `frame` stands after the header, and `now` is by the clocks in the cluster. The sequel is
  /// empty if the reply is of no interest.
  virtual Sequel sent(GuestLine line, const wire::RequestHeader& header, wire::Decoder frame,
                      WallTime now) = 0;
  /// Those that exist now, whoever created them, but for the internal ones.
  virtual std::vector<TopicSpec> existing_topics() const = 0;
  /// An operation that the scenario does not list is about to create this topic.
  virtual void expect(const TopicSpec& topic) = 0;
};

}  // namespace faultline::scenario
