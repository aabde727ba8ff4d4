"""Kafka's messages, read and written by the definitions in the kafka-clients jar.

A structure is given as a dict, or as a tuple in the order of its definition but with any TopicId
last. Fields that are left out take their defaults, and those that a version lacks are not sent.
"""

import functools
import io
import json
import os
import re
import struct
import zipfile

from java import kafka_class_path

_NUMBERS = {"bool": "?", "int8": "b", "int16": "h", "int32": "i", "int64": "q"}
NO_UUID = bytes(16)


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


@functools.cache
def _jar():
    paths = kafka_class_path().split(os.pathsep)
    return zipfile.ZipFile(next(path for path in paths if "kafka-clients" in path))


@functools.cache
def definition(message):
    text = _jar().read(f"common/message/{message}.json").decode()
    found = json.loads(re.sub(r"(?m)^\s*//.*", "", text))
    common = {structure["name"]: structure for structure in found.get("commonStructs", ())}
    _spell_out(found, common)
    return found


def _spell_out(structure, common):
    """Copies the fields of common structures to where they are used."""
    for field in structure.get("fields", ()):
        if shared := common.get(field["type"].removeprefix("[]")):
            field["fields"] = shared["fields"]
        _spell_out(field, common)


def api_key(api):
    return definition(f"{api}Request")["apiKey"]


def _within(versions, version):
    if versions == "none":
        return False
    low, _, high = versions.replace("+", "-32767").partition("-")
    return int(low) <= version <= int(high or low)


def _default(field):
    kind, given = field["type"], field.get("default")
    if kind in _NUMBERS:
        return int(str(given or 0).lower().replace("false", "0").replace("true", "1"), 0)
    if given == "null":
        return None
    return {"string": "", "bytes": b"", "records": b"", "uuid": NO_UUID}.get(kind, ())


class Codec:
    """For one version of one API."""

    def __init__(self, api, version):
        self.api = api
        self.version = version
        self.flexible = _within(definition(f"{api}Request")["flexibleVersions"], version)

    def request(self, fields):
        """A frame without its size."""
        header = struct.pack(">hhih4s", api_key(self.api), self.version, 1, 4, b"test")
        body = self._write_structure(definition(f"{self.api}Request"), fields)
        return header + b"\0" * self.flexible + body

    def response(self, frame):
        source = io.BytesIO(frame)
        source.read(4 + (self.flexible and self.api != "ApiVersions"))
        answer = self._read_structure(definition(f"{self.api}Response"), source)
        assert not source.read(), f"bytes after a response to {self.api} {self.version}"
        return answer

    def _fields(self, structure, tagged=False):
        present = (f for f in structure["fields"] if _within(f["versions"], self.version))
        return [field for field in present if ("tag" in field) == tagged]

    def _write_structure(self, structure, values):
        names = sorted((field["name"] for field in structure["fields"]), key="TopicId".__eq__)
        values = values if isinstance(values, dict) else dict(zip(names, values, strict=False))
        assert set(values) <= set(names), f"{structure['name']} has only {names}"
        fields = self._fields(structure)
        parts = (self._write(f, f["type"], values.get(f["name"], _default(f))) for f in fields)
        return b"".join(parts) + b"\0" * self.flexible

    def _write(self, field, kind, value):
        if kind in _NUMBERS:
            return struct.pack(">" + _NUMBERS[kind], value)
        if kind == "uuid":
            return value
        if kind[0].isupper():
            return self._write_structure(field, value)
        value = value.encode() if isinstance(value, str) else value
        size = -1 if value is None else len(value)
        length = varint(size + 1) if self.flexible else struct.pack(self._length(kind), size)
        if kind.startswith("[]"):
            return length + b"".join(self._write(field, kind[2:], item) for item in value or ())
        return length + (value or b"")

    def _read_structure(self, structure, source):
        values = {f["name"]: self._read(f, f["type"], source) for f in self._fields(structure)}
        tagged = {field["tag"]: field for field in self._fields(structure, tagged=True)}
        for _ in range(self._varint(source) if self.flexible else 0):
            field, _size = tagged[self._varint(source)], self._varint(source)
            values[field["name"]] = self._read(field, field["type"], source)
        return values

    def _read(self, field, kind, source):
        if kind in _NUMBERS:
            return self._unpack(">" + _NUMBERS[kind], source)
        if kind == "uuid":
            return source.read(len(NO_UUID))
        if kind[0].isupper():
            return self._read_structure(field, source)
        size = (
            self._varint(source) - 1 if self.flexible else self._unpack(self._length(kind), source)
        )
        if size < 0:
            return None
        if kind.startswith("[]"):
            return [self._read(field, kind[2:], source) for _ in range(size)]
        return source.read(size).decode() if kind == "string" else source.read(size)

    @staticmethod
    def _length(kind):
        return ">h" if kind == "string" else ">i"

    @staticmethod
    def _unpack(layout, source):
        return struct.unpack(layout, source.read(struct.calcsize(layout)))[0]

    def _varint(self, source):
        byte = source.read(1)[0]
        return byte if byte < 0x80 else byte & 0x7F | self._varint(source) << 7
