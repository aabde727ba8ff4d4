#include "core/client/producer/sequencer.hpp"

#include "core/runtime/assert.hpp"

namespace faultline::client {

wire::ProducerStamp Sequencer::stamp(ProducerId latest, std::int32_t records) {
  FAULTLINE_ASSERT(!needs_new_id(latest), "producer id {} cannot stamp a batch", latest);
  if (!next_.id.valid()) next_ = {latest, ProducerEpoch(0), 0};
  const wire::ProducerStamp stamp = next_;
  next_.base_sequence = wire::advance_sequence(next_.base_sequence, records);
  return stamp;
}

void Sequencer::bump_epoch() {
  established_ = false;
  if (next_.epoch.value == INT16_MAX) {
    used_up_ = std::exchange(next_, {}).id;
  } else {
    next_ = {next_.id, next_.epoch.next(), 0};
  }
}

bool Sequencer::adopt(ProducerId id, ProducerEpoch epoch) {
  if (next_.id == id && next_.epoch == epoch) return false;
  next_ = {id, epoch, 0, /*transactional=*/true};
  established_ = false;
  return true;
}

}  // namespace faultline::client
