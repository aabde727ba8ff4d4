#pragma once

#include "core/wire/cluster.hpp"
#include "core/wire/messages/incremental_alter_configs.hpp"

namespace faultline::wire {

struct ReconfigureResponse {
  /// With an error, nothing is known of the outcome.
  ErrorCode error_code = ErrorCode::none;
  AlterConfigsResponse outcome;
  /// The first description of the cluster that shows the changes.
  ClusterVersion version;

  static void fields(auto& self, auto& io) { io(self.error_code, self.outcome, self.version); }
};

/// From a broker to the controller: a client's AlterConfigs or IncrementalAlterConfigs. Carrying it
/// out twice has the effect of once.
struct ReconfigureRequest {
  static constexpr Api api = internal_api(3);
  using Response = ReconfigureResponse;

  IncrementalAlterConfigsRequest changes;
  /// Whether the edits start from no settings at all.
  bool replace = false;

  static void fields(auto& self, auto& io) { io(self.changes, self.replace); }
};

}  // namespace faultline::wire
