#include "tests/fuzz/targets/target.hpp"

#include "core/wire/record_batch.hpp"

namespace faultline::fuzz {
namespace {

constexpr std::string_view part_mark = "<|>";

}  // namespace

Bytes join_parts(const std::vector<Bytes>& parts) {
  ByteWriter out;
  for (const Bytes& part : parts) {
    if (&part != &parts.front()) out.append(as_bytes(part_mark));
    out.append(part.view());
  }
  return out.finish();
}

std::vector<Bytes> split_parts(const Bytes& input) {
  std::vector<Bytes> parts;
  for (std::string_view rest = input.text();;) {
    const std::size_t end = rest.find(part_mark);
    // A copy, so that AddressSanitizer sees a read past its end.
    parts.push_back(Bytes::copy_of(rest.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    rest.remove_prefix(end + part_mark.size());
  }
}

Payload with_size(const Bytes& frame) {
  ByteWriter size;
  size.put(static_cast<std::int32_t>(frame.size()));
  Payload framed(size.finish());
  framed.append(frame);
  return framed;
}

Bytes without_size(const Payload& frame) { return frame.flatten().slice(sizeof(std::int32_t)); }

Bytes with_batch_crcs(const Bytes& bytes) {
  using wire::batch_layout::Crc;
  ByteWriter copy(bytes.size());
  copy.append(bytes.view());
  for (std::size_t at = 0; at + wire::batch_header_size <= copy.size(); ++at) {
    std::uint8_t* batch = copy.data() + at;
    const wire::BatchHeader header(batch);
    if (!header.well_formed() || header.size() > copy.size() - at || Crc::load(batch) == 0)
      continue;
    Crc::store(batch, wire::crc32c({batch + Crc::end, batch + header.size()}));
    at += header.size() - 1;
  }
  return copy.finish();
}

}  // namespace faultline::fuzz
