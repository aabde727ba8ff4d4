#include "scenarios/workload/record_writer.hpp"

namespace faultline::scenario {
namespace {

ProducerSettings instance_settings(const ProducerSpec& spec, const Launch& launch) {
  ProducerSettings settings = launch.complete(spec.settings, spec.name);
  if (spec.transactional()) settings.transactional_id = spec.transactional_id(launch.instance);
  return settings;
}

}  // namespace

RecordWriter::RecordWriter(Runtime& runtime, const ProducerSpec& spec, const Launch& launch,
                           History& history, std::function<void()> on_progress)
    : runtime_(runtime),
      spec_(spec),
      history_(history),
      on_progress_(std::move(on_progress)),
      life_(history.producer_started(spec.name, launch.life_name(spec.name))),
      producer_(runtime, instance_settings(spec, launch), *this),
      patience_(runtime.clock(), [this] { this->on_progress(); }) {
  if (!launch.writes_to_late_topic) producer_.prepare(spec.topic);
}

bool RecordWriter::write(RecordId id, KeyNumber key, Instant due) {
  offer_ = {id, key, due};
  ++undecided_;
  value_.resize(value_size(id, spec_.value_shape()));
  write_value(id, spec_.value_shape(), value_.data());
  return hand_over();
}

void RecordWriter::stop_waiting() {
  if (offer_) drop_offer("the producer was closed");
}

bool RecordWriter::hand_over() {
  const auto admission = send_offer();
  if (!admission) {
    drop_offer(wire::name(admission.error()));
    return false;
  }
  if (*admission == client::Admission::accepted) {
    offer_.reset();
    return true;
  }
  // Counting from when the record was due, as if each had a thread, bounds the backlog.
  const Instant deadline = offer_->due + spec_.settings.max_block;
  if (runtime_.clock().now() < deadline) {
    patience_.start_at(deadline);
    return true;
  }
  drop_offer(*admission == client::Admission::buffer_full
                 ? "buffer.memory was full for max.block.ms"
                 : "no metadata within max.block.ms");
  return false;
}

Result<client::Admission, wire::ErrorCode> RecordWriter::send_offer() {
  const auto id = encode_id(offer_->id);
  const wire::RecordHeader header{id_header, id};
  const std::string key = offer_->key.valid() ? key_text(offer_->key) : std::string();
  client::ProducerRecord record{
      .topic = spec_.topic, .headers = {&header, 1}, .token = offer_->id.value};
  if (!key.empty()) record.key = as_bytes(key);
  if (!is_tombstone(offer_->id, spec_.value_shape())) record.value = value_;
  return producer_.send(record);
}

void RecordWriter::drop_offer(std::string_view error) {
  history_.failed(std::exchange(offer_, std::nullopt)->id, -1, error);
  --undecided_;
  ++failures_;
}

void RecordWriter::on_delivery(const client::Delivery& delivery) {
  const std::int32_t partition = delivery.partition.partition;
  undecided_ -= delivery.records.size();
  if (delivery.error != wire::ErrorCode::none) {
    const std::string error = wire::name(delivery.error);
    for (const auto token : delivery.records) history_.failed(RecordId(token), partition, error);
    failures_ += std::ssize(delivery.records);
    return;
  }
  Offset offset = delivery.base_offset;
  for (const auto token : delivery.records) {
    history_.acknowledged(RecordId(token), partition, offset);
    if (offset.valid()) offset = offset.next();
  }
}

void RecordWriter::on_progress() {
  if (offer_) hand_over();
  on_progress_();
}

}  // namespace faultline::scenario
