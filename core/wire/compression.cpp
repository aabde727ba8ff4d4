#include "core/wire/compression.hpp"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "core/runtime/assert.hpp"

namespace faultline::wire {
namespace {

/// xerial's magic, then its version and the oldest version that can read it, both 1.
constexpr std::string_view xerial_header("\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16);
constexpr std::string_view xerial_magic = xerial_header.substr(0, 8);
constexpr std::size_t xerial_block_size = 32 << 10;

/// zlib's way to ask for the largest window and gzip's framing.
constexpr int gzip_window_bits = MAX_WBITS + 16;

/// Offers `write` room for `bound` bytes, and keeps as many as it says it wrote.
void append_at_most(ByteWriter& out, std::size_t bound, auto write) {
  const std::size_t before = out.size();
  const std::size_t written = write(std::span(out.grow(bound), bound));
  FAULTLINE_ASSERT(written <= bound, "a compressor failed");
  out.shrink_to(before + written);
}

using Room = std::span<std::uint8_t>;

void point_zlib_at(z_stream& stream, ByteView input, Room room) {
  stream.next_in = input.data();
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = room.data();
  stream.avail_out = static_cast<uInt>(room.size());
}

void compress_gzip(ByteView plain, ByteWriter& out) {
  z_stream stream{};
  constexpr int default_memory_level = 8;
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, default_memory_level,
               Z_DEFAULT_STRATEGY);
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> ended(&stream, deflateEnd);
  append_at_most(out, deflateBound(&stream, plain.size()), [&](Room room) {
    point_zlib_at(stream, plain, room);
    return deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : SIZE_MAX;
  });
}

void compress_snappy(ByteView plain, ByteWriter& out) {
  constexpr std::size_t length_size = sizeof(std::uint32_t);
  out.append(as_bytes(xerial_header));
  for (std::size_t done = 0; done < plain.size(); done += xerial_block_size) {
    const std::string_view block = as_text(plain).substr(done, xerial_block_size);
    append_at_most(out, length_size + snappy::MaxCompressedLength(block.size()), [&](Room room) {
      std::size_t size = 0;
      snappy::RawCompress(block.data(), block.size(),
                          reinterpret_cast<char*>(room.data() + length_size), &size);
      store_big_endian(room.data(), static_cast<std::uint32_t>(size));
      return length_size + size;
    });
  }
}

void compress_lz4(ByteView plain, ByteWriter& out) {
  LZ4F_preferences_t preferences{};
  preferences.frameInfo.blockMode = LZ4F_blockIndependent;  // the Java client reads no other
  append_at_most(out, LZ4F_compressFrameBound(plain.size(), &preferences), [&](Room room) {
    return LZ4F_compressFrame(room.data(), room.size(), plain.data(), plain.size(), &preferences);
  });
}

void compress_zstd(ByteView plain, ByteWriter& out) {
  append_at_most(out, ZSTD_compressBound(plain.size()), [&](Room room) {
    return ZSTD_compress(room.data(), room.size(), plain.data(), plain.size(), ZSTD_CLEVEL_DEFAULT);
  });
}

/// What one call to a streaming decompressor did.
struct InflateStep {
  std::size_t consumed = 0;
  std::size_t produced = 0;
  bool frame_ended = false;
  bool failed = false;
};

/// Runs `step` until the input ends where a frame does.
std::optional<Bytes> inflate_frames(ByteView packed, std::size_t limit, auto step) {
  ByteWriter out;
  while (true) {
    const std::size_t before = out.size();
    const std::size_t wanted = std::max(before, 4 * packed.size() + 256);
    const std::size_t room = std::min(wanted, limit + 1 - before);
    const InflateStep done = step(packed, Room(out.grow(room), room));
    out.shrink_to(before + done.produced);
    packed = packed.subspan(done.consumed);
    if (done.failed || out.size() > limit) return std::nullopt;
    if (done.frame_ended && packed.empty()) return out.finish();
    if (done.consumed == 0 && done.produced == 0) return std::nullopt;
  }
}

std::optional<Bytes> decompress_gzip(ByteView packed, std::size_t limit) {
  z_stream stream{};
  inflateInit2(&stream, gzip_window_bits);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ended(&stream, inflateEnd);
  return inflate_frames(packed, limit, [&](ByteView input, Room room) {
    point_zlib_at(stream, input, room);
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_STREAM_END) inflateReset(&stream);
    return InflateStep{input.size() - stream.avail_in, room.size() - stream.avail_out,
                       status == Z_STREAM_END, status < Z_OK};
  });
}

std::optional<Bytes> decompress_lz4(ByteView packed, std::size_t limit) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) return std::nullopt;
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> freed(
      context, LZ4F_freeDecompressionContext);
  return inflate_frames(packed, limit, [&](ByteView input, Room room) {
    InflateStep step{input.size(), room.size()};
    const std::size_t status = LZ4F_decompress(context, room.data(), &step.produced, input.data(),
                                               &step.consumed, nullptr);
    step.frame_ended = status == 0;
    step.failed = LZ4F_isError(status) != 0;
    return step;
  });
}

