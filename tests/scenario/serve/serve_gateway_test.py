"""What a client on a real socket sees of the simulated cluster and its faults."""

import random
import select
import time
import unittest

from served import ServeTest, fetch, needs_memory_limit, ping, produce, wait_until


def is_silent(line):
    return not select.select([line.socket], [], [], 0)[0]


class Faults(ServeTest):
    def test_a_kill_is_a_reset_and_the_broker_returns_with_its_port_and_data(self):
        self.describe(topics={"orders": {"assignment": [[1]]}})
        served = self.serve()
        busy, unused = served.connect(), served.connect()
        busy.write(b"before")
        kill = served.fault("kill", "broker-1")
        self.assertTrue(served.refuses(served.ports[0]))
        self.assertFalse(served.refuses(served.ports[1]))
        self.assertRaises(ConnectionResetError, busy.reply)
        self.assertRaises(ConnectionResetError, unused.reply)
        served.heal(kill)
        wait_until(lambda: not served.refuses(served.ports[0]), "the port to open")
        self.assertEqual(served.kcat.values("orders"), ["before"])
        served.stop()

    def test_a_partition_is_silence_for_the_client_that_it_names(self):
        served = self.serve()
        old, other = served.connect(), served.connect()
        old.ask(ping("victim"))
        cut = served.fault("network-partition", ["client:victim", "client:newcomer"])
        new = served.connect()
        old.socket.sendall(ping("victim"))
        for byte in ping("newcomer"):
            new.socket.sendall(bytes([byte]))
        other.ask(ping("other"))
        served.let_pass(100)
        self.assertTrue(is_silent(old) and is_silent(new))
        served.heal(cut)
        self.assertEqual(old.reply(), new.reply())
        served.fault("network-partition", "client:misspelt")
        run = served.stop()
        self.assertEqual(run["faults_that_hit_nothing"][0]["target"], "client:misspelt")

    def test_a_one_way_partition_lets_the_request_in(self):
        served = self.serve()
        line = served.connect()
        line.ask(ping())
        cut = served.fault("network-partition", "broker-1", one_way=True, **{"from": "outside"})
        line.socket.sendall(produce(b"unanswered"))
        wait_until(lambda: served.state()["brokers"][1]["replicas"][0]["end"] == 1, "the record")
        served.let_pass(50)
        self.assertTrue(is_silent(line))
        served.heal(cut)
        line.reply()

    def test_network_faults_reach_more_clients_than_there_are_machines(self):
        served = self.serve()
        slow = served.fault("slow-network", "outside", latency="100ms")
        for number in range(1100):
            with served.connect().socket as passing:
                passing.sendall(ping(f"client-{number}"))
        last = served.connect()
        before = served.state()["at_ms"]
        last.ask(ping("last"))
        self.assertGreaterEqual(served.state()["at_ms"] - before, 400)
        served.heal(slow)
        served.fault("reset-connections", "outside")
        self.assertRaises(ConnectionResetError, last.reply)

    def test_a_power_loss_is_silence_until_the_machine_is_back(self):
        served = self.serve()
        line = served.connect()
        line.ask(ping())
        outage = served.fault("power-loss", "broker-1")
        line.socket.sendall(ping())
        served.let_pass(100)
        self.assertTrue(is_silent(line))
        served.heal(outage)
        self.assertRaises(ConnectionResetError, line.reply)

    def test_the_files_faults_play_out_no_sooner_than_the_wall_clock_says(self):
        self.describe(faults=[{"at": "300ms", "kind": "kill", "target": "broker-1"}])
        began = time.monotonic()
        served = self.serve()
        wait_until(lambda: served.refuses(served.ports[0]), "the kill")
        self.assertGreaterEqual(time.monotonic() - began, 0.3)
        served.kcat.produce("orders", ["after"])
        self.assertEqual(served.stop()["records"]["acked"], 1)

    def test_a_broker_that_an_operation_adds_gets_the_next_port(self):
        self.describe(operations=[{"at": "100ms", "kind": "add-broker"}])
        served = self.serve()
        self.assertEqual(len(served.ports), 3)
        wait_until(lambda: not served.state()["operating"], "the broker")
        names = {each["id"]: each["name"] for each in served.kcat.metadata()["brokers"]}
        line = served.connect(port=int(names[4].split(":")[1]))
        served.call("POST", "/operations", {"kind": "reassign", "replicas": [4]}, status=202)
        wait_until(lambda: not served.state()["operating"], "the move")
        self.assertEqual(line.write(b"moved"), 0)
        served.stop()


