"""`serve --record`, and `replay` of what it writes."""

import json
import struct
import unittest

from served import TESTS, ServeTest, crc32c, fetch, wait_until

# From lose_records(slack_ms=5000), by version 0.1.0. Every later version has to open it.
FIXTURE = TESTS / "fixtures/recording-format-1.rec"
START = b"Faultline recording\n\0\0\0\1"


def frames_of(recording):
    rest, frames = recording.removeprefix(START), []
    while rest:
        (size,) = struct.unpack_from(">I", rest)
        frames.append(rest[8 : 8 + size])
        rest = rest[8 + size :]
    return frames


def recording_of(frames):
    return START + b"".join(struct.pack(">II", len(each), crc32c(each)) + each for each in frames)


def repeatable(run):
    return {**run, "simulation": {**run["simulation"], "cpu_s": None}}


class RecordingTest(ServeTest):
    def replay(self, *arguments, file="run.rec", status=0):
        return json.loads(
            self.faultline("replay", file, "--json", *arguments, status=status).stdout
        )

    def rewrite(self, data):
        (self.folder / "run.rec").write_bytes(data)

    def lose_records(self, slack_ms=0):
        served = self.serve("--record", "run.rec")
        served.kcat.produce("orders", ["safe"])
        line = served.connect()
        served.fault("network-partition", "leader:orders-0", **{"from": ["brokers", "zookeepers"]})
        for number in range(3):
            line.write(b"doomed %d" % number, acks=1)
        wait_until(lambda: served.leader() in (2, 3), "a new leader")
        served.let_pass(slack_ms)
        served.call("GET", "/verdict")
        return served.stop(status=1)


class Exactness(RecordingTest):
    def test_a_loss_replays_ten_times_in_ten(self):
        run = self.lose_records()
        self.assertEqual(run["records"]["lost"], 3)
        self.assertIn("acks=1", run["violations"][0]["advice"])
        self.assertEqual(run["replay"], "faultline replay run.rec")
        (self.folder / "quick.json").unlink()
        for _ in range(10):
            again = self.replay(status=1)
            self.assertEqual(again["hash"], "matched")
            self.assertEqual(repeatable(again["runs"][0]), repeatable(run))

    def test_so_does_all_else_that_can_happen(self):
        self.write("app.properties", "linger.ms=20\r\n")
        self.describe(
            producers={"app": {"topic": "orders", "rate": 300, "config_file": "app.properties"}},
            groups={"billing": {"topics": ["orders"], "consumers": 2}},
            chaos={"every": "100ms", "targets": ["zookeepers", "consumer:billing"], "aimed": 0.5},
        )
        wait = "until [ -e done ]; do sleep 0.01; done; exit 4"
        served = self.serve("--record", "run.rec", "--seed", 3, "--", "sh", "-c", wait)
        line = served.connect()
        line.write(bytes(500_000))
        line.socket.sendall(fetch() * 40)
        served.let_pass(100)
        for _ in range(20):
            line.reply()
        served.call("POST", "/faults", "{", status=400)
        served.call("POST", "/operations", {"kind": "rolling-restart"}, status=202)
        served.fault("pause", "subject", on="leader-change", **{"for": "100ms"})
        served.heal(served.fault("slow-network", "outside", latency="20ms"))
        served.let_pass(500)
        self.write("done", "")
        run = served.result(status=1)
        (self.folder / "app.properties").unlink()
        again = self.replay(status=1)
        self.assertEqual(again["hash"], "matched")
        self.assertEqual(repeatable(again["runs"][0]), repeatable(run))


class Replaying(RecordingTest):
    def setUp(self):
        super().setUp()
        served = self.serve("--record", "run.rec")
        served.connect().write(b"one")
        self.killed_at = served.fault("kill", "broker-2")["at_ms"]
        served.let_pass(150)
        served.stop()
        self.recording = (self.folder / "run.rec").read_bytes()

    def test_takes_its_usual_options(self):
        until = ("--until", f"{self.killed_at + 120}ms")
        brokers = self.replay(*until)["state"]["brokers"]
        self.assertEqual([broker["up"] for broker in brokers], [True, False, True])
        self.assertEqual(brokers[0]["replicas"][0]["end"], 1)

        watching = ("--log", "info", "--node", "broker-2", "--html", "r.html", "--trace", "r.json")
        done = self.faultline("replay", "run.rec", "--jobs", "0", *watching)
        self.assertIn("hash matches", done.stdout)
        self.assertIn("process starts, life 2", done.stderr)
        self.assertIn("broker-2", (self.folder / "r.html").read_text())
        self.assertTrue(json.loads((self.folder / "r.json").read_text())["traceEvents"])

        changed = self.replay("--set", "cluster.zookeepers=1")
        self.assertEqual(changed["hash"], "edited")
        self.assertIn("parted from the recording", changed["runs"][0]["warnings"][-1])
        self.assert_refused(["replay", "run.rec", "--set", "brokers=4"], "knew 3 brokers")

    def test_a_hash_that_differs_within_a_version_is_an_internal_error(self):
        self.rewrite(
            recording_of(each.replace(b"\3raw", b"\3rat") for each in frames_of(self.recording))
        )
        self.assertEqual(self.replay(status=3)["hash"], "differs")

    def test_a_file_that_is_not_whole_is_refused(self):
        for size in (1, len(START) - 1, len(START) + 20, *range(-70, 0, 3)):
            self.rewrite(self.recording[:size])
            self.assert_refused(["replay", "run.rec"], "run.rec: the recording is cut short")
        self.assert_refused(["replay", "run.rec"], "--until can show")
        self.assertIsNone(self.replay("--until", f"{self.killed_at}ms")["verdict"])

        self.rewrite(self.recording.replace(b"broker-2", b"broker-3"))
        self.assert_refused(["replay", "run.rec"], "is damaged at byte")
        self.rewrite(self.recording.replace(START, START[:-1] + b"\2"))
        self.assert_refused(["replay", "run.rec"], "has format 2", "reads format 1")
        for foreign in (b"\x89PNG\r\n\x1a\n\0\0", b"a,b\n1,2\n", b""):
            self.rewrite(foreign)
            self.assert_refused(["replay", "run.rec"], "run.rec: ", "Nor is it a recording")


class Fixture(RecordingTest):
    def test_format_1_opens(self):
        # Builds between two releases share a version number, but not their hashes.
        terms, *arrivals = frames_of(FIXTURE.read_bytes())
        self.rewrite(recording_of([terms.replace(b"0.1.0", b"0.0.0", 1), *arrivals]))
        again = self.replay(status=1)
        self.assertIn(again["hash"], ("matched", "other-version"))
        (run,) = again["runs"]
        self.assertEqual((run["records"]["acked"], run["records"]["lost"]), (4, 3))


if __name__ == "__main__":
    unittest.main()
