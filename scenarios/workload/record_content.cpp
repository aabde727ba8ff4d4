#include "scenarios/workload/record_content.hpp"

#include <algorithm>
#include <charconv>

#include "core/runtime/random.hpp"

namespace faultline::scenario {
namespace {

// A value is noise drawn from the id, then as much filler as its compressibility asks for.
constexpr std::uint8_t value_filler = '.';

/// Keeps a record's size from having anything to do with its noise.
constexpr std::uint64_t size_salt = 0x5173'0000'0000'0000;

std::size_t noise_size(std::size_t size, ValueShape shape) {
  return size - static_cast<std::size_t>(static_cast<double>(size) * shape.compressibility);
}

/// Calls `visit(position, bytes)` for each piece of the noise.
void for_each_noise_word(RecordId id, std::size_t size, auto visit) {
  Random noise(static_cast<std::uint64_t>(id.value));
  std::array<std::uint8_t, 8> word{};
  std::size_t position = 0;
  for (; position + word.size() <= size; position += word.size()) {
    store_big_endian(word.data(), noise());
    visit(position, ByteView(word));
  }
  store_big_endian(word.data(), noise());
  if (position < size) visit(position, ByteView(word).first(size - position));
}

}  // namespace

std::array<std::uint8_t, 8> encode_id(RecordId id) {
  std::array<std::uint8_t, 8> header{};
  store_big_endian(header.data(), id.value);
  return header;
}

RecordId decode_id(ByteView header) {
  if (header.size() != sizeof(std::int64_t)) return {};
  const RecordId id(load_big_endian<std::int64_t>(header.data()));
  return id.valid() ? id : RecordId();
}

std::string key_text(KeyNumber key) { return 'k' + std::to_string(key.value); }

KeyNumber key_number(std::optional<ByteView> key) {
  KeyNumber number;
  if (!key || key->empty()) return number;
  const std::string_view digits = as_text(*key).substr(1);
  std::from_chars(digits.data(), digits.data() + digits.size(), number.value);
  return number;
}

bool is_tombstone(RecordId id, ValueShape shape) {
  return shape.tombstones > 0 &&
         Random(~static_cast<std::uint64_t>(id.value)).chance(shape.tombstones);
}

std::size_t value_size(RecordId id, ValueShape shape) {
  if (shape.sizes.empty()) return shape.size;
  Random random(static_cast<std::uint64_t>(id.value) ^ size_salt);
  const SizeBand& band =
      *std::ranges::upper_bound(shape.sizes, random.fraction(), {}, &SizeBand::share_so_far);
  return band.least + random.below(band.most - band.least + 1);
}

void write_value(RecordId id, ValueShape shape, std::uint8_t* value) {
  const std::size_t size = value_size(id, shape);
  const std::size_t noise = noise_size(size, shape);
  for_each_noise_word(id, noise, [&](std::size_t position, ByteView word) {
    std::memcpy(value + position, word.data(), word.size());
  });
  std::fill_n(value + noise, size - noise, value_filler);
}

Bytes make_value(RecordId id, ValueShape shape) {
  const std::size_t size = value_size(id, shape);
  ByteWriter value(size);
  write_value(id, shape, value.grow(size));
  return value.finish();
}

bool is_value_of(RecordId id, ValueShape shape, ByteView value) {
  if (value.size() != value_size(id, shape)) return false;
  const std::size_t noise = noise_size(value.size(), shape);
  bool same = true;
  for_each_noise_word(id, noise, [&](std::size_t position, ByteView word) {
    same &= std::memcmp(value.data() + position, word.data(), word.size()) == 0;
  });
  const ByteView filler = value.subspan(noise);
  if (filler.empty()) return same;
  // Bytes that equal themselves shifted by one are all the same byte.
  return same && filler[0] == value_filler &&
         std::memcmp(filler.data(), filler.data() + 1, filler.size() - 1) == 0;
}

RecordContent content_of(const wire::Record& record) {
  RecordContent content{
      .key = record.key, .value = record.value.value_or(ByteView()), .tombstone = !record.value};
  for (const wire::RecordHeader& header : record.headers()) {
    if (header.key == id_header && header.value) content.id = decode_id(*header.value);
  }
  return content;
}

}  // namespace faultline::scenario