class Bytes(ServeTest):
    def test_brokers_keep_the_real_time(self):
        served = self.serve("--set", "message.timestamp.type=LogAppendTime")
        served.connect().write(b"now")
        (record,) = served.kcat.records("orders")
        self.assertAlmostEqual(record["ts"] / 1000, time.time(), delta=600)

    def test_retention_goes_by_the_real_time_and_is_no_loss(self):
        settings = ("log.retention.check.interval.ms=20", "log.initial.task.delay.ms=0")
        served = self.serve(*(f"--set={setting}" for setting in settings))
        served.connect().ask(produce(b"eight days old", age_s=8 * 86400))
        wait_until(lambda: served.state()["brokers"][0]["replicas"][0]["start"] == 1, "retention")
        self.assertEqual(served.stop()["records"]["acked"], 1)

    def test_what_a_client_sent_before_it_left_arrives(self):
        served = self.serve()
        line = served.connect()
        line.socket.sendall(produce(b"x" * 1000, acks=0) * 5000)
        line.socket.close()
        brief = served.connect()
        brief.socket.sendall(produce(b"brief", acks=0))
        brief.socket.close()
        wait_until(lambda: served.kcat.offsets("orders") == [5001], "every record")

    def test_nonsense_costs_only_its_connection(self):
        served = self.serve()
        draw = random.Random(1)
        for nonsense in (b"GET / HTTP/1.1\r\n\r\n", bytes(4), b"\xff" * 40, b"\0\0\0\2ab"):
            with self.assertRaises((EOFError, ConnectionResetError)):
                served.connect().ask(nonsense)
        for _ in range(200):
            frame = bytearray(draw.choice([ping(), fetch(), produce(b"value")]))
            frame[draw.randrange(len(frame))] = draw.randrange(256)
            line = served.connect()
            line.socket.sendall(frame)
            line.socket.close()
        served.connect().write(b"sound")
        served.stop()

    def test_a_broker_that_takes_nothing_stalls_the_sender(self):
        served = self.serve()
        line = served.connect()
        line.ask(ping())
        pause = served.fault("pause", "broker-1")
        # Brokers ignore what follows a request in its frame.
        frame = ping()
        frame = (len(frame) + 100_000 - 4).to_bytes(4) + frame[4:] + bytes(100_000)
        sent = 0
        while select.select([], [line.socket], [], 0.2)[1]:
            sent += line.socket.send(frame[sent % len(frame) :])
            self.assertLess(sent, 100e6)
        served.heal(pause)
        line.socket.sendall(frame[sent % len(frame) :])
        replies = {line.reply() for _ in range(sent // len(frame) + 1)}
        self.assertEqual(len(replies), 1)

    @needs_memory_limit
    def test_a_client_that_reads_nothing_costs_little_and_loses_nothing(self):
        served = self.serve()
        line = served.connect()
        value = random.Random(1).randbytes(500_000)
        line.write(value)
        before = served.resident_bytes()
        line.socket.sendall(fetch() * 400)
        served.let_pass(400)
        self.assertLess(served.resident_bytes() - before, 40e6)
        for _ in range(400):
            self.assertTrue(line.reply().endswith(value + b"\0"))


if __name__ == "__main__":
    unittest.main()
