"""`serve` as a command: its ports, the user's command, signals and reports."""

import fcntl
import json
import os
import pty
import signal
import socket
import sys
import termios
import unittest
from pathlib import Path
from xml.etree import ElementTree

from served import HOST, TESTS, Served, ServeTest, free_port, needs_memory_limit, wait_until

WORKLOAD = {
    "producers": {"app": {"topic": "orders", "rate": 200}},
    "groups": {"billing": {"topics": ["orders"]}},
}


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


class Command(ServeTest):
    def test_finds_the_cluster_in_its_environment(self):
        script = """seq 3 | kcat -b $KAFKA_BOOTSTRAP_SERVERS -P -t orders &&
                    kcat -b $KAFKA_BOOTSTRAP_SERVERS -C -t orders -c 3 -q &&
                    echo $FAULTLINE_CONTROL_URL"""
        done = self.serve_for("--", "sh", "-c", script)
        self.assertRegex(done.stdout, r"^1\n2\n3\nhttp://127.0.0.1:\d+\nPASS quick")
        self.assertIn("3 sent, 3 acknowledged", done.stdout)

    def test_gets_its_words_and_its_input_untouched(self):
        words = ["--json", "run", "[a,b]", "", "--", "$HOME two"]
        script = 'printf "%s|" "$@"; cat'
        done = self.serve_for("--", "sh", "-c", script, "sh", *words, input="typed\n")
        self.assertEqual(done.stdout.splitlines()[0], "|".join([*words, "typed"]))

    def test_inherits_no_blocked_signal_and_no_socket(self):
        script = "ls -l /proc/$$/fd; exec grep SigBlk /proc/self/status"
        done = self.serve_for("--", "bash", "-c", script, input="")
        self.assertIn("SigBlk:\t0000000000000000", done.stdout)
        self.assertNotIn("socket:", done.stdout)

    def test_its_failure_fails_the_run(self):
        for script, how in (("exit 7", "exited with status 7"), ("kill -9 $$", "by signal 9")):
            done = self.serve_for("--json", "--", "sh", "-c", f"echo noise; {script}", status=1)
            (violation,) = json.loads(done.stdout)["runs"][0]["violations"]
            self.assertEqual((violation["check"], violation["clause"]), ("application", "command"))
            self.assertIn(how, violation["message"])
            self.assertIn("noise\n", done.stderr)

    def test_its_exit_takes_the_place_of_the_duration(self):
        self.describe(
            duration="10ms",
            faults=[{"at": "1h", "kind": "kill", "target": "broker-1"}],
            operations=[{"at": "2h", "kind": "add-broker"}],
            **WORKLOAD,
        )
        served = self.serve("--", "sh", "-c", "until [ -e done ]; do sleep 0.01; done")
        served.let_pass(200)
        self.write("done", "")
        run = served.result()
        self.assertGreaterEqual(run["records"]["acked"], 40)
        self.assertEqual(run["records"]["consumed"], run["records"]["sent"])
        self.assertAlmostEqual(run["throughput"]["records_per_s"], 200, delta=20)
        self.assertRegex("".join(run["warnings"]), "before 1 fault of.*before 1 operation of")

    def test_one_that_cannot_run_is_refused_and_costs_no_file(self):
        self.write("old.rec", "kept")
        serve = ["serve", "quick.json", "--port", "0", "--record", "old.rec", "--"]
        self.assert_refused([*serve, "no-such-program"], '"no-such-program"', "PATH")
        self.assert_refused([*serve, "./quick.json"], "Permission denied")
        self.assert_refused([*serve, "/"], "Is a directory")
        self.assert_refused(serve, "expected a command")
        self.assert_refused([*serve[:-1], "true"], "unexpected argument")
        self.assertEqual((self.folder / "old.rec").read_text(), "kept")


