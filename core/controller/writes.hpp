#pragma once

#include <vector>

#include "core/controller/plan.hpp"
#include "core/zookeeper/operation.hpp"

namespace faultline::controller {

/// One broker's spell as controller.
struct Term {
  ControllerEpoch epoch;
  /// Of /controller_epoch when the term began. The next election changes it.
  std::int32_t znode_version = 0;
};

/// The multi that carries out a plan. Its first operation makes it fail as a whole once the term
/// is over (KAFKA-6082).
std::vector<zookeeper::Op> writes_for(const Plan& plan, const View& view, Term term);

}  // namespace faultline::controller
