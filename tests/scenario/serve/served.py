"""What the tests of `serve` share: a served cluster, and a client on a bare socket."""

import http.client
import json
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
sys.path += [str(TESTS / "interop"), str(TESTS / "scenario/cli")]

from command import FAULTLINE, CommandTest, needs_memory_limit  # noqa: E402, F401
from kcat import Kcat  # noqa: E402
from nodes import HOST, PATIENCE_S, free_port, wait_until  # noqa: E402, F401

# Broker 1 leads, and another takes over within a second of its death.
QUICK = {
    "cluster": {"config": {"tickTime": 200, "zookeeper.session.timeout.ms": 600}},
    "topics": {"orders": {"assignment": [[1, 2, 3]]}},
}


def _crc_of_byte(crc):
    for _ in range(8):
        crc = (crc >> 1) ^ (0x82F63B78 if crc & 1 else 0)
    return crc


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = (crc >> 8) ^ _CRC_TABLE[(crc ^ byte) & 0xFF]
    return crc ^ 0xFFFFFFFF


def _varint(number):
    number, out = 2 * number, b""
    while number > 127:
        number, out = number >> 7, out + bytes([number & 127 | 128])
    return out + bytes([number])


def _sized(data, size_format=">i"):
    return struct.pack(size_format, len(data)) + data


_ORDERS_0 = struct.pack(">i", 1) + _sized(b"orders", ">h") + struct.pack(">ii", 1, 0)


def request(api, version, body=b"", client_id="raw"):
    return _sized(struct.pack(">hhi", api, version, 7) + _sized(client_id.encode(), ">h") + body)


def ping(client_id="raw"):
    return request(18, 0, client_id=client_id)


def produce(value, acks=-1, age_s=0):
    """One record for orders-0."""
    record = b"\0\0\0\1" + _varint(len(value)) + value + b"\0"
    now = int((time.time() - age_s) * 1000)
    checked = (
        struct.pack(">hiqqqhii", 0, 0, now, now, -1, -1, -1, 1) + _varint(len(record)) + record
    )
    batch = bytes(8) + _sized(struct.pack(">ibI", -1, 2, crc32c(checked)) + checked)
    return request(0, 3, struct.pack(">hhi", -1, acks, 30000) + _ORDERS_0 + _sized(batch))


def fetch():
    """From the start of orders-0."""
    most = 1 << 20
    return request(
        1, 4, struct.pack(">iiiib", -1, 0, 0, most, 0) + _ORDERS_0 + struct.pack(">qi", 0, most)
    )


class Line:
    def __init__(self, port):
        self.socket = socket.create_connection((HOST, port), timeout=PATIENCE_S)

    def reply(self):
        (size,) = struct.unpack(">i", self._read(4))
        return self._read(size)

    def ask(self, frame):
        self.socket.sendall(frame)
        return self.reply()

    def write(self, value, acks=-1):
        """The offset that the record was given."""
        error, offset = struct.unpack_from(">hq", self.ask(produce(value, acks)), 24)
        assert error == 0, f"error {error}"
        return offset

    def _read(self, size):
        data = bytearray()
        while len(data) < size:
            piece = self.socket.recv(size - len(data))
            if not piece:
                raise EOFError
            data += piece
        return bytes(data)


class Served:
    """`faultline serve --json`, running."""

    def __init__(self, test, *arguments, **options):
        self.test = test
        self.popen = subprocess.Popen(
            [FAULTLINE, "serve", "--json", *map(str, arguments)],
            **{"stdin": subprocess.DEVNULL, **options},
            cwd=test.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        test.enterContext(self.popen)
        test.addCleanup(self.popen.kill)
        self.bootstrap = self.said("KAFKA_BOOTSTRAP_SERVERS=")
        self.ports = [int(server.split(":")[1]) for server in self.bootstrap.split(",")]
        self.control_port = int(self.said(f"FAULTLINE_CONTROL_URL=http://{HOST}:"))
        self.kcat = Kcat(self.bootstrap)

    def said(self, start):
        """The rest of the next line on stderr that has this start."""
        passed = ""
        for line in self.popen.stderr:
            if line.startswith(start):
                return line[len(start) :].strip()
            passed += line
        raise AssertionError(f"no {start} in:\n{passed}")

    def connect(self, broker=1, port=None):
        line = Line(port or self.ports[broker - 1])
        self.test.addCleanup(line.socket.close)
        return line

    def refuses(self, port):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) != 0

    def call(self, method, path, body=None, status=200, headers=None):
        sent = {} if body is None else {"Content-Type": "application/json"}
        connection = http.client.HTTPConnection(HOST, self.control_port, timeout=PATIENCE_S)
        try:
            text = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, path, text, {**sent, **(headers or {})})
            response = connection.getresponse()
            answer = json.load(response)
        finally:
            connection.close()
        self.test.assertEqual(response.status, status, answer)
        return answer

    def fault(self, kind, target, **values):
        return self.call("POST", "/faults", {"kind": kind, "target": target, **values}, status=201)

    def heal(self, fault):
        return self.call("DELETE", f"/faults/{fault['id']}")

    def state(self):
        return self.call("GET", "/state")

    def leader(self):
        return self.state()["topics"]["orders"][0]["leader"]

    def let_pass(self, millis):
        """Of simulated time, however slow this machine is."""
        end = self.state()["at_ms"] + millis
        wait_until(lambda: self.state()["at_ms"] >= end, "time to pass")

    def resident_bytes(self):
        return int(Path(f"/proc/{self.popen.pid}/statm").read_text().split()[1]) * 4096

    def result(self, status=0):
        out, errors = self.popen.communicate(timeout=PATIENCE_S)
        self.test.assertEqual(self.popen.returncode, status, out + errors)
        return json.loads(out)["runs"][0]

    def stop(self, status=0):
        self.popen.send_signal(signal.SIGTERM)
        return self.result(status)


class ServeTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.describe()

    def describe(self, **keys):
        # With a duration, a cluster that a dead test has left behind stops by itself.
        self.write("quick.json", json.dumps({"duration": "5m", **QUICK, **keys}))

    def serve(self, *arguments, **options):
        return Served(self, "quick.json", "--port", 0, *arguments, **options)

    def serve_for(self, *arguments, **options):
        """Waits for the end."""
        return self.faultline("serve", "quick.json", "--port", "0", *arguments, **options)
