#include "core/zookeeper/server/file_format.hpp"

#include "core/wire/record_batch.hpp"

namespace faultline::zookeeper {
namespace {

constexpr std::uint32_t file_format_version = 1;

/// The file's header and each record's are both two 32-bit numbers.
constexpr std::size_t pair_bytes = 8;

std::optional<std::pair<std::uint32_t, std::uint32_t>> take_pair(Bytes& bytes) {
  if (bytes.size() < pair_bytes) return std::nullopt;
  const std::pair numbers{load_big_endian<std::uint32_t>(bytes.data()),
                          load_big_endian<std::uint32_t>(bytes.data() + pair_bytes / 2)};
  bytes.remove_prefix(pair_bytes);
  return numbers;
}

Payload pair_of(std::uint32_t first, std::uint32_t second) {
  ByteWriter out(pair_bytes);
  out.put(first);
  out.put(second);
  return out.finish();
}

}  // namespace

Payload file_header(FileKind kind) {
  return pair_of(static_cast<std::uint32_t>(kind), file_format_version);
}

Payload file_record(const Payload& body) {
  Bytes whole = body.flatten();
  Payload record = pair_of(static_cast<std::uint32_t>(whole.size()), wire::crc32c(whole.view()));
  record.append(std::move(whole));
  return record;
}

Result<std::vector<Bytes>, std::string> read_records(Bytes file, FileKind kind) {
  const auto header = take_pair(file);
  if (!header || FileKind{header->first} != kind) return std::string("its header is damaged");
  if (header->second != file_format_version) {
    return fmt::format("it has format {}, and this build reads format {}; run a newer version",
                       header->second, file_format_version);
  }
  std::vector<Bytes> records;
  while (const auto prefix = take_pair(file)) {
    const auto [size, checksum] = *prefix;
    // A sector that never reached the disk reads as zeros, which would pass for an empty record.
    if (size == 0 || size > file.size()) break;
    Bytes body = file.slice(0, size);
    if (wire::crc32c(body.view()) != checksum) break;
    records.push_back(std::move(body));
    file.remove_prefix(size);
  }
  return records;
}

}  // namespace faultline::zookeeper
