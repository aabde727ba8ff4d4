"""Record batches, right and wrong."""

import gzip
import struct

from differential.codec import varint

THEN = 1_700_000_000_000
GZIP, SNAPPY, LZ4, ZSTD = 1, 2, 3, 4
LOG_APPEND_TIME, TRANSACTIONAL, CONTROL = 8, 16, 32

# All but gzip's are frames around one short block that is stored as it is.
_PACKERS = {
    GZIP: lambda data: gzip.compress(data, mtime=0),
    SNAPPY: lambda data: bytes([len(data), 60 << 2, len(data) - 1]) + data,
    LZ4: lambda data: (
        b"\x04\x22\x4d\x18\x60\x40\x82%b%b\0\0\0\0" % (struct.pack("<I", 1 << 31 | len(data)), data)
    ),
    ZSTD: lambda data: (
        b"\x28\xb5\x2f\xfd\x20%c%b%b"
        % (len(data), (len(data) << 3 | 1).to_bytes(3, "little"), data)
    ),
}


def _crc_step(crc):
    for _ in range(8):
        crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc


_CRC_TABLE = [_crc_step(byte) for byte in range(256)]


def _crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _CRC_TABLE[(crc ^ byte) & 0xFF] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


def _signed(number):
    return varint(number << 1 ^ number >> 63)


def _sized(data):
    return _signed(-1) if data is None else _signed(len(data)) + data


def record(offset=0, key=b"k", value=b"v", later_ms=0, headers=()):
    fields = [b"\0", _signed(later_ms), _signed(offset), _sized(key), _sized(value)]
    fields += [_signed(len(headers)), *(_sized(name) + _sized(text) for name, text in headers)]
    return _sized(b"".join(fields))


def batch(*records, flags=0, at=THEN, producer=(-1, -1, -1), **lies):
    """`producer` is an id, an epoch and a sequence. `lies` replace what would be right."""
    records = records or [record()]
    truth = {
        "base": 0,
        "magic": 2,
        "count": len(records),
        "last": len(records) - 1,
        "newest": at,
        "body": _PACKERS.get(flags & 7, bytes)(b"".join(records)),
    }
    base, magic, count, last, newest, body = (lies.pop(n, value) for n, value in truth.items())
    checked = struct.pack(">hiqqqhii", flags, last, at, newest, *producer, count) + body
    length, crc = lies.pop("length", 9 + len(checked)), lies.pop("crc", _crc32c(checked))
    assert not lies, lies
    return struct.pack(">qiibI", base, length, -1, magic, crc) + checked
