#pragma once

#include "core/journal/journal.hpp"

namespace faultline::transaction {

/// The partition of __transaction_state that holds a transactional id: the same rule as for groups.
using journal::partition_for;

}  // namespace faultline::transaction
