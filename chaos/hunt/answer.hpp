#pragma once

#include "chaos/hunt/workers.hpp"
#include "scenarios/checks/transfer.hpp"

namespace faultline::chaos {

/// What a worker's task has packed.
template <class Answer>
Result<Answer, WorkerFailure> read_answer(const WorkerOutcome& outcome) {
  if (!outcome) return outcome.error();
  auto answer = scenario::unpack<Answer>(*outcome);
  if (!answer) return WorkerFailure{"its result was cut short"};
  return std::move(*answer);
}

}  // namespace faultline::chaos
