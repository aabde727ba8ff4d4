"""A story's side of a conversation with one broker."""

import contextlib
import itertools
import socket
import struct

from nodes import HOST, wait_until

from differential.codec import Codec

PATIENCE_S = 120
CLOSED = "closed"
TOPIC, BROKER = 2, 4

STORIES = []
_marks = itertools.count(1)


def story(api, every_version=True):
    """Registers a function of a Talk, to be told in each version of `api` or in the latest."""
    return lambda tell: STORIES.append((api, every_version, tell))


def _rewritten(value, change):
    if isinstance(value, dict):
        return {name: _rewritten(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_rewritten(item, change) for item in value)
    return change(value) if isinstance(value, str) else value


class Line:
    """A connection, which is made anew after the broker has closed it."""

    def __init__(self, port):
        self._port = port
        self._socket = None

    def send(self, frame, size=None):
        self._socket = self._socket or socket.create_connection((HOST, self._port), PATIENCE_S)
        self._socket.sendall(struct.pack(">i", len(frame) if size is None else size) + frame)

    def receive(self):
        """A frame, or None if the broker closed the connection."""
        size = self._read(4)
        return size and self._read(*struct.unpack(">i", size))

    def close(self):
        if self._socket:
            self._socket.close()
        self._socket = None

    def _read(self, size):
        data = b""
        with contextlib.suppress(ConnectionError):
            while len(data) < size and (piece := self._socket.recv(size - len(data))):
                data += piece
        return data if len(data) == size else self.close()


class Talk:
    """In requests and answers "@" stands for a prefix that no other story or version uses."""

    def __init__(self, port, versions, prefix):
        self.answers = {}
        self.versions = versions
        self._port = port
        self._prefix = prefix
        self._lines = []
        self.line = self.new_line()

    def new_line(self):
        self._lines.append(Line(self._port))
        return self._lines[-1]

    def close(self):
        for line in self._lines:
            line.close()

    def frame(self, api, *values, **fields):
        """Takes the request's fields either by position or by name."""
        fields = _rewritten(values or fields, lambda text: text.replace("@", self._prefix))
        return Codec(api, self.versions[api]).request(fields)

    def read(self, api, line=None):
        frame = (line or self.line).receive()
        if frame is None:
            return CLOSED
        answer = Codec(api, self.versions[api]).response(frame)
        return _rewritten(answer, lambda text: text.replace(self._prefix, "@"))

    def call(self, api, *values, **fields):
        """A request whose answer is not compared."""
        self.line.send(self.frame(api, *values, **fields))
        return self.read(api)

    def note(self, case, answer):
        assert case not in self.answers, f"two cases are called {case}"
        self.answers[case] = answer
        return answer

    def ask(self, case, api, *values, **fields):
        return self.note(case, self.call(api, *values, **fields))

    def ask_own(self, case, api, listing, *values):
        """For a request that lists everything: leaves out what other stories made."""
        answer = self.call(api, *values)
        self.note(case, [entry for entry in answer[listing] if "'@" in repr(entry)])

    def provoke(self, case, frame, size=None):
        """Notes only whether the frame is answered, passed over, or ends the connection."""
        probe = struct.pack(">hhih", 18, 0, -7, -1)
        self.line.send(frame, size)
        with contextlib.suppress(ConnectionError):
            self.line.send(probe)
        first = self.line.receive()
        self.line.close()
        if first is None:
            return self.note(case, CLOSED)
        return self.note(case, "ignored" if first[:4] == probe[4:8] else "answered")

    def create(self, topic="@t", partitions=1, settings=None):
        self.call("CreateTopics", [(topic, partitions, 1, [], list((settings or {}).items()))])

        def led():
            ends = [(topic, [(index, -1, -1) for index in range(partitions)])]
            answers = self.call("ListOffsets", -1, 0, ends)["Topics"][0]["Partitions"]
            return not any(answer["ErrorCode"] for answer in answers)

        wait_until(led, f"a leader of {topic}", PATIENCE_S)

    def write(self, records, topic="@t", partition=0):
        answer = self.call("Produce", None, -1, 60_000, [(topic, [(partition, records)])])
        assert answer["Responses"][0]["PartitionResponses"][0]["ErrorCode"] == 0, answer

    def settle(self):
        """Waits until the broker knows of all that its controller has done so far."""
        mark = str(next(_marks))
        self.call("IncrementalAlterConfigs", [(TOPIC, "mark", [("retention.ms", 0, mark)])])

        def seen():
            answer = self.call("DescribeConfigs", [(TOPIC, "mark", ["retention.ms"])])
            return answer["Results"][0]["Configs"][0]["Value"] == mark

        wait_until(seen, "a change to reach the broker", PATIENCE_S)
