#pragma once

#include <memory>

#include "core/client/consumer/consumer_context.hpp"

namespace faultline::client {

/// Finds the group's coordinator, and finds it again whenever it moves or fails.
class CoordinatorLink {
 public:
  explicit CoordinatorLink(ConsumerContext& context) : context_(context) {}

  bool known() const { return known_; }
  /// For use in advance(): whether the coordinator is known. If not, it is being looked for.
  bool ready();
  /// While it is known. Requests are answered in order, so nothing overtakes a JoinGroup.
  BrokerConnection& connection() { return *connection_; }

  /// The error of a request to the coordinator, from which it learns when to look again.
  template <class Response>
  wire::ErrorCode outcome(const Result<Response>& response) {
    return note(response ? response->error_code : to_kafka_error(response.error()));
  }
  wire::ErrorCode note(wire::ErrorCode error);

 private:
  void look_up();

  ConsumerContext& context_;
  std::unique_ptr<BrokerConnection> connection_;
  bool known_ = false;
  int failures_ = 0;
  Instant not_before_ = Instant::min();
  Handle lookup_;
};

}  // namespace faultline::client
