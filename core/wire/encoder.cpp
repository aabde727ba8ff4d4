#include "core/wire/encoder.hpp"

#include "core/runtime/assert.hpp"

namespace faultline::wire {

Encoder Encoder::framed(Format format) {
  Encoder encoder(format);
  encoder.framed_ = true;
  encoder.out_.grow(sizeof(std::int32_t));
  return encoder;
}

Payload Encoder::finish() {
  if (framed_) {
    std::size_t size = out_.size() - sizeof(std::int32_t);
    for (const Insert& insert : inserts_) size += insert.payload.size();
    FAULTLINE_ASSERT(size <= INT32_MAX, "a frame of {} bytes", size);
    store_big_endian(out_.data(), static_cast<std::int32_t>(size));
  }
  Bytes written = out_.finish();
  if (inserts_.empty()) return written;
  Payload whole;
  std::size_t position = 0;
  for (Insert& insert : inserts_) {
    whole.append(written.slice(position, insert.position - position));
    whole.append(std::move(insert.payload));
    position = insert.position;
  }
  inserts_.clear();
  written.remove_prefix(position);
  whole.append(std::move(written));
  return whole;
}

void Encoder::write(const std::string& text) {
  write_length(std::ssize(text), true);
  out_.append(as_bytes(text));
}

void Encoder::write(const Bytes& bytes) {
  write_length(std::ssize(bytes), false);
  out_.append(bytes.view());
}

void Encoder::write(const Payload& payload) {
  write_length(std::ssize(payload), false);
  if (!payload.empty()) inserts_.push_back({out_.size(), payload});
}

void Encoder::write_tag_value(std::uint32_t tag, const Payload& value) {
  put_unsigned_varint(out_, tag);
  put_unsigned_varint(out_, value.size());
  for (const Bytes& piece : value.pieces()) out_.append(piece.view());
}

void Encoder::write_length(std::int64_t length, bool of_string) {
  if (format_.encoding == Encoding::flexible) {
    put_unsigned_varint(out_, length + 1);
  } else if (format_.encoding == Encoding::classic && of_string) {
    FAULTLINE_ASSERT(length <= INT16_MAX, "a string of {} bytes", length);
    out_.put(static_cast<std::int16_t>(length));
  } else {
    out_.put(static_cast<std::int32_t>(length));
  }
}

}  // namespace faultline::wire
