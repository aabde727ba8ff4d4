#include "scenarios/workload/forwarder.hpp"

#include <algorithm>

namespace faultline::scenario {

Forwarder::Forwarder(Runtime& runtime, const GroupSpec& spec, const Launch& launch,
                     History& history, ConsumerLife reader, client::Consumer& consumer,
                     std::function<void()> on_progress)
    : runtime_(runtime),
      spec_(spec),
      history_(history),
      reader_(reader),
      consumer_(consumer),
      on_progress_(std::move(on_progress)),
      writer_(runtime, *spec.output, launch, history, [this] { on_writer_progress(); }) {
  if (spec.output->transactional()) {
    transactor_.emplace(runtime, writer_, history, [this] { on_writer_progress(); });
  }
}

bool Forwarder::ready() const {
  return writer_.prepared() && !(transactor_ && transactor_->initializing());
}

void Forwarder::forward(client::ConsumerRecords polled, std::function<void(bool)> done) {
  for (const auto& [partition, records] : polled) {
    for (const wire::Record& record : records) {
      inputs_.push_back({&partition, record.offset, content_of(record).id, key_number(record.key)});
    }
  }
  // After a full poll there is a backlog, which a pause would only add to.
  const bool full = std::ssize(inputs_) >= spec_.settings.max_poll_records;
  rest_until_ = runtime_.clock().now() + (full ? Duration::zero() : spec_.output->commit_every);
  done_ = std::move(done);
  begin_round();
}

void Forwarder::on_writer_progress() {
  if (writing_) write();
  on_progress_();
}

void Forwarder::begin_round() {
  round_ = std::min(largest_round_, inputs_.size());
  written_ = 0;
  failures_before_ = writer_.failures();
  writing_ = true;
  write();
}

void Forwarder::write() {
  if (transactor_ && !transactor_->open() && (!transactor_->can_begin() || !transactor_->begin())) {
    return;
  }
  while (!writer_.waiting() && written_ < round_ && writer_.failures() == failures_before_) {
    const auto& [partition, offset, id, key] = inputs_[written_++];
    writer_.write(history_.forwarded(writer_.life(), *partition, offset, id, key), key,
                  runtime_.clock().now());
  }
  if (writer_.waiting()) return;
  writing_ = false;
  step_ = runtime_.clock().after(spec_.process_time * static_cast<std::int64_t>(written_),
                                 [this] { commit(); });
}

void Forwarder::commit() {
  std::vector<client::PartitionPosition> offsets;
  for (std::size_t index = 0; index < round_; ++index) {
    const Input& input = inputs_[index];
    if (index + 1 < round_ && inputs_[index + 1].partition == input.partition) continue;
    offsets.push_back({*input.partition, {input.offset + 1}});
  }
  if (transactor_) {
    return transactor_->commit({reader_, consumer_.group_metadata(), std::move(offsets)},
                               [this](bool committed) { end_round(committed); });
  }
  step_ = writer_.producer().flush([this, offsets = std::move(offsets)] {
    const bool written = writer_.failures() == failures_before_;
    // The last round's commit is the caller's, which makes it again if it fails.
    if (!written || round_ == inputs_.size()) return end_round(written);
    step_ = consumer_.commit(offsets, [this](wire::ErrorCode /*outcome*/) { end_round(true); });
  });
}

void Forwarder::end_round(bool written) {
  if (!written) {
    largest_round_ = std::max<std::size_t>(1, round_ / 2);
    rewind();
    return finish(false);
  }
  largest_round_ = std::max(largest_round_, 2 * round_);
  inputs_.erase(inputs_.begin(), inputs_.begin() + static_cast<std::ptrdiff_t>(round_));
  inputs_.empty() ? finish(true) : begin_round();
}

// Not to the committed offsets, which a deposed coordinator could give out of date.
void Forwarder::rewind() {
  const TopicPartition* previous = nullptr;
  for (const Input& input : std::exchange(inputs_, {})) {
    if (std::exchange(previous, input.partition) == input.partition) continue;
    if (!consumer_.seek(*input.partition, {input.offset})) continue;
    history_.positioned(reader_, *input.partition, input.offset, PositionSource::rewind);
  }
}

void Forwarder::finish(bool written) {
  const Duration least = written ? Duration::zero() : spec_.settings.retry_backoff;
  step_ = runtime_.clock().after(std::max(rest_until_ - runtime_.clock().now(), least),
                                 [this] { std::exchange(done_, nullptr)(!transactor_); });
}

}  // namespace faultline::scenario
