"""The JSON Schema takes all that the loader takes, and refuses all that is of the wrong shape."""

import copy
import functools
import json
import operator
import re
import unittest
from pathlib import Path

from command import CommandTest
from jsonschema import Draft7Validator
from schema_samples import TOPICS, samples

CHECKOUT = Path(__file__).resolve().parents[3]
STRANGE = "qqqqqqqq"
GONE = object()

# What no schema can know: whether one part of a scenario fits another, and Kafka's own names.
BEYOND_SHAPE = re.compile(
    "|".join(
        [
            r"unknown (topic|rack|group|defect|error|API|perturbation point)",
            r"not one of cluster\.racks|they run from|a broker's number|in service|last broker",
            r"\.config\.\S+: (?!expected a string)|No such file",
            r"as in the topic's assignment|needs \d+ brokers|cannot have \d+ replicas",
            r"the new total|after the producer's start|does not apply to|applies to none",
            r"over the limit|above the limit|more faults than|never reaches",
            r"partition: expected a whole number from 0 to the limit of 0, found [1-9]",
            r"size\.max: expected|a duration from 1|a rate from 1B/s|uses a name only once",
        ]
    )
)


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*path, key))


def changed(document, path, value):
    document = copy.deepcopy(document)
    parent = functools.reduce(operator.getitem, path[:-1], document)
    if value is GONE:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return document


def sample_places():
    """Yields each value of each sample, with its path and its whole scenario."""
    for part, rest in samples():
        for path, value in places(part):
            yield {**rest, **part}, path, value


def loader_words(pattern):
    """The string literals in the loader's source that match."""
    sources = "".join(path.read_text() for path in (CHECKOUT / "scenarios/model").glob("*.?pp"))
    return set(re.findall(pattern, sources))


class SchemaTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.schema = json.loads(self.faultline("schema").stdout)
        self.validator = Draft7Validator(self.schema)
        self.write("empty.properties", "")
        self.write("profile.json", "{}")

    def refusal(self, document):
        """The loader's, or "". Every file is loaded before any runs, and the second is missing."""
        self.write("tried.json", json.dumps(document))
        last = self.faultline("run", "tried.json", "no/end", status=2).stderr.splitlines()[-1]
        return "" if "no/end" in last or "are C++ code" in last else last

    def assert_agree(self, document):
        refusal = self.refusal(document)
        error = next(self.validator.iter_errors(document), None)
        with self.subTest(json.dumps(document)):
            if not refusal:
                self.assertIsNone(error, "only the schema refuses it")
            elif not BEYOND_SHAPE.search(refusal):
                self.assertIsNotNone(error, f"only the loader refuses it: {refusal}")
        return refusal


class Keys(SchemaTest):
    def loader_keys(self, document, path):
        """Those that the loader takes in this object, or None if they are the user's names."""
        refusal = self.assert_agree(changed(document, (*path, STRANGE), {}))
        if "unknown key" not in refusal:
            return None
        if "; expected" in refusal:
            return set(re.split(", | or ", refusal.partition("; expected ")[2]))
        # There are too many for the message to list.
        return {
            word
            for word in loader_words(r'"([$a-z][a-z0-9_]*)"')
            if "unknown key" not in self.refusal(changed(document, (*path, word), None))
        }

    def test_the_scenarios_of_the_project_are_valid(self):
        Draft7Validator.check_schema(self.schema)
        listed = json.loads(self.faultline("scenarios", "--json").stdout)["scenarios"]
        texts = [self.faultline("scenarios", each["name"], "--json").stdout for each in listed]
        for seed in range(1, 101):
            texts.append(self.faultline("hunt", "--seed", str(seed), "--print").stdout)
        for folder in ("tests/regressions", "tests/defects"):
            texts += [path.read_text() for path in (CHECKOUT / folder).glob("*.json")]
        for text in texts:
            self.validator.validate(json.loads(re.sub(r"^\s*//.*", "", text, flags=re.M)))

    def test_both_have_the_same_keys(self):
        used, taken = {}, {}
        objects = [place for place in sample_places() if isinstance(place[2], dict)]
        for document, path, value in objects:
            used.setdefault(path, {}).update(value)
            if (path, value.get("kind")) not in taken:
                taken[path, value.get("kind")] = self.loader_keys(document, path)
        for (path, kind), keys in taken.items():
            if keys is None:
                continue
            alike = [used[other] for (other, _), its in taken.items() if its == keys]
            self.assertEqual(keys - set().union(*alike), set(), f"no sample has these at {path}")
            document = next(d for d, p, value in objects if (p, value.get("kind")) == (path, kind))
            # The keys of other kinds of fault or operation too.
            for key, value in used[path].items() if kind else []:
                if key != "kind":
                    self.assert_agree(changed(document, (*path, key), value))
        in_schema = {
            key
            for path, value in places(self.schema)
            if path[-1:] == ("properties",)
            for key in value
        }
        self.assertEqual(in_schema, set().union(*filter(None, taken.values())))

    def test_both_know_the_same_words(self):
        fault = {"at": "1s", "kind": "kill", "target": "brokers"}
        scenario = {**TOPICS, "faults": [fault]}
        spellings = (CHECKOUT / "scenarios/model/spellings.hpp").read_text()

        def words(kind):
            found = set(re.findall(rf'"([a-z-]+)", {kind}::', spellings))
            self.assertTrue(found, kind)
            return found

        definitions = self.schema["definitions"]
        self.assertEqual(set(definitions["fault_kind"]["enum"]), words("FaultKind"))
        self.assertEqual(set(definitions["check"]["enum"]), words("CheckName"))
        kinds = definitions["operation"]["properties"]["kind"]["enum"]
        self.assertEqual(set(kinds), words("OperationKind"))
        for word in words("MomentKind"):
            for moment in (word, f"{word}:t-0"):
                self.assert_agree(changed(scenario, ("faults", 0, "on"), moment))
        for word in words("TargetKind"):
            forms = (word, f"{word}-1", f"{word}:t-0")
            targets = [changed(scenario, ("faults", 0, "target"), form) for form in forms]
            self.assertEqual(sum(map(self.validator.is_valid, targets)), 1, word)
            for document in targets:
                self.assertTrue(self.refusal(document) or self.validator.is_valid(document), word)


class Values(SchemaTest):
    def test_both_take_the_same_values(self):
        tried = set()
        for document, path, value in sample_places():
            if not path:
                self.assertEqual(self.assert_agree(document), "")
                continue
            self.assert_agree(changed(document, path, GONE))
            if (path, type(value)) in tried:
                continue
            tried.add((path, type(value)))
            for other in (None, True, [], {}, STRANGE, 0.5):
                self.assert_agree(changed(document, path, other))
            refusal = self.assert_agree(changed(document, path, -1))
            if bounds := re.search(r"number from (\S+) to (?:the limit of )?([^,]+),", refusal):
                least, most = map(json.loads, bounds.groups())
                for other in (least, most, least - 1, most + 1):
                    self.assert_agree(changed(document, path, other))

    def test_both_know_the_same_units(self):
        units = loader_words(r'\{"([^"]+)", (?:\d[^}]*)\}') | {"Mb", "S", "hours", ""}
        for unit in units:
            for path, text in [
                (("settle",), f"1.5 {unit}"),
                (("cluster", "disk", "capacity"), f"1{unit}"),
                (("cluster", "disk", "bandwidth"), f"8{unit}"),
                (("cluster", "disk", "bandwidth"), f"1{unit}/s"),
            ]:
                self.assert_agree(changed({**TOPICS, "cluster": {"disk": {}}}, path, text))


if __name__ == "__main__":
    unittest.main()
