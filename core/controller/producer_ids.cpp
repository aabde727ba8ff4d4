#include "core/controller/producer_ids.hpp"

#include "core/controller/znodes.hpp"

namespace faultline::controller {
namespace {

constexpr std::int64_t ids_per_block = 1000;

}  // namespace

Handle ProducerIds::allocate(Callback<ProducerId> done) {
  if (!step_.pending()) step_ = runtime_.clock().soon([this] { serve(); });
  return waiting_.emplace_back(std::move(done)).handle();
}

void ProducerIds::serve() {
  while (!waiting_.empty()) {
    if (next_ == block_end_) return claim_block();
    Callback<ProducerId> done = std::move(waiting_.front());
    waiting_.pop_front();
    done(std::exchange(next_, next_.next()));
  }
}

void ProducerIds::claim_block() {
  using zookeeper::Watch;
  step_ = zookeeper_.get_data(znode::producer_id_block, Watch::no, [this](const auto& node) {
    const auto first = node ? znode::parse_next_producer_id(node->data) : std::nullopt;
    if (!first) return give_up();
    const ProducerId last(first->value + ids_per_block - 1);
    step_ = zookeeper_.set_data(
        znode::producer_id_block, znode::format_producer_id_block(broker_, *first, last),
        node->stat.version, [this, first = *first, last](const auto& claimed) {
          if (!claimed && claimed.error() != zookeeper::Error::bad_version) return give_up();
          if (claimed) std::tie(next_, block_end_) = std::pair(first, last.next());
          serve();
        });
  });
}

void ProducerIds::give_up() {
  for (auto& done : std::exchange(waiting_, {})) done(ProducerId());
}

}  // namespace faultline::controller
