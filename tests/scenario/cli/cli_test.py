"""Drives the faultline program as a user does. FAULTLINE names the binary."""

import json
import re
import resource
import shlex
import unittest
import xml.etree.ElementTree as ElementTree

from command import SMALL, CommandTest, needs_memory_limit

UNREACHABLE_RATE = "expect.min_records_per_s=1000"


class BadInput(CommandTest):
    def test_a_mistake_names_the_file_the_key_and_the_nearest_name(self):
        self.write("typo.json", '{"topics": {"t": {"partitons": 3}}}')
        self.assert_refused(
            ["run", "small.json", "typo.json"], "typo.json", "topics.t.partitons", '"partitions"'
        )

    def test_missing_scenarios(self):
        (self.folder / "empty").mkdir()
        self.assert_refused(["run"], "needs a file")
        self.assert_refused(["run", "smal.json"], "no such file", "small.json")
        self.assert_refused(["run", "leader-crsh"], '"leader-crash"')
        self.assert_refused(["run", "empty"], "no .json file")
        self.assert_refused(["scenarios", "acks-1"], '"acks-one"')

    def test_files_that_are_not_scenarios(self):
        (self.folder / "wide.json").write_text(json.dumps(SMALL), encoding="utf-16")
        self.write("huge.json", " " * (9 << 20))
        self.assert_refused(["run", "wide.json"], "UTF-16")
        self.assert_refused(["run", "huge.json"], "limit of 8 MiB")

    def test_options(self):
        self.assert_refused(["rnu"], '"run"')
        for options, phrase in [
            (["--sede", "1"], '"--seed"'),
            (["--seed", "x"], "--seed"),
            (["--seed=-1"], "--seed"),
            (["--seeds", "5..1"], "--seeds"),
            (["--seeds", "7"], "1..100"),
            (["--seeds", f"0..{2**64 - 1}"], "limit"),
            (["--seed", "1", "--seeds", "1..2"], "excludes"),
            (["--jobs", "many"], "--jobs"),
            (["--set", "ack=1"], '"acks"'),
            (["--log", "inof"], '"info"'),
            (["--node", "brokre-1"], '"broker-1"'),
            (["--seeds", "1..2", "--history", "h.jsonl"], "one run"),
        ]:
            with self.subTest(options):
                self.assert_refused(["run", "small.json", *options], phrase)

    def test_a_refused_output_leaves_other_files_alone(self):
        self.write("old.xml", "old")
        self.assert_refused(
            ["run", "small.json", "--junit", "old.xml", "--history", "absent/h"], "cannot write"
        )
        self.assert_refused(["run", "small.json", "--junit", "./small.json"], "already")
        self.assertEqual((self.folder / "old.xml").read_text(), "old")
        self.assertEqual(json.loads((self.folder / "small.json").read_text()), SMALL)


class Information(CommandTest):
    def test_version_and_help(self):
        self.assertRegex(self.faultline("--version").stdout, r"^faultline \d+\.\d+\.\d+\n$")
        self.assertIn("--seeds", self.faultline("run", "--help").stdout)

    def test_scenarios_lists_and_prints(self):
        names = [line.split()[0] for line in self.faultline("scenarios").stdout.splitlines()]
        self.assertIn("leader-crash", names)
        self.assertIn('"name": "leader-crash"', self.faultline("scenarios", "leader-crash").stdout)

    def test_scenarios_as_json(self):
        listed = json.loads(self.faultline("scenarios", "--json").stdout)["scenarios"]
        lines = self.faultline("scenarios").stdout.splitlines()
        self.assertEqual(
            [[each["name"], each["description"]] for each in listed],
            [line.split(maxsplit=1) for line in lines],
        )
        printed = json.loads(self.faultline("scenarios", "acks-one", "--json").stdout)
        self.assertEqual(printed["producers"]["app"]["config"], {"acks": 1})


class Advice(CommandTest):
    def follow_advice(self, *arguments, status):
        [run] = self.runs(*arguments, status=status)
        flags = run["violations"][0]["advice"].partition("Try ")[2]
        [again] = self.runs(*arguments, *shlex.split(flags))
        self.assertEqual(again["violations"], [])

    def test_a_demonstration_passes_with_its_advice(self):
        self.follow_advice("acks-one", status=0)

    def test_advice_on_one_producer_suits_the_others(self):
        other = 'producers.other={"config": {"acks": 1, "retries": 0}}'
        self.follow_advice("duplicates", "--set", other, status=0)

    def test_an_eager_rebalance_falls_further_behind_than_a_cooperative_one(self):
        eager = "partition.assignment.strategy=range"
        [run] = self.runs("cooperative-rebalance", "--set", eager, status=1)
        self.assertEqual([each["check"] for each in run["violations"]], ["throughput"])