/// zstd reserves the window that a frame names, up to 128 MiB, and touches only what it fills.
std::optional<Bytes> decompress_zstd(ByteView packed, std::size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!context) return std::nullopt;
  return inflate_frames(packed, limit, [&](ByteView input, Room room) {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context.get(), &out, &in);
    return InflateStep{in.pos, out.pos, status == 0, ZSTD_isError(status) != 0};
  });
}

bool inflate_snappy_block(std::string_view block, std::size_t limit, ByteWriter& out) {
  // Snappy's densest element makes 64 bytes from 3, so a block that claims more is lying.
  constexpr std::size_t max_ratio = 22;
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size)) return false;
  if (size > limit - out.size() || size > max_ratio * block.size()) return false;
  return snappy::RawUncompress(block.data(), block.size(), reinterpret_cast<char*>(out.grow(size)));
}

std::optional<Bytes> decompress_snappy(std::string_view packed, std::size_t limit) {
  ByteWriter out;
  if (packed.size() < xerial_header.size() || !packed.starts_with(xerial_magic)) {
    if (!inflate_snappy_block(packed, limit, out)) return std::nullopt;
    return out.finish();
  }
  packed.remove_prefix(xerial_header.size());
  while (packed.size() >= sizeof(std::uint32_t)) {
    const auto size = load_big_endian<std::uint32_t>(as_bytes(packed).data());
    packed.remove_prefix(sizeof(size));
    if (size > packed.size()) return std::nullopt;
    if (!inflate_snappy_block(packed.substr(0, size), limit, out)) return std::nullopt;
    packed.remove_prefix(size);
  }
  if (!packed.empty()) return std::nullopt;
  return out.finish();
}

}  // namespace

void compress(CompressionType type, ByteView plain, ByteWriter& out) {
  switch (type) {
    case CompressionType::none: return out.append(plain);
    case CompressionType::gzip: return compress_gzip(plain, out);
    case CompressionType::snappy: return compress_snappy(plain, out);
    case CompressionType::lz4: return compress_lz4(plain, out);
    case CompressionType::zstd: return compress_zstd(plain, out);
  }
}

std::optional<Bytes> decompress(CompressionType type, const Bytes& packed, std::size_t limit) {
  switch (type) {
    case CompressionType::none: return packed;
    case CompressionType::gzip: return decompress_gzip(packed.view(), limit);
    case CompressionType::snappy: return decompress_snappy(packed.text(), limit);
    case CompressionType::lz4: return decompress_lz4(packed.view(), limit);
    case CompressionType::zstd: return decompress_zstd(packed.view(), limit);
  }
  return std::nullopt;
}

}  // namespace faultline::wire
