"""Tells the same stories to Faultline and to Apache Kafka, and compares what they answer."""

import contextlib
import re
import unittest
from pathlib import Path

from differential import (  # noqa: F401
    admin_stories,
    data_stories,
    group_stories,
    operation_stories,
    transaction_stories,
)
from differential.apache_kafka import ONE_REPLICA, ApacheKafka
from differential.codec import api_key
from differential.compare import differences
from differential.listed import LISTED
from differential.talk import CLOSED, STORIES, Talk
from nodes import NodeTest, wait_until

START_PATIENCE_S = 600
SETTINGS = {
    **ONE_REPLICA,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 100,
    "log.retention.check.interval.ms": 3_600_000,
}


def served_versions(port):
    """By the name of the API. Produce is advertised from 0, and served from 3."""
    with contextlib.closing(Talk(port, {"ApiVersions": 0}, "@")) as talk:
        advertised = talk.call("ApiVersions")["ApiKeys"]
    names = {api_key(api): api for api, _, _ in STORIES}
    versions = {}
    for key, lowest, highest in map(dict.values, advertised):
        assert key in names, f"no story is about API {key}"
        versions[names[key]] = range(3 if names[key] == "Produce" else lowest, highest + 1)
    return versions


def prepare(port, latest):
    """Waits for the broker and its coordinators, and makes the topic that Talk.settle uses."""

    def answers(talk):
        with contextlib.suppress(ConnectionError):
            return talk.call("Metadata", []) != CLOSED

    def coordinates(talk):
        talk.call("FindCoordinator", "a")
        talk.call("FindCoordinator", "a", 1)
        busy = range(14, 17)
        answers = [talk.call("OffsetFetch", group, None) for group in "abc"]
        answers += [talk.call("InitProducerId", name, 1000) for name in (None, "a")]
        return not any(answer["ErrorCode"] in busy for answer in answers)

    with contextlib.closing(Talk(port, latest, "@")) as talk:
        wait_until(lambda: answers(talk), "the broker", START_PATIENCE_S)
        wait_until(lambda: coordinates(talk), "its coordinators", START_PATIENCE_S)
        talk.create("mark")


def transcript(port, served, tag=""):
    """The answer to every case."""
    latest = {api: versions[-1] for api, versions in served.items()}
    prepare(port, latest)
    answers = {}
    for api, every_version, tell in STORIES:
        for version in served[api] if every_version else [latest[api]]:
            prefix = f"{tag}{tell.__name__}-{version}-"
            with contextlib.closing(Talk(port, latest | {api: version}, prefix)) as talk:
                tell(talk)
            for case, answer in talk.answers.items():
                answers[f"{api} {version} {tell.__name__}: {case}"] = answer
    return answers


def compared(ours, kafkas):
    return [
        f"{case}: {line}"
        for case in ours | kafkas
        for line in differences(ours.get(case, "absent"), kafkas.get(case, "absent"))
    ]


class Differential(NodeTest):
    def test_answers_differ_only_as_listed(self):
        kafka = self.own(ApacheKafka(self.folder, SETTINGS)).start()
        broker = self.start_broker(settings=SETTINGS | {"zookeeper.session.timeout.ms": 30_000})
        served = served_versions(broker.port)
        ours = transcript(broker.port, served)
        lines = compared(ours, transcript(kafka.port, served))
        print(f"{len(ours)} cases")

        patterns = [re.compile(pattern) for group in LISTED.values() for pattern in group]
        unlisted = [line for line in lines if not any(p.fullmatch(line) for p in patterns)]
        self.assertEqual(len(unlisted), 0, "\n".join(["these differ:", *unlisted]))
        stale = [p.pattern for p in patterns if not any(map(p.fullmatch, lines))]
        self.assertEqual(stale, [], "these no longer differ")

    def test_the_docs_give_every_reason(self):
        page = Path(__file__).resolve().parents[2] / "docs" / "protocol.md"
        text = " ".join(page.read_text().split())
        self.assertEqual([reason for reason in LISTED if reason not in text], [])


if __name__ == "__main__":
    unittest.main()