class Verdicts(CommandTest):
    def test_the_demo_shows_a_loss(self):
        self.assertIn("durability", self.faultline().stdout)

    def test_a_pass_is_quiet_on_stderr(self):
        done = self.faultline("run", "small.json")
        self.assertIn("PASS", done.stdout)
        self.assertNotIn("\x1b", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_a_failure_prints_a_command_that_repeats_it(self):
        arguments = ["small.json", "--seed", "4", "--set", UNREACHABLE_RATE]
        text = self.faultline("run", *arguments, status=1).stdout
        replay = shlex.split(re.search(r"Replay: faultline run (.*)", text).group(1))
        [first], [again] = self.runs(*arguments, status=1), self.runs(*replay, status=1)
        self.assertEqual(first["violations"][0]["check"], "throughput")
        self.assertEqual(first["trace_hash"], again["trace_hash"])

    def test_a_folder_runs_each_file_on_its_own_seed(self):
        self.write("suite/a.json", json.dumps({**SMALL, "seed": 3}))
        self.write("suite/b.json", json.dumps({**SMALL, "seed": 9}))
        self.write("suite/notes.txt", "not a scenario")
        runs = self.runs("suite")
        self.assertEqual([(run["scenario"], run["seed"]) for run in runs], [("a", 3), ("b", 9)])

    def test_a_worker_that_dies_costs_only_its_own_run(self):
        self.write("long.json", json.dumps({**SMALL, "duration": "10d"}))

        def limit_cpu():
            resource.setrlimit(resource.RLIMIT_CPU, (3, 3))

        arguments = ["run", "long.json", "small.json", "--seed", "6", "--json"]
        done = self.faultline(*arguments, status=3, preexec_fn=limit_cpu)
        runs = json.loads(done.stdout)["runs"]
        self.assertEqual([run["verdict"] for run in runs], ["fail", "pass"])
        self.assertIn("long.json --seed 6", done.stderr)

    @needs_memory_limit
    def test_a_run_ends_at_the_limit_on_memory(self):
        flood = 'producers.app={"rate": "max", "size": "100kB"}'
        done = self.faultline("run", "small.json", "--set", flood, "--max-memory=64MiB", status=3)
        self.assertIn("a run may use 64 MiB", done.stderr)
        self.faultline("run", "small.json", "--max-memory=64MiB")
        self.assert_refused(["run", "small.json", "--max-memory=lots"], "such as 16GiB")

    def test_every_built_in_shows_what_it_claims(self):
        names = [line.split()[0] for line in self.faultline("scenarios").stdout.splitlines()]
        self.faultline("run", *names)


class Determinism(CommandTest):
    def test_results_do_not_depend_on_jobs_and_seeds_differ(self):
        def results(jobs):
            runs = self.runs("small.json", "--seeds", "1..4", "--jobs", jobs)
            for run in runs:
                del run["simulation"]["cpu_s"]
            return runs

        serial = results("1")
        self.assertEqual([run["seed"] for run in serial], [1, 2, 3, 4])
        self.assertEqual(len({run["trace_hash"] for run in serial}), 4)
        self.assertEqual(results("3"), serial)
        self.assertEqual(results("0"), serial)

    def test_watching_a_run_does_not_change_it(self):
        [plain] = self.runs("small.json")
        [watched] = self.runs("small.json", "--log", "debug", "--history", "h.jsonl")
        self.assertEqual(watched["trace_hash"], plain["trace_hash"])


class Outputs(CommandTest):
    def test_json_is_alone_on_stdout_even_with_a_warning(self):
        done = self.faultline("run", "small.json", "--json", "--set", "num.io.threads=8")
        document = json.loads(done.stdout)
        self.assertEqual((document["format"], document["verdict"]), (1, "pass"))
        self.assertGreater(document["runs"][0]["topics"]["orders"]["records"]["acked"], 0)
        self.assertIn("not modelled", done.stderr)

    def test_junit_has_a_case_for_each_seed(self):
        self.write("out.xml", "stale")
        options = ["--seeds", "1..2", "--set", UNREACHABLE_RATE, "--junit", "out.xml"]
        self.faultline("run", "small.json", *options, status=1)
        cases = list(ElementTree.parse(self.folder / "out.xml").iter("testcase"))
        self.assertEqual([case.find("failure") is not None for case in cases], [True, True])

    def test_the_history_agrees_with_the_result(self):
        [run] = self.runs("small.json", "--history", "h.jsonl")
        lines = [json.loads(line) for line in (self.folder / "h.jsonl").read_text().splitlines()]

        def places(op):
            return {(x["id"], x["partition"], x["offset"]) for x in lines if x["op"] == op}

        self.assertEqual(len(places("ack")), run["records"]["acked"])
        self.assertEqual(places("final"), places("ack"))
        self.assertEqual(places("poll"), places("ack"))

    def test_the_history_tells_retention_from_loss(self):
        self.runs("retention-overtakes", "--history", "h.jsonl")
        lines = [json.loads(line) for line in (self.folder / "h.jsonl").read_text().splitlines()]

        def offsets(op):
            return [line["offset"] for line in lines if line["op"] == op]

        [start] = offsets("log_start")
        self.assertEqual(offsets("final"), [each for each in offsets("ack") if each >= start])

    def test_the_log_can_be_narrowed_to_one_node(self):
        log = self.faultline("run", "small.json", "--log", "debug", "--node", "broker-2").stderr
        self.assertEqual({line.split()[1] for line in log.splitlines()}, {"broker-2"})

    def test_a_terminal_gets_progress_and_colour_unless_no_color_is_set(self):
        arguments = ["run", "small.json", "--seeds", "1..2"]
        coloured = self.on_terminal(*arguments)
        self.assertIn("1 of 2 runs", coloured)
        self.assertIn("\x1b[", coloured)
        self.assertNotIn("\x1b", self.on_terminal(*arguments, no_color="1"))


if __name__ == "__main__":
    unittest.main()
