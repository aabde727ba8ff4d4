"""`faultline compare`, as a user runs it."""

import csv
import json
import shlex
import unittest

from command import SMALL, CommandTest, needs_memory_limit

CUT_OFF = {
    **SMALL,
    "duration": "20s",
    "cluster": {"zookeepers": 1, "config": {"zookeeper.session.timeout.ms": 4000}},
    "faults": [
        {
            "at": "3s",
            "for": "8s",
            "kind": "network-partition",
            "target": "leader:orders-0",
            "from": ["brokers", "zookeepers"],
        }
    ],
}


class Compare(CommandTest):
    def compare(self, *arguments, **options):
        return json.loads(self.faultline("compare", "--json", *arguments, **options).stdout)

    def test_a_variant_that_loses_data_is_a_result_and_beats_none_that_keeps_it(self):
        self.write("cut.json", json.dumps(CUT_OFF))
        arguments = ["cut.json", "--vary", "acks=1,all", "--set", "partitions=1", "--seeds", "1..2"]
        arguments += ["--set", "min.insync.replicas=2"]
        risky, safe = self.compare(*arguments)["variants"]
        self.assertEqual([risky["settings"], safe["settings"]], [{"acks": 1}, {"acks": "all"}])
        self.assertGreater(risky["summary"]["lost"]["min"], 0)
        self.assertEqual((risky["meets_expect"], risky["misses"]), (False, ["durability"]))
        self.assertTrue(safe["meets_expect"] and safe["unbeaten"])
        self.assertLess(safe["summary"]["steady_ack_p99_ms"]["max"], 20)
        self.assertGreater(safe["summary"]["under_faults_ack_p99_ms"]["min"], 2000)
        self.assertEqual(safe["summary"]["limited_by"]["kind"], "offered-rate")

        text = self.faultline("compare", *arguments).stdout
        for phrase in ["Under faults", "missed 2/2", "every seed: #2.", "docs/accuracy.md"]:
            self.assertIn(phrase, text)

    def test_fewer_copies_do_not_win_because_no_fault_tested_them(self):
        arguments = ["small.json", "--vary", "acks=0,1,all", "--set", "min.insync.replicas=2"]
        variants = self.compare(*arguments, "--seed", "1")["variants"]
        copies = [tuple(each["summary"]["copies_at_ack"].values()) for each in variants]
        self.assertEqual(copies, [(0, 0), (1, 1), (3, 2)])
        self.assertTrue(all(each["unbeaten"] for each in variants))

    def test_a_demonstration_of_loss_does_not_recommend_the_variant_that_loses(self):
        self.write("cut.json", json.dumps({**CUT_OFF, "expect": {"violates": ["durability"]}}))
        arguments = ["cut.json", "--vary", "acks=1,all", "--set", "partitions=1", "--seed", "1"]
        text = self.faultline("compare", *arguments, "--set", "min.insync.replicas=2").stdout
        self.assertRegex(text, r"#1 +1 +1 +unbeaten +met +durability")
        self.assertIn("expect is no guide. Unbeaten: #1 and #2.", text)
        self.assertRegex(text, r"lost +0 +[1-9]\d* +#2")
        self.assertIn("expect.violates=null", text)

    def test_each_run_is_what_its_replay_command_gives_on_the_same_faults(self):
        chaos = 'chaos={"every": "2s", "kinds": ["pause"], "targets": "brokers"}'
        arguments = ["small.json", "--vary", "brokers=3,5", "--seed", "4"]
        document = self.compare(*arguments, "--set", chaos, "--set", "duration=8s")
        self.assertTrue(document["same_fault_plans"])
        three, five = (variant["runs"][0] for variant in document["variants"])
        self.assertTrue(three["faults"])
        self.assertEqual(three["faults"], five["faults"])
        for run in three, five:
            (again,) = self.runs(*shlex.split(run["replay"])[2:])
            self.assertEqual(again["trace_hash"], run["trace_hash"])

    def test_a_needless_wait_is_beaten_on_five_seeds_whatever_the_jobs(self):
        def standings(jobs):
            arguments = ["small.json", "--vary", "linger.ms=20,1", "--set", "seed=7"]
            document = self.compare(*arguments, "--jobs", jobs)
            self.assertEqual(document["seeds"], [7, 8, 9, 10, 11])
            return [(each["beaten_by"], each["summary"]) for each in document["variants"]]

        found = standings("2")
        self.assertEqual([beaten_by for beaten_by, _ in found], [1, None])
        self.assertEqual(found, standings("0"))

    def test_what_cannot_exist_is_skipped_and_the_text_fits_the_terminal(self):
        arguments = ["small.json", "--vary", "brokers=1,3", "--seed", "1"]
        arguments += ["--vary", 'topics.orders.config.cleanup.policy="compact,delete",delete']
        arguments += ["--vary", "description=" + "é" * 200]
        variants = self.compare(*arguments)["variants"]
        self.assertEqual([len(each["runs"]) for each in variants], [0, 0, 1, 1])
        self.assertIn("replication_factor", variants[0]["skipped"])
        self.assertIn("compact,delete", variants[2]["settings"].values())
        text = self.faultline("compare", *arguments).stdout
        self.assertIn("Skipped", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_the_notes_say_what_a_reader_could_be_misled_by(self):
        def notes(*arguments):
            return " ".join(self.compare("small.json", "--seed", "1", *arguments)["notes"])

        found = notes("--vary", "description=a,b")
        for phrase in ["One seed", "No fault struck", "description changed nothing", "defaults"]:
            self.assertIn(phrase, found)
        kill = 'faults=[{"at": "1s", "kind": "kill", "target": "follower:orders-0"}]'
        self.assertIn("not the same", notes("--set", kill, "--vary", "faults[0].at=0.5s,1s"))
        self.assertIn("strike alike", notes("--set", kill, "--vary", "replication_factor=3,1"))
        self.assertIn(
            "In #2, a record is acknowledged when one", notes("--set", kill, "--vary", "acks=all,1")
        )
        load = ["--set", "producers.app.size=100kB", "--vary", "cluster.disk.bandwidth=1GB/s,1MB/s"]
        self.assertIn("In #2, brokers wrote more than their disks", notes(*load))

    def test_names_stay_text_in_csv(self):
        self.write("out.csv", "what was here before\n" * 1000)
        arguments = ["small.json", "--set", "name==1+1", "--seed", "1", "--vary", "acks=-1"]
        arguments += ["--vary", 'description=@x,-2+3,"a,\\"b",</script><b>']
        self.faultline("compare", *arguments, "--csv", "out.csv")
        with open(self.folder / "out.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual(
            [row["description"] for row in rows], ["'@x", "'-2+3", '"a,\\"b"', "</script><b>"]
        )
        self.assertEqual([rows[0][key] for key in ("scenario", "acks")], ["'=1+1", "-1"])
        self.assertEqual(float(rows[0]["records_per_s"]), 20)

    def test_bad_input_is_refused_before_anything_is_written(self):
        self.write("out.csv", "kept")
        for arguments, phrase in [
            ([], "--vary"),
            (["--vary", "partitons=1,2"], "partitions"),
            (["--vary", "acks=1,most"], "--vary acks=most"),
            (["--vary", "acks=1,all", "--seeds", "1.."], "limit of 20000"),
        ]:
            self.assert_refused(["compare", "small.json", "--csv", "out.csv", *arguments], phrase)
        self.assertEqual((self.folder / "out.csv").read_text(), "kept")

    @needs_memory_limit
    def test_a_run_that_outgrows_its_memory_costs_only_its_variant(self):
        arguments = ["small.json", "--vary", "producers.app.size=50MB,100", "--seed", "1"]
        arguments += ["--max-memory", "40MB"]
        large, small = self.compare(*arguments, status=3)["variants"]
        self.assertIn("did not finish", large["skipped"])
        self.assertTrue(small["meets_expect"])


if __name__ == "__main__":
    unittest.main()
