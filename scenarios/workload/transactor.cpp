#include "scenarios/workload/transactor.hpp"

#include "core/runtime/assert.hpp"

namespace faultline::scenario {

Transactor::Transactor(Runtime& runtime, RecordWriter& writer, History& history,
                       std::function<void()> on_ready)
    : runtime_(runtime), writer_(writer), producer_(writer.producer()), history_(history) {
  attempt([this](auto done) { return producer_.init_transactions(std::move(done)); },
          [this, on_ready = std::move(on_ready)] {
            phase_ = Phase::between;
            history_.initialized(writer_.life());
            on_ready();
          });
}

bool Transactor::spoiled() const {
  return writer_.failures() > failures_before_ || producer_.remedy() != client::Remedy::none;
}

bool Transactor::begin() {
  if (const auto error = producer_.begin_transaction(); error != wire::ErrorCode::none) {
    give_up(error);
    return false;
  }
  phase_ = Phase::open;
  failures_before_ = writer_.failures();
  history_.transaction_began(writer_.life());
  return true;
}

void Transactor::commit(Ended ended) {
  phase_ = Phase::ending;
  ended_ = std::move(ended);
  spoiled() ? abort() : ask_to_commit();
}

void Transactor::commit(Consumed consumed, Ended ended) {
  phase_ = Phase::ending;
  ended_ = std::move(ended);
  if (spoiled()) return abort();
  for (const auto& [partition, position] : consumed.offsets) {
    history_.offset_sent(writer_.life(), consumed.consumer, partition, position.offset);
  }
  attempt(
      [this, sent = std::move(consumed)](auto done) {
        return producer_.send_offsets(sent.offsets, sent.group, std::move(done));
      },
      [this] { ask_to_commit(); });
}

void Transactor::abort_on_purpose(Ended ended) {
  phase_ = Phase::ending;
  ended_ = std::move(ended);
  step_ = producer_.flush([this] { abort(); });
}

void Transactor::attempt(const Call& call, const std::function<void()>& then) {
  step_ = call([this, call, then](wire::ErrorCode error) {
    if (error == wire::ErrorCode::none) return then();
    switch (producer_.remedy()) {
      case client::Remedy::call_again: return attempt(call, then);
      case client::Remedy::abort: return abort();
      case client::Remedy::give_up: return give_up(error);
      case client::Remedy::none: break;
    }
    FAULTLINE_ASSERT(false, "a transactional call failed with {}, and has no remedy", error);
  });
}

void Transactor::ask_to_commit() {
  history_.commit_asked(writer_.life());
  attempt([this](auto done) { return producer_.commit_transaction(std::move(done)); },
          [this] { finish(true); });
}

void Transactor::abort() {
  attempt([this](auto done) { return producer_.abort_transaction(std::move(done)); },
          [this] { finish(false); });
}

void Transactor::finish(bool committed) {
  phase_ = Phase::between;
  history_.transaction_ended(writer_.life(), committed);
  std::exchange(ended_, nullptr)(committed);
}

void Transactor::give_up(wire::ErrorCode error) {
  runtime_.exit(ExitStatus::failed, fmt::format("its transactions fail with {}", error));
}

}  // namespace faultline::scenario
