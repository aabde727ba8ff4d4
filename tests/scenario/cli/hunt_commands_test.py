"""Drives hunt, replay, merge and defects as a user does. FAULTLINE names the binary."""

import json
import os
import shlex
import signal
import subprocess
import unittest
import xml.etree.ElementTree as ElementTree
from subprocess import DEVNULL, PIPE

from command import FAULTLINE, SMALL, CommandTest, needs_memory_limit

# Any fault that holds up the one partition for two seconds breaks this.
IMPATIENT = {
    "duration": "15s",
    "cluster": {"zookeepers": 1, "config_file": "server.properties"},
    "topics": {"orders": {"replication_factor": 3}},
    "producers": {"app": {"rate": 5}},
    "chaos": {
        "kinds": ["pause", "reset-connections"],
        "targets": "brokers",
        "every": "2s",
        "aimed": 0,
    },
    "expect": {"max_unavailable": "2s"},
}
CUT_OFF = {
    **SMALL,
    "duration": "12s",
    "cluster": {"config": {"zookeeper.session.timeout.ms": 4000}},
    "topics": {"orders": {"assignment": [[1, 2, 3]]}},
    "producers": {"app": {"rate": 20, "config": {"acks": 1}}},
    "faults": [
        {
            "at": "1s",
            "kind": "network-partition",
            "target": "broker-1",
            "from": ["brokers", "zookeepers"],
        }
    ],
}


class HuntTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("mine.json", json.dumps(IMPATIENT))
        self.write("server.properties", "replica.lag.time.max.ms=9000\nbroker.id=4\n")

    def document(self, *arguments, status=0):
        return json.loads(self.faultline(*arguments, "--json", status=status).stdout)

    def find(self, *options):
        arguments = ["hunt", "mine.json", "--fail-fast", "--shrink-runs", "15", *options]
        [failure] = self.document(*arguments, status=1)["failures"]
        return failure

    def edit(self, path, **changes):
        repro = json.loads((self.folder / path).read_text())
        self.write(path, json.dumps({**repro, **changes}))


