"""Runs the scenarios that hunts have found. FAULTLINE names the binary."""

import json
import unittest
from pathlib import Path

from command import CommandTest

TESTS = Path(__file__).resolve().parents[2]
STALE = "if the core's timing has changed, run tools/defects.py --renew"


def causes(run):
    return {violation["cause"] for violation in run["violations"]}


class Repros(CommandTest):
    def test_each_defect_is_caught_by_a_check_and_only_with_its_switch(self):
        defects = json.loads(self.faultline("defects", "--json").stdout)["defects"]
        self.assertGreaterEqual(len(defects), 22)
        for name in (defect["name"] for defect in defects):
            with self.subTest(name):
                repro = TESTS / "defects" / f"{name}.json"
                (run,) = self.runs(repro, status=None)
                self.assertEqual(run["defect"], name)
                self.assertIn("bug", causes(run), STALE)
                self.assertEqual(run["verdict"], "fail")
                self.assertNotIn("assertion", {each["check"] for each in run["violations"]})
                (run,) = self.runs(repro, "--defect", "none")
                self.assertNotIn("bug", causes(run))

    def test_what_has_been_fixed_stays_fixed(self):
        runs = self.runs(TESTS / "regressions")
        self.assertTrue(runs)
        for run in runs:
            self.assertNotIn("bug", causes(run), run["scenario"])


if __name__ == "__main__":
    unittest.main()
