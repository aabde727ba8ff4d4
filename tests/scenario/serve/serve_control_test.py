"""The control API of `serve`."""

import json
import socket
import unittest

from served import HOST, PATIENCE_S, ServeTest, wait_until

KILL = {"kind": "kill", "target": "broker-1"}


class Faults(ServeTest):
    def test_a_fault_goes_through_its_states(self):
        served = self.serve()
        kill = served.fault("kill", "leader:orders-0")
        self.assertEqual((kill["id"], kill["state"], kill["nodes"]), (1, "active", ["broker-1"]))
        broker = served.state()["brokers"][0]
        self.assertEqual((broker["up"], broker["faults"]), (False, ["kill"]))
        for _ in range(2):
            self.assertEqual(served.heal(kill)["state"], "over")

        later = served.fault("pause", "broker-2", at="1m")
        self.assertEqual(later["state"], "waiting")
        self.assertGreaterEqual(later["at_ms"], kill["at_ms"] + 60_000)
        self.assertEqual(served.heal(later)["state"], "missed")
        self.assertEqual(served.fault("kill", "coordinator:nobody")["state"], "missed")

        served.fault("pause", "broker-3", **{"for": "20ms"})
        served.let_pass(25)
        states = [fault["state"] for fault in served.state()["faults"]]
        self.assertEqual(states, ["over", "missed", "missed", "over"])
        self.assertEqual(
            [each["target"] for each in served.stop()["faults"]], ["broker-1", "broker-3"]
        )

    def test_one_that_lasts_for_ever_stays(self):
        served = self.serve()
        served.fault("kill", "broker-3", **{"for": "forever"})
        self.assertIn("forever", served.call("DELETE", "/faults/1", status=409)["error"])
        served.stop()

    def test_settling_heals_and_waits_for_the_replicas(self):
        served = self.serve()
        served.fault("kill", "broker-3")
        served.fault("kill", "broker-2", at="1m")
        served.connect().write(b"while it is down")
        self.assertEqual(served.state()["topics"]["orders"][0]["isr"], [1, 2])
        served.call("POST", "/settle")
        state = served.state()
        self.assertEqual(sorted(state["topics"]["orders"][0]["isr"]), [1, 2, 3])
        self.assertEqual([fault["state"] for fault in state["faults"]], ["over", "missed"])
        self.assertEqual(served.connect().write(b"afterwards"), 1)

    def test_the_verdict_can_be_had_on_the_way(self):
        served = self.serve()
        line = served.connect()
        line.write(b"safe")
        self.assertEqual(served.call("GET", "/verdict")["verdict"], "pass")
        served.fault("network-partition", "broker-1", **{"from": ["brokers", "zookeepers"]})
        line.write(b"doomed", acks=1)
        wait_until(lambda: served.leader() in (2, 3), "a new leader")
        (early,) = served.call("GET", "/verdict")["runs"]
        self.assertEqual(early["records"]["lost"], 1)
        self.assertEqual(served.state()["faults"][0]["state"], "active")
        self.assertEqual(served.stop(status=1)["records"], early["records"])


class Operations(ServeTest):
    def test_they_act_on_the_topics_that_there_are(self):
        served = self.serve()
        served.kcat.produce("by-a-client", ["one"])

        def operate(kind, **values):
            return served.call("POST", "/operations", {"kind": kind, **values})

        self.assertTrue(operate("create-topic", topic="new", replication_factor=2)["ended"])
        operate("add-partitions", topic="by-a-client", partitions=3)
        operate("set-config", topic="new", config={"min.insync.replicas": 2})
        operate("delete-topic", topic="orders")
        topics = served.state()["topics"]
        self.assertEqual(
            {name: len(each) for name, each in topics.items()}, {"by-a-client": 3, "new": 1}
        )
        fault = served.fault("pause", "leader:by-a-client-2")
        self.assertEqual(fault["nodes"], [f"broker-{topics['by-a-client'][2]['leader']}"])
        self.assertEqual(len(served.stop()["operations"]), 4)

    def test_a_name_can_be_used_again(self):
        served = self.serve()
        for partitions in (2, 1, 3):
            creation = {"kind": "create-topic", "topic": "new", "partitions": partitions}
            served.call("POST", "/operations", creation)
            self.assertEqual(len(served.state()["topics"]["new"]), partitions)
            served.call("POST", "/operations", {"kind": "delete-records", "topic": "new"})
            served.call("POST", "/operations", {"kind": "delete-topic", "topic": "new"})
            self.assertNotIn("new", served.state()["topics"])
        served.stop()

    def test_one_goes_at_a_time_and_the_end_waits_for_it(self):
        served = self.serve()
        restart = {"kind": "rolling-restart", "downtime": "1m"}
        self.assertFalse(served.call("POST", "/operations", restart, status=202)["ended"])
        self.assertIn(
            "yet to end", served.call("POST", "/operations", restart, status=409)["error"]
        )
        served.let_pass(10)
        self.assertGreater(served.stop()["operations"][0]["ended_ms"], 180_000)

    def test_one_whose_time_never_comes_is_dropped(self):
        # The slow group keeps the cluster settling until well after that time.
        self.describe(
            producers={"app": {"rate": 100, "stop": "30ms"}},
            groups={"billing": {"process_time": "2m", "config": {"max.poll.records": 1}}},
        )
        served = self.serve()
        served.call("POST", "/operations", {"kind": "delete-topic", "at": "1m"}, status=202)
        served.call("POST", "/operations", {"kind": "elect-leaders"}, status=409)
        served.let_pass(30)
        run = served.stop()
        self.assertGreater(run["simulation"]["simulated_s"], 120)
        self.assertEqual(run["operations"], [])


