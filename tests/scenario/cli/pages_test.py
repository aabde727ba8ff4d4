"""--html and --trace, as far as they can be checked without a browser."""

import json
import shlex
import unittest
import xml.etree.ElementTree as ElementTree
from collections import defaultdict
from itertools import pairwise

from command import SMALL, CommandTest, needs_memory_limit
from page_reader import HOSTILE, LOSSY, Page

MIB = 1 << 20
FILE = "it's <b>.json"


class PageTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write(FILE, json.dumps(LOSSY))

    def page(self, *arguments, status=0):
        self.printed = self.faultline(*arguments, "--html", "page.html", status=status).stdout
        self.size = (self.folder / "page.html").stat().st_size
        page = Page(self.folder / "page.html")
        self.assertIn("default-src 'none'", page.policy)
        self.assertNotIn("img", page.tags)
        return page


class RunPages(PageTest):
    def test_the_page_agrees_with_the_result(self):
        page = self.page("run", FILE, "--json", status=1)
        [run] = json.loads(self.printed)["runs"]
        columns = list(zip(*page.data["traffic"]["intervals"], strict=True))
        for column, count in enumerate(["sent", "acked", "failed", "consumed"]):
            self.assertEqual(sum(columns[column]), run["records"][count])
        self.assertEqual(max(columns[6]), [run["max_lag_records"]])
        self.assertEqual(
            [loss["records"] for loss in page.data["losses"]], [run["records"]["lost"]]
        )
        self.assertLess(
            page.text.index(run["violations"][0]["advice"]), page.text.index("Timeline")
        )
        self.assertIn("broker-1 truncates it", page.text)

    def test_watching_changes_nothing(self):
        [plain] = self.runs(FILE, status=1)
        [watched] = self.runs(FILE, "--html", "page.html", "--trace", "trace.json", status=1)
        self.assertEqual(watched["trace_hash"], plain["trace_hash"])

    def test_names_stay_text(self):
        page = self.page("run", FILE, "--junit", "run.xml", "--set", "name=" + HOSTILE, status=1)
        self.assertIn(HOSTILE, page.text)
        self.assertIn(HOSTILE + "-1", [lane["name"] for lane in page.data["lanes"]])
        [command] = page.commands
        self.assertEqual(
            shlex.split(command),
            ["faultline", "run", FILE, "--seed", "1", "--set", "name=" + HOSTILE],
        )
        [suite] = ElementTree.parse(self.folder / "run.xml").iter("testsuite")
        self.assertEqual(suite.get("name"), HOSTILE)

    def test_ten_minutes_fit_in_three_mebibytes(self):
        page = self.page("run", "reference", "--set", "duration=10m")
        self.assertGreaterEqual(page.data["end"], 600)
        self.assertLess(self.size, 3 * MIB)

    def test_a_large_cluster_fits_and_says_what_is_left_out(self):
        large = {
            "duration": "1s",
            "cluster": {"brokers": 12},
            "topics": {"orders": {"partitions": 5000, "replication_factor": 1}, "few": {}},
            "producers": {"app": {"topic": "few", "count": 210, "rate": 2}},
        }
        self.write("large.json", json.dumps(large))
        page = self.page("run", "large.json")
        self.assertLess(self.size, 3 * MIB)
        self.assertIn("Of 210 clients, the 200", page.text)
        self.assertIn("can be shown alone", page.text)
        brokers = [lane for lane in page.data["lanes"] if lane["kind"] == "broker"]
        self.assertEqual(sum(lane["replicas"][-1][1] for lane in brokers), 5001)

    @needs_memory_limit
    def test_a_run_without_a_result_has_a_page_without_a_timeline(self):
        page = self.page("run", "saturate", "--max-memory", "100MB", status=3)
        self.assertIn("FAIL", page.text)
        self.assertIsNone(page.data)

    def test_a_replay_says_whether_its_hash_matched(self):
        page = self.page("replay", FILE, status=1)
        self.assertIn("no trace hash to match", page.text)
        self.assertEqual(len(page.data["losses"]), 1)

    def test_what_cannot_be_shown_or_written_is_refused(self):
        self.assert_refused(["run", FILE, "--seeds", "1..2", "--trace", "t"], "--trace follows one")
        self.assert_refused(["replay", FILE, "--until", "1s", "--html", "p"], "--until")
        self.assert_refused(["run", FILE, "--html", "p", "--trace", "p"], "uses that file already")
        for command in ("run", "replay", "hunt"):
            self.assert_refused([command, FILE, "--html", FILE], "uses that file already")
            self.assert_refused([command, FILE, "--html", "no/such/p"], "cannot write")
        self.assertEqual(json.loads((self.folder / FILE).read_text()), LOSSY)


class OtherPages(PageTest):
    def test_many_runs_make_a_table(self):
        page = self.page("run", FILE, "small.json", "--seeds", "1..2", status=1)
        self.assertIn("2 of 4 runs failed", page.text)
        [command] = page.commands
        self.assertEqual(shlex.split(command), ["faultline", "run", FILE, "--seed", "1"])

    def test_a_hunt_and_its_merge_give_replay_commands_and_probes(self):
        self.write(FILE, json.dumps({**LOSSY, "chaos": {"kinds": ["reset-connections"]}}))
        hunted = self.page("hunt", FILE, "--seed", "1", "--no-shrink", "--json", status=1)
        hunt = json.loads(self.printed)
        self.write("shard.json", self.printed)
        for page in (hunted, self.page("merge", "shard.json", status=1)):
            self.assertEqual(page.commands, [failure["replay"] for failure in hunt["failures"]])
            for text in (HOSTILE, *hunt["probes"]):
                self.assertIn(text, page.text)

    def test_a_comparison_shows_skipped_variants_and_charts_the_rest(self):
        self.write("small.json", json.dumps({**SMALL, "name": HOSTILE}))
        page = self.page("compare", "small.json", "--vary", "replication_factor=9,3", "--seed", "1")
        self.assertIn(HOSTILE, page.text)
        self.assertIn("skipped: ", page.text)
        self.assertEqual([variant["number"] for variant in page.data["variants"]], [2])

    def test_a_comparison_does_not_recommend_a_loss_that_its_scenario_demonstrates(self):
        self.write(FILE, json.dumps({**LOSSY, "expect": {"violates": ["durability"]}}))
        page = self.page("compare", FILE, "--vary", "acks=1,all", "--seed", "1")
        self.assertIn("expect is no guide", page.text)
        self.assertIn("fails durability", page.text)
        self.assertTrue(page.data["variants"][0]["fails"])


class Traces(PageTest):
    def test_overlapping_faults_get_a_track_each(self):
        slow = {
            "at": "5s",
            "kind": "slow-disk",
            "target": "broker-1",
            "for": "6s",
            "latency": "1ms",
        }
        self.write(FILE, json.dumps({**LOSSY, "faults": [*LOSSY["faults"], slow]}))
        self.faultline("run", FILE, "--trace", "trace.json", status=1)
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]

        nodes = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
        slices = [e for e in events if e["ph"] == "X"]
        found = [(nodes[e["pid"]], e["name"], e["ts"], e["dur"]) for e in slices]
        self.assertIn(("broker-1", "network-partition", 1e6, 8e6), found)
        self.assertIn(("broker-1", "slow-disk", 5e6, 6e6), found)
        tracks = defaultdict(list)
        for event in slices:
            tracks[event["tid"]].append(event)
        for track in tracks.values():
            for one, following in pairwise(track):
                self.assertLessEqual(round(one["ts"] + one["dur"], 3), following["ts"])


if __name__ == "__main__":
    unittest.main()
