#include "core/wire/marker.hpp"

#include <array>

#include "core/wire/batch_builder.hpp"

namespace faultline::wire {
namespace {

/// The key and the value each start with a version, which is 0.
using ControlType = BatchField<std::int16_t, 2>;
using MarkerCoordinatorEpoch = BatchField<std::int32_t, 2>;

constexpr std::int16_t abort_type = 0;
constexpr std::int16_t commit_type = 1;

}  // namespace

RecordBatch marker_batch(const Marker& marker, WallTime timestamp) {
  std::array<std::uint8_t, ControlType::end> key{};
  std::array<std::uint8_t, MarkerCoordinatorEpoch::end> value{};
  ControlType::store(key.data(), marker.committed ? commit_type : abort_type);
  MarkerCoordinatorEpoch::store(value.data(), marker.coordinator_epoch);
  BatchBuilder builder;
  builder.add({.timestamp = timestamp, .key = key, .value = value});
  ByteWriter batch;
  batch.append(builder.build().bytes().view());
  batch_layout::Attributes::store(batch.data(), batch_layout::control_flag);
  return seal_batch(std::move(batch),
                    {.id = marker.producer, .epoch = marker.epoch, .transactional = true});
}

std::optional<Marker> parse_marker(const RecordBatch& batch) {
  if (!batch.control()) return std::nullopt;
  RecordReader records(batch);
  const auto record = records.next();
  if (!record || record->key.value_or(ByteView()).size() < ControlType::end ||
      record->value.value_or(ByteView()).size() < MarkerCoordinatorEpoch::end) {
    return std::nullopt;
  }
  const std::int16_t type = ControlType::load(record->key->data());
  if (type != abort_type && type != commit_type) return std::nullopt;
  return Marker{batch.producer().id, batch.producer().epoch, type == commit_type,
                MarkerCoordinatorEpoch::load(record->value->data())};
}

}  // namespace faultline::wire