class Ending(ServeTest):
    def test_without_a_command_the_duration_ends_it(self):
        done = self.serve_for("--set", "duration=50ms")
        self.assertRegex(
            done.stdout, r"^KAFKA_BOOTSTRAP_SERVERS=.*\nFAULTLINE_CONTROL_URL=.*\nPASS"
        )
        self.assertIn("0 sent", done.stdout)

    def test_a_signal_brings_the_verdict(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            served = self.serve(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
            served.connect().write(b"one")
            served.popen.send_signal(number)
            self.assertEqual(served.result()["records"]["acked"], 1)

    def test_sigterm_leaves_nothing_of_the_command(self):
        served = self.serve("--", "sh", "-c", "sleep 60 & echo pid $!; wait")
        grandchild = served.said("pid ")
        self.assertIn("signal 15", served.stop(status=1)["violations"][0]["message"])
        self.assertTrue(is_gone(grandchild))

    def test_the_command_dies_with_a_server_that_is_killed(self):
        served = self.serve("--", "sh", "-c", "echo pid $$; exec sleep 60")
        child = served.said("pid ")
        served.popen.kill()
        wait_until(lambda: is_gone(child), "the command to die")

    def test_after_ctrl_c_the_command_has_its_cluster_until_a_second_one(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        stubborn = (
            "import os, signal, time\n"
            "signal.signal(signal.SIGINT, lambda *_: os.write(1, b'interrupted\\n'))\n"
            "os.write(1, b'ready\\n'); time.sleep(60)"
        )
        served = self.serve(
            *("--", sys.executable, "-c", stubborn),
            stdin=terminal,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        served.said("ready")
        os.write(keyboard, b"\x03")
        served.said("interrupted")
        served.connect().write(b"cleaning up")
        os.write(keyboard, b"\x03")
        run = served.result(status=1)
        self.assertEqual(run["records"]["acked"], 1)
        self.assertIn("signal 9", run["violations"][0]["message"])

    @needs_memory_limit
    def test_the_memory_limit_ends_the_run_and_the_command(self):
        self.describe(producers={"app": {"topic": "orders", "rate": "max", "size": 10000}})
        done = self.serve_for("--max-memory", "60MiB", "--", "sleep", "600", status=3)
        self.assertIn("over its 60 MiB", done.stderr)

    def test_a_cluster_that_never_starts_runs_no_command(self):
        done = self.serve_for("--set", "cluster.disk.capacity=1B", "--", "touch", "ran", status=1)
        self.assertIn("never became ready", done.stdout)
        self.assertFalse((self.folder / "ran").exists())


class Ports(ServeTest):
    def test_follow_the_first_and_can_be_used_again_at_once(self):
        first = free_port(4)
        for _ in range(2):
            served = Served(self, "quick.json", "--port", first, "--control", first + 3)
            self.assertEqual([*served.ports, served.control_port], list(range(first, first + 4)))
            brokers = sorted(broker["name"] for broker in served.kcat.metadata()["brokers"])
            self.assertEqual(",".join(brokers), served.bootstrap)
            served.state()
            served.stop()

    def test_one_that_cannot_be_had_is_named(self):
        first = free_port(3)
        with socket.create_server((HOST, first + 1)):
            taken = f"{HOST}:{first + 1}: Address already in use"
            self.assert_refused(["serve", "quick.json", "--port", str(first)], taken, "--port 0")
            self.assert_refused(
                ["serve", "quick.json", "--port", "0", "--control", str(first + 1)], taken
            )
        self.assert_refused(["serve", "quick.json", "--port", "65535"], "up to 65537")
        self.assert_refused(["serve", "quick.json", "--port", "http"], "--port")
        overlapping = ["--port", str(first), "--control", str(first + 2)]
        self.assert_refused(["serve", "quick.json", *overlapping], "the brokers take")


class Reports(ServeTest):
    def test_every_report_tells_of_the_outside_client(self):
        files = (
            "--junit",
            "r.xml",
            "--history",
            "r.jsonl",
            "--html",
            "r.html",
            "--trace",
            "r.json",
        )
        served = self.serve("--seed", 5, "--set", "name=shop", *files)
        served.connect().write(b"one")
        # The copy that gives this verdict must not write to the history.
        served.call("GET", "/verdict")
        run = served.stop()
        self.assertEqual((run["scenario"], run["seed"]), ("shop", 5))
        self.assertRegex(run["replay"], "^faultline serve quick.json --seed 5 .*--record .* -- ")
        history = (self.folder / "r.jsonl").read_text().splitlines()
        steps = [json.loads(line)["op"] for line in history]
        self.assertEqual([op for op in steps if op != "start"], ["send", "ack", "final"])
        self.assertEqual(ElementTree.parse(self.folder / "r.xml").find("*/*").get("name"), "seed 5")
        self.assertIn(run["trace_hash"], (self.folder / "r.html").read_text())
        self.assertTrue(json.loads((self.folder / "r.json").read_text())["traceEvents"])

    def test_mistakes_are_refused(self):
        self.assert_refused(["serve"], "serve needs")
        self.assert_refused(["serve", str(TESTS)], "Is a directory")
        serve = ["serve", "quick.json", "--port", "0"]
        self.assert_refused([*serve, "--set", "brokerz=2"], "brokerz")
        self.assert_refused([*serve, "--record", "quick.json"], "uses that file already")
        self.assert_refused([*serve, "--record", "no/such.rec"], "cannot write")

    def test_shells_complete_it(self):
        self.assertIn("acks-one\n", self.faultline("complete", "serve", "acks").stdout)
        self.assertIn("--record\t", self.faultline("complete", "serve", "x", "--rec").stdout)


if __name__ == "__main__":
    unittest.main()