class Refusals(ServeTest):
    def setUp(self):
        super().setUp()
        self.served = self.serve()

    def tearDown(self):
        self.assertEqual(self.served.stop()["faults"], [])

    def assert_error(self, phrase, *request, **options):
        self.assertIn(phrase, self.served.call(*request, **options)["error"])

    def exchange(self, *pieces):
        with socket.create_connection((HOST, self.served.control_port), PATIENCE_S) as connection:
            for piece in pieces:
                connection.sendall(piece)
            with connection.makefile("rb") as response:
                return response.read().decode()

    def test_a_bad_order_is_told_its_mistake(self):
        for path, body, phrase in (
            ("/faults", "", "no body"),
            ("/faults", '{"kind": ', "line 1"),
            ("/faults", "[]", "expected an object"),
            ("/faults", "[" * 5000, "limit"),
            ("/faults", b'{"kind": "\xff"}', "fault: "),
            ("/faults", {**KILL, "kind": "kil"}, 'did you mean "kill"'),
            ("/faults", {"kind": "kill"}, "target"),
            ("/faults", {**KILL, "target": "broker-4"}, "broker-1 to broker-3"),
            ("/faults", {**KILL, "target": "outside"}, "does not apply"),
            ("/faults", {**KILL, "for": 5}, "fault: for: "),
            ("/faults", {**KILL, "at": "1h"}, "the run ends before that"),
            ("/operations", {"kind": "add-broker"}, "in the scenario file"),
            ("/operations", {"kind": "delete-topic", "topic": "order"}, '"orders"'),
            ("/operations", {"kind": "create-topic", "topic": "orders"}, "already"),
            ("/operations", {"kind": "create-topic", "topic": "t", "config_file": "f"}, "no files"),
            ("/operations", {"kind": "reset-offsets", "group": "g", "to": "latest"}, "group"),
        ):
            with self.subTest(phrase):
                self.assert_error(phrase, "POST", path, body, status=400)
        self.assert_error('"one"', "DELETE", "/faults/one", status=400)
        self.assert_error("no fault has the id 1", "DELETE", "/faults/1", status=404)
        self.assert_error('did you mean "/faults"', "POST", "/fault", KILL, status=404)
        self.assert_error("takes POST", "GET", "/settle", status=405)

    def test_a_web_page_gets_nowhere(self):
        for name, value, status in (
            ("Origin", "https://example.org", 403),
            ("Origin", "null", 403),
            ("Sec-Fetch-Site", "cross-site", 403),
            ("Host", f"example.org:{self.served.control_port}", 403),
            ("Host", "localhost.example.org", 403),
            ("Content-Type", "text/plain", 415),
            ("Content-Type", "text/plain; application/json", 415),
            ("Content-Type", "application/x-www-form-urlencoded", 415),
        ):
            with self.subTest(value):
                options = {"status": status, "headers": {name: value}}
                self.assert_error(name, "POST", "/faults", KILL, **options)
                self.assert_error(name, "POST", "/settle", **options)
                self.assert_error(name, "GET", "/state", **options)
        untyped = {"Content-Type": ""}
        self.assert_error("Content-Type", "POST", "/faults", KILL, status=415, headers=untyped)
        preflight = b"OPTIONS /faults HTTP/1.1\r\nHost: localhost\r\nOrigin: http://a\r\n\r\n"
        self.assertNotIn("Access-Control", self.exchange(preflight))
        self.served.call("GET", "/state", headers={"Host": "LocalHost:1", "Sec-Fetch-Site": "none"})

    def test_limits_and_odd_requests(self):
        self.assert_error("64 KiB", "POST", "/faults", " " * 3_000_000, status=413)
        self.assert_error("8 KiB", "GET", "/state", status=431, headers={"X": "x" * 9000})
        self.assertIn(" 400 ", self.exchange(b"\0\0\0\x10kafka\r\n\r\n"))
        self.assertIn(" 403 ", self.exchange(b"GET /state HTTP/1.0\r\n\r\n"))
        chunked = (
            b"POST /faults HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n"
            b"Expect: 100-continue\r\nContent-Type: Application/JSON; charset=utf-8\r\n\r\n"
        )
        body = b"\xef\xbb\xbf" + json.dumps({**KILL, "at": "4m"}).encode()
        pieces = (b"1\r\n%c\r\n" % byte for byte in body)
        self.assertIn(" 201 ", self.exchange(chunked, *pieces, b"0\r\n\r\n"))
        self.assertIn(" 413 ", self.exchange(chunked, b"400\r\n%1024s\r\n" % b"" * 100))
        self.assertIn(" 431 ", self.exchange(chunked, b"1;" + b"x" * 100_000))

    def test_idle_connections_keep_nobody_out(self):
        for _ in range(300):
            self.enterContext(socket.create_connection((HOST, self.served.control_port)))
        self.assertEqual(self.served.leader(), 1)


if __name__ == "__main__":
    unittest.main()