class Hunts(HuntTest):
    def test_a_repro_is_small_and_stands_alone(self):
        failure = self.find("--set", "linger.ms=7", "--out", "found", "--junit", "hunt.xml")
        self.assertEqual(failure["check"], "availability")
        self.assertGreater(failure["faults_before"], 1)
        self.assertEqual(failure["faults_after"], 1)
        repro = json.loads((self.folder / failure["repro"]).read_text())
        self.assertEqual(repro["cluster"]["config"], {"replica.lag.time.max.ms": "9000"})
        self.assertEqual(repro["producers"]["app"]["config"], {"linger.ms": 7})

        (self.folder / "server.properties").unlink()
        replayed = self.faultline(*shlex.split(failure["replay"])[1:], status=1).stdout
        self.assertIn(failure["message"], replayed)
        self.assertIn("trace hash matches", replayed)
        [case] = ElementTree.parse(self.folder / "hunt.xml").iter("failure")
        self.assertIn(failure["replay"], case.text)

    def test_a_repro_that_was_edited_is_not_written_over(self):
        path = self.find()["repro"]
        self.find()
        self.assertEqual(len(list((self.folder / "faultline-repros").iterdir())), 1)
        self.edit(path, description="notes of my own")
        self.find()
        self.assertIn("notes of my own", (self.folder / f"{path}.1").read_text())
        self.assertEqual(self.document("replay", path, status=1)["hash"], "matched")

    def test_a_repro_that_cannot_be_written_does_not_cost_the_report(self):
        self.faultline("hunt", "small.json", "--seed", "1", "--out=found", "--junit=found/hunt.xml")
        name = os.path.basename(self.find()["repro"])
        (self.folder / "found" / name).symlink_to("nowhere/at-all")
        failure = self.find("--out=found")
        self.assertIsNone(failure["repro"])
        self.assertEqual(failure["replay"], f"faultline hunt SCENARIO --seed {failure['seed']}")

    def test_a_hunt_aims_faults_unless_the_file_says_otherwise(self):
        printed = ["hunt", "mine.json", "--seed", "3", "--print", "--set", "duration=2m"]
        self.assertNotIn('"on"', self.faultline(*printed).stdout)
        self.assertIn('"on"', self.faultline(*printed, "--set", "chaos.aimed=null").stdout)

    def test_what_the_file_allows_is_no_find(self):
        for key in "allow", "violates":
            allowed = f"expect.{key}=availability"
            result = self.document("hunt", "mine.json", "--seeds", "1..6", "--set", allowed)
            self.assertEqual((result["runs"], result["failures"]), (6, []))
        self.assertFalse((self.folder / "faultline-repros").exists())

    def test_a_seed_runs_as_its_printed_scenario_does(self):
        for subject in [], ["mine.json", "--set", "expect=null"]:
            printed = self.faultline("hunt", *subject, "--seed", "3", "--print").stdout
            self.write("printed.json", printed)
            self.faultline("hunt", *subject, "--seed", "3", "--hashes", "hashes")
            [run] = self.runs("printed.json", status=None)
            self.assertEqual((self.folder / "hashes").read_text(), f"3 {run['trace_hash']}\n")
        [drawn] = self.runs(*subject, "--seed", "3")
        self.assertEqual(drawn["trace_hash"], run["trace_hash"])

    def test_shards_merge_into_the_unsharded_result(self):
        hunt = ["hunt", "mine.json", "--seeds", "1..8", "--shrink-runs", "6", "--json"]
        for shard in 1, 2:
            done = self.faultline(*hunt, "--shard", f"{shard}/2", "--jobs", "1", status=None)
            self.write(f"{shard}.json", done.stdout)
        whole = self.document(*hunt[:-1], "--jobs", "3", status=1)
        merged = self.document("merge", "2.json", "1.json", status=1)
        self.assertEqual({**merged, "timing": None}, {**whole, "timing": None})
        text = self.faultline("merge", "1.json", "2.json", status=1).stdout
        self.assertIn(whole["failures"][0]["replay"], text)

        self.assert_refused(["merge", "1.json", "2.json", "1.json"], "both ran seed 1")
        self.assert_refused(["merge", "mine.json"], "mine.json", "hunt --json")
        self.edit("2.json", runs=5)
        self.assert_refused(["merge", "2.json"], "fewer seeds")

    def test_time_ends_an_open_range(self):
        result = self.document("hunt", "small.json", "--seeds", "500..", "--time", "300ms")
        self.assertEqual(result["seeds"][0]["first"], 500)
        self.assertFalse(result["interrupted"])

    def test_ctrl_c_reports_what_was_found(self):
        command = [FAULTLINE, "hunt", "mine.json", "--seeds", "1..", "--no-shrink"]
        options = {"cwd": self.folder, "text": True, "start_new_session": True}
        with subprocess.Popen(command, stdout=PIPE, stderr=DEVNULL, **options) as hunt:
            self.addCleanup(hunt.kill)
            self.assertIn("FAIL seed", hunt.stdout.readline())
            os.killpg(hunt.pid, signal.SIGINT)
            rest = hunt.stdout.read()
        self.assertEqual(hunt.returncode, 1)
        self.assertIn("in 1 way", rest)
        self.assertIn("until interrupted", rest)

    @needs_memory_limit
    def test_a_seed_that_runs_out_of_memory_is_written_out_and_the_hunt_goes_on(self):
        flood = ["--set", 'producers.app={"rate": "max", "size": "100kB"}', "--max-memory=32MiB"]
        result = self.document("hunt", "small.json", "--seeds", "4..5", *flood, status=3)
        [failure] = result["failures"]
        self.assertEqual((failure["clause"], failure["seeds"]), ("out of memory", [4, 5]))
        replayed = self.faultline("replay", failure["repro"], "--max-memory=32MiB", status=3)
        self.assertIn("out of memory", replayed.stdout)

    def test_a_terminal_gets_a_progress_bar(self):
        shown = self.on_terminal("hunt", "small.json", "--seeds", "1..2")
        self.assertRegex(shown, r"\[\.+\] +0%")
        self.assertEqual(self.faultline("hunt", "small.json", "--seed", "1").stderr, "")

    def test_bad_input(self):
        for arguments, phrase in [
            (["--shard", "3/2"], "from 1 to 2"),
            (["--shard", "2"], "2/8"),
            (["--time", "10"], "such as 90s"),
            (["--defect", "zombie-controler"], '"zombie-controller"'),
            (["--set", "acks=1"], "needs a SCENARIO"),
            (["--print"], "one --seed"),
            (["--out", "small.json/found"], "not a directory"),
            (["small.json", "--junit", "small.json"], "already"),
            (["smal.json"], "small.json"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(["hunt", *arguments], phrase)
        self.assert_refused(["replay"], "needs a repro")
        self.assert_refused(["merge"], "needs files")


class Replays(HuntTest):
    def test_a_hash_that_differs_is_an_error_only_if_nothing_explains_it(self):
        path = self.find()["repro"]
        self.edit(path, description="notes of my own", trace_hash="0" * 16)
        self.assertEqual(self.document("replay", path, status=3)["hash"], "differs")
        self.edit(path, faults=[])
        self.assertEqual(self.document("replay", path)["hash"], "edited")
        self.edit(path, version="0.0.1")
        self.assertIn("from version 0.0.1", self.faultline("replay", path).stdout)
        self.assertEqual(self.document("replay", "small.json")["hash"], "not-recorded")

    def test_options_that_change_the_scenario_count_as_edits(self):
        path = self.find("--defect", "unfenced-fetch")["repro"]
        self.assertEqual(self.document("replay", path, "--set", "faults=[]")["hash"], "edited")
        [off] = self.document("replay", path, "--defect", "none", status=1)["runs"]
        self.assertIsNone(off["defect"])
        self.faultline("replay", "small.json", "--defect", "none")

    def test_until_shows_a_leader_that_has_been_replaced_and_does_not_know(self):
        self.write("cut.json", json.dumps(CUT_OFF))
        result = self.document("replay", "cut.json", "--until", "10s")
        self.assertIsNone(result["verdict"])
        state = result["state"]
        old, new, _ = (
            next(each for each in broker["replicas"] if each["topic"] == "orders")
            for broker in state["brokers"]
        )
        self.assertEqual((old["role"], old["epoch"]), ("deposed", 0))
        self.assertEqual((new["role"], new["isr"]), ("leader", [2, 3]))
        self.assertGreater(old["end"], old["high_watermark"] + 100)
        self.assertEqual(state["brokers"][0]["faults"], ["network-partition"])
        self.assertEqual([bool(b["broker_epoch"]) for b in state["brokers"]], [False, True, True])
        self.assertEqual(sum(bool(b["controller_epoch"]) for b in state["brokers"]), 1)
        self.assertEqual([each["role"] for each in state["zookeepers"]].count("leader"), 1)
        self.assertEqual(list(state["groups"][0]["members"].values()), [["orders-0"]])

        text = self.faultline("replay", "cut.json", "--until", "1s").stdout
        self.assertRegex(text, r"broker-1 +up, under network-partition; registered")
        self.assertRegex(text, r"orders-0 +leader +0 +0 +\d+ +\d+ +1,2,3")

    def test_until_past_the_end_gives_the_verdict_as_well(self):
        result = self.document("replay", "small.json", "--until", "1h")
        self.assertEqual(result["runs"][0]["trace_hash"], self.runs("small.json")[0]["trace_hash"])
        self.assertEqual(len(result["state"]["brokers"]), 3)

    def test_one_nodes_log(self):
        log = self.faultline("replay", "small.json", "--node", "zookeeper-2").stderr
        self.assertEqual({line.split()[1] for line in log.splitlines()}, {"zookeeper-2"})


class Defects(HuntTest):
    def test_the_list(self):
        listed = self.document("defects")["defects"]
        lines = self.faultline("defects").stdout.splitlines()
        self.assertEqual(
            [[each["name"], each["origin"]] for each in listed], [x.split()[:2] for x in lines]
        )

    def test_a_result_says_which_was_on(self):
        path = self.find("--defect", "unfenced-fetch")["repro"]
        [kept] = self.runs(path, status=1)
        [off] = self.runs(path, "--defect", "none", status=1)
        self.assertEqual((kept["defect"], off["defect"]), ("unfenced-fetch", None))
        self.assertIn("--defect unfenced-fetch", kept["replay"])
        self.assertIn("--defect none", off["replay"])
        self.assertIn(
            "with the defect unfenced-fetch", self.faultline("run", path, status=1).stdout
        )


if __name__ == "__main__":
    unittest.main()
