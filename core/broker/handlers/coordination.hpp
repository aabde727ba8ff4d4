#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/broker/caller.hpp"
#include "core/wire/messages/write_txn_markers.hpp"

/// What the handlers of both coordinators share.
namespace faultline::broker {

/// Makes `callback` lapse when the caller's request ends. It is for the parts that may answer
/// inside the call, and so return no handle.
template <class Outcome>
Callback<Outcome> within_request(Caller& caller, Callback<Outcome> callback) {
  caller.scope().keep(callback.handle());
  return callback;
}

/// Kafka describes a group, an offset or a transaction as often as a request names it. So that a
/// small request cannot stand for a huge answer, only this many repeats are served.
inline constexpr int most_repeats = 10;

inline void drop_repeated_ids(std::vector<std::string>& ids, int spared) {
  std::set<std::string> seen;
  std::erase_if(ids,
                [&](const std::string& id) { return !seen.insert(id).second && --spared < 0; });
}

void serve_write_txn_markers(Node& node, Caller& caller, wire::WriteTxnMarkersRequest& request);

}  // namespace faultline::broker
