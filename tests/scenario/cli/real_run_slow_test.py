"""The slow tests of real runs: calibration, and built-in scenarios. FAULTLINE names the binary."""

import json
import os
import unittest

from real_run_test import QUICK, RealRunTest, fault


class Calibration(RealRunTest):
    def test_the_profile_describes_this_host_and_a_scenario_can_use_it(self):
        self.faultline("calibrate", "--out", "host.json", env=self.environment)
        self.assertEqual(self.leftovers(), [])
        profile = json.loads((self.folder / "host.json").read_text())
        self.assertLessEqual(profile["host"]["cores"], os.cpu_count())
        self.assertGreater(profile["cpu_ns"]["server"]["request"], 0)
        plain = self.runs("small.json")[0]
        measured = self.runs("small.json", "--set", "cluster.profile=host.json")[0]
        self.assertNotEqual(plain["trace_hash"], measured["trace_hash"])

    def test_an_output_that_cannot_be_written_is_refused_before_measuring(self):
        self.assert_refused(["calibrate", "--out", "absent/host.json"], "cannot write")


class LongerRuns(RealRunTest):
    def test_a_killed_consumer_is_replaced(self):
        group = {"consumers": 2, "config": {"session.timeout.ms": 6000}}
        faults = [fault("1s", "kill", "consumer:billing")]
        run = self.real(QUICK | {"groups": {"billing": group}, "faults": faults})
        self.assertEqual(run["records"]["consumed"], run["records"]["acked"])

    def test_a_pipeline_stays_exact_while_a_broker_is_added_and_another_killed(self):
        scenario = QUICK | {
            "duration": "6s",
            "topics": QUICK["topics"] | {"invoices": {"replication_factor": 3}},
            "producers": {"app": {"topic": "orders", "rate": 100}},
            "groups": {"billing": {"topics": ["invoices"]}},
            "pipelines": {"invoicing": {"from": "orders", "to": "invoices", "exactly_once": True}},
            "operations": [
                {"at": "1s", "kind": "add-broker"},
                {"at": "2s", "kind": "reassign", "topic": "orders", "replication_factor": 4},
            ],
            "faults": [fault("3s", "kill", "leader:invoices-0")],
        }
        run = self.real(scenario)
        self.assertGreater(run["transactions"]["committed"], 0)
        self.assertEqual(run["records"]["duplicated"], 0)
        self.assertEqual(len(run["operations"]), 2)


if __name__ == "__main__":
    unittest.main()
