#pragma once

#include <span>

#include "core/runtime/result.hpp"
#include "core/zookeeper/server/tree.hpp"
#include "core/zookeeper/server/watch_table.hpp"

/// From the bytes of a client's request to the bytes of its reply.
namespace faultline::zookeeper {

struct ClientRequest {
  RequestHeader header;
  /// Set if the leader has to rule on it. The others are answered from this server's tree.
  std::optional<Submission::Kind> submitted_as;
  /// Of a write or a multi, until they are submitted.
  Multi<Op> ops;
  std::size_t op_count = 0;
  /// Of a read or a sync.
  ReadRequest read;
  SetWatches watches;
  /// Set if it cannot be understood.
  Error flaw = Error::ok;
};

ClientRequest parse_request(RequestHeader header, Payload body);

/// The reply to a request that is not submitted, after any watch events that it sets off.
Payload answer_locally(const ClientRequest& request, const Tree& tree, WatchTable& watches,
                       ConnectionId connection);

/// The reply to one that was submitted. `results` are those of the transaction that `ruling` names.
Payload answer_by_ruling(const ClientRequest& request, const Ruling& ruling,
                         std::span<const OpResult> results);

/// Whether this connection no longer speaks for a live session, or speaks a protocol that we do
/// not.
constexpr bool ends_connection(Error error) {
  return error == Error::session_expired || error == Error::session_moved ||
         error == Error::unimplemented;
}

}  // namespace faultline::zookeeper
