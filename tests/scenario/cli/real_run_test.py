"""`run --real` and hardware profiles, as a user drives them. FAULTLINE names the binary."""

import json
import os
import signal
import subprocess
import time
import unittest

from command import FAULTLINE, CommandTest

QUICK = {
    "duration": "3s",
    "cluster": {"zookeepers": 1, "config": {"group.initial.rebalance.delay.ms": 0}},
    "topics": {"orders": {"partitions": 2, "replication_factor": 3}},
    "producers": {"app": {"rate": 100, "keys": 3}},
    "groups": {"billing": {}},
}

SLOW_HOST = {"format": 1, "host": {"cores": 1}, "cpu_ns": {"server": {"request": 2000000}}}


def fault(at, kind, target, lasts="500ms"):
    return {"at": at, "kind": kind, "target": target, "for": lasts}


class RealRunTest(CommandTest):
    """Real nodes keep their data in `self.scratch`, and their command line names the file."""

    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.file = self.folder / "real.json"
        self.environment = {**os.environ, "TMPDIR": str(self.scratch)}

    def real(self, scenario, *options, status=0):
        self.file.write_text(json.dumps(scenario))
        run = self.runs(self.file, "--real", *options, status=status, env=self.environment)[0]
        self.assertEqual(self.leftovers(), [])
        return run

    def leftovers(self):
        search = subprocess.run(["pgrep", "-f", self.file], capture_output=True, check=False)
        return [*self.scratch.iterdir(), *search.stdout.split()]

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)


class RealRuns(RealRunTest):
    def test_each_fault_is_applied_and_every_record_arrives(self):
        faults = [
            fault("200ms", "stop", "leader:orders-0"),
            fault("1200ms", "pause", "leader:orders-1"),
            fault("2s", "kill", "follower:orders-0"),
            fault("2200ms", "pause", "producer:app"),
        ]
        run = self.real(QUICK | {"faults": faults})
        self.assertEqual([each["kind"] for each in run["faults"]], [f["kind"] for f in faults])
        self.assertEqual((run["real"], run["trace_hash"]), (True, None))
        records = run["records"]
        self.assertGreater(records["sent"], 0)
        self.assertEqual((records["acked"], records["consumed"]), (records["sent"],) * 2)

    def test_wiping_the_only_replica_is_caught(self):
        # A short session lets the broker come back soon.
        cluster = {"brokers": 1, "zookeepers": 1, "config": {"tickTime": 200}}
        cluster["config"]["zookeeper.session.timeout.ms"] = 2000
        scenario = {
            "duration": "2s",
            "cluster": cluster,
            "topics": {"orders": {"replication_factor": 1}},
            "producers": {"app": {"rate": 100, "config": {"acks": 1}}},
            "faults": [fault("1500ms", "wipe", "broker-1")],
        }
        run = self.real(scenario, status=1)
        self.assertEqual(run["violations"][0]["check"], "durability")
        self.assertEqual(run["violations"][0]["cause"], "settings")
        self.assertGreater(run["records"]["lost"], 0)
        self.assertIn("--real", run["replay"])

    def test_a_harness_that_is_killed_leaves_nothing_behind(self):
        self.file.write_text(json.dumps(QUICK | {"duration": "1m"}))
        command = [FAULTLINE, "run", self.file, "--real"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment) as harness:
            try:
                self.wait_until(lambda: any(self.scratch.glob("*/broker-1/orders-*")))
            finally:
                harness.send_signal(signal.SIGKILL)
        self.wait_until(lambda: not self.leftovers())

    def test_what_takes_the_simulator_is_refused_by_name(self):
        self.assert_refused(["run", "acks-one", "--real"], "cannot inject network-partition")
        self.assert_refused(["run", "reference", "--real"], "slow-disk", "--set 'chaos.kinds")
        real = ["run", "small.json", "--real"]
        self.assert_refused([*real, "--defect", "stale-isr-expansion"], "defect")
        self.assert_refused([*real, "--set", "cluster.brokers=33"], "at most 32 brokers")

    def test_a_scratch_folder_that_is_missing_is_named(self):
        environment = {**os.environ, "TMPDIR": "absent"}
        for command in (["run", "small.json", "--real"], ["calibrate"]):
            self.assertIn(
                "TMPDIR=absent", self.faultline(*command, status=2, env=environment).stderr
            )


class Profiles(CommandTest):
    def test_a_profile_is_found_beside_its_scenario_and_sets_the_pace(self):
        self.write("mine/host.json", json.dumps(SLOW_HOST))
        self.write("mine/quick.json", json.dumps(QUICK | {"cluster": {"profile": "host.json"}}))
        self.write("quick.json", json.dumps(QUICK))
        slow, usual = self.runs("mine/quick.json", "quick.json")
        self.assertGreater(slow["ack_latency_ms"]["p50"], usual["ack_latency_ms"]["p50"] + 4)

    def test_a_profile_on_the_command_line_is_found_in_the_working_folder(self):
        self.write("host.json", json.dumps(SLOW_HOST))
        self.write("mine/quick.json", json.dumps(QUICK))
        (run,) = self.runs("mine/quick.json", "--set", "cluster.profile=host.json")
        self.assertGreater(run["ack_latency_ms"]["p50"], 10)

    def test_no_output_replaces_a_file_that_the_scenario_reads(self):
        self.write("host.json", json.dumps(SLOW_HOST))
        self.write("server.properties", "num.partitions=2")
        reading = ["small.json", "--set", "cluster.profile=host.json"]
        reading += ["--set", "cluster.config_file=server.properties"]
        for command in (
            ["run"],
            ["hunt"],
            ["replay"],
            ["serve", "--port=0"],
            ["compare", "--vary=acks=1"],
        ):
            for file in ("host.json", "server.properties"):
                self.assert_refused([*command, *reading, "--html", file], "uses that file already")
        self.assertEqual(json.loads((self.folder / "host.json").read_text()), SLOW_HOST)

    def test_a_repro_carries_its_profile(self):
        self.write("host.json", json.dumps(SLOW_HOST))
        options = ["--set", "cluster.profile=host.json", "--set", "expect.max_ack_p99=1ms"]
        self.faultline("hunt", "small.json", "--seed", "1", "--no-shrink", *options, status=1)
        (self.folder / "host.json").unlink()
        (repro,) = (self.folder / "faultline-repros").glob("*.json")
        self.assertIn("max_ack_p99", self.faultline("replay", repro, status=1).stdout)


if __name__ == "__main__":
    unittest.main()
