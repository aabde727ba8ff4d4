#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/runtime/bytes.hpp"
#include "core/runtime/ids.hpp"
#include "core/wire/record_reader.hpp"
#include "scenarios/model/scenario.hpp"

/// What a workload's record holds. All of it follows from the record's id and key number, so a
/// check can verify every byte without keeping any.
namespace faultline::scenario {

/// Unique in a run. Ids count up from 0, so they can index a vector.
using RecordId = Id<struct RecordIdTag, std::int64_t>;

/// Which of a producer's `keys` a record has. None for a record without a key.
using KeyNumber = Id<struct KeyNumberTag, std::int32_t>;

/// The record header that carries the id, which leaves the value free to have any size.
inline constexpr std::string_view id_header = "id";

std::array<std::uint8_t, 8> encode_id(RecordId id);
/// None if `header` is not the result of encode_id.
RecordId decode_id(ByteView header);

/// "k3" for key number 3.
std::string key_text(KeyNumber key);

/// None unless `key` is the result of key_text.
KeyNumber key_number(std::optional<ByteView> key);

bool is_tombstone(RecordId id, ValueShape shape);
/// Of the value that the record has unless it is a tombstone. It is at most `shape.size`.
std::size_t value_size(RecordId id, ValueShape shape);
/// Fills the value_size() bytes at `value`.
void write_value(RecordId id, ValueShape shape, std::uint8_t* value);
Bytes make_value(RecordId id, ValueShape shape);
bool is_value_of(RecordId id, ValueShape shape, ByteView value);

/// A record as it came back from the cluster. The views last for the call that they are passed to.
struct RecordContent {
  /// None if the id header is missing or malformed.
  RecordId id;
  std::optional<ByteView> key;
  ByteView value;
  bool tombstone = false;
};

RecordContent content_of(const wire::Record& record);

}  // namespace faultline::scenario
