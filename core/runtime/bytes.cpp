#include "core/runtime/bytes.hpp"

#include <utility>

namespace faultline {

Bytes Bytes::copy_of(ByteView bytes) {
  ByteWriter writer;
  writer.append(bytes);
  return writer.finish();
}

ByteWriter& ByteWriter::operator=(ByteWriter&& other) noexcept {
  buffer_ = std::move(other.buffer_);
  size_ = std::exchange(other.size_, 0);
  capacity_ = std::exchange(other.capacity_, 0);
  return *this;
}

Bytes ByteWriter::finish() {
  const ByteView written = view();
  size_ = capacity_ = 0;
  return {std::move(buffer_), written};
}

void ByteWriter::reallocate(std::size_t capacity) {
  auto larger = std::make_shared_for_overwrite<std::uint8_t[]>(capacity);
  if (size_ > 0) std::memcpy(larger.get(), buffer_.get(), size_);
  buffer_ = std::move(larger);
  capacity_ = capacity;
}

}  // namespace faultline
