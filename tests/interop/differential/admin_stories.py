"""Topics, their settings, the cluster, and frames that are no request at all."""

import struct

from differential.batches import batch
from differential.codec import NO_UUID, Codec
from differential.talk import BROKER, TOPIC, story

SET, DELETE, APPEND, SUBTRACT = range(4)
SOME_UUID = b"0123456789abcdef"

BAD_SETTINGS = {
    "unknown setting": [("no.such", "1")],
    "not a number": [("retention.ms", "soon")],
    "below the range": [("min.insync.replicas", "0")],
    "above the range": [("max.message.bytes", str(2**31))],
    "small segments": [("segment.bytes", "1000")],
    "not a choice": [("cleanup.policy", "shred")],
    "not a boolean": [("unclean.leader.election.enable", "yes")],
    "unknown codec": [("compression.type", "zip")],
    "ratio above 1": [("min.cleanable.dirty.ratio", "2")],
    "level too high": [("compression.zstd.level", "99")],
    "remote storage": [("remote.storage.enable", "true")],
    "null value": [("retention.ms", None)],
    "a setting twice": [("retention.ms", "1"), ("retention.ms", "2")],
}
NEW_TOPICS = {
    "plain": ("@plain", 2, 1),
    "exists": ("@t", 1, 1),
    "defaults": ("@defaults", -1, -1),
    "with a setting": ("@set", 1, 1, [], [("retention.ms", "5000")]),
    "assigned": ("@assigned", -1, -1, [(0, [1]), (1, [1])]),
    "no partitions": ("@a", 0, 1),
    "partitions -2": ("@b", -2, 1),
    "a million partitions": ("@c", 10**6, 1),
    "no replicas": ("@d", 1, 0),
    "too many replicas": ("@e", 1, 2),
    "counts and assignment": ("@f", 1, 1, [(0, [1])]),
    "assigned to nobody": ("@g", -1, -1, [(0, [])]),
    "assigned to a stranger": ("@h", -1, -1, [(0, [7])]),
    "assigned to one broker twice": ("@i", -1, -1, [(0, [1, 1])]),
    "assignment with a gap": ("@j", -1, -1, [(1, [1])]),
    "a partition assigned twice": ("@k", -1, -1, [(0, [1]), (0, [1])]),
    "collides": ("@dot_ted", 1, 1),
    **{
        f"named '{name[:9]}'": (name, 1, 1)
        for name in ("", ".", "..", "a b", "a/b", "é", "n" * 250)
    },
    **{case: (f"@s{n}", 1, 1, [], bad) for n, (case, bad) in enumerate(BAD_SETTINGS.items())},
}


def metadata(talk, case, *names, create=False):
    return talk.ask(case, "Metadata", [(name,) for name in names], create)


def settings(talk, case):
    talk.settle()
    talk.ask(case, "DescribeConfigs", [(TOPIC, "@t", ["retention.ms", "cleanup.policy"])])


@story("CreateTopics")
def creation(talk):
    talk.create()
    talk.create("@dot.ted")
    for case, topic in NEW_TOPICS.items():
        talk.ask(case, "CreateTopics", [topic])
    talk.ask("no topics", "CreateTopics", [])
    talk.ask("a name twice", "CreateTopics", [("@twice", 1, 1), ("@twice", 1, 1)])
    talk.ask("validate only", "CreateTopics", [("@dry", 1, 1), ("@t", 1, 1)], 60_000, True)
    talk.settle()
    metadata(talk, "afterwards", "@plain", "@defaults", "@assigned", "@twice", "@dry")


@story("DeleteTopics")
def deletion(talk):
    def delete(case, *names):
        talk.ask(case, "DeleteTopics", [(name,) for name in names], list(names), 60_000)

    talk.create()
    talk.write(batch())
    delete("a name twice", "@none", "@none")
    delete("known and unknown", "@t", "@none")
    delete("illegal", "a b")
    delete("nothing")
    talk.settle()
    metadata(talk, "afterwards", "@t")
    talk.create()
    talk.ask("made anew", "ListOffsets", -1, 0, [("@t", [(0, -1, -1)])])
    if talk.versions["DeleteTopics"] >= 6:
        known = metadata(talk, "before deletion by id", "@t")["Topics"][0]["TopicId"]
        talk.ask("name and id", "DeleteTopics", [("@t", known)], [], 60_000)
        talk.ask("neither name nor id", "DeleteTopics", [(None, NO_UUID)], [], 60_000)
        talk.ask("unknown id", "DeleteTopics", [(None, SOME_UUID)], [], 60_000)
        talk.ask("by id", "DeleteTopics", [(None, known)], [], 60_000)


@story("Metadata")
def topics(talk):
    version = talk.versions["Metadata"]
    talk.create(partitions=2)
    known = metadata(talk, "known", "@t")["Topics"][0].get("TopicId")
    metadata(talk, "a name twice", "@t", "@t")
    metadata(talk, "internal", "__consumer_offsets")
    metadata(talk, "unknown", "@none")
    metadata(talk, "illegal", "a b", "")
    metadata(talk, "illegal to create", "a b", create=True)
    metadata(talk, "created on demand", "@new", create=True)
    talk.ask("operations", "Metadata", [("@t",)], False, True, True)
    if version >= 4:  # earlier ones are still creating "@none"
        metadata(talk, "no topics")
    everything = talk.call("Metadata", None if version else [])["Topics"]
    talk.note("all topics", [topic for topic in everything if topic["Name"] == "@t"])
    if known:
        talk.ask("by id", "Metadata", [(None, known)])
        talk.ask("unknown id", "Metadata", [(None, SOME_UUID)])


@story("DescribeCluster")
def cluster(talk):
    talk.ask("plain", "DescribeCluster", False)
    talk.ask("operations", "DescribeCluster", True)


@story("DescribeLogDirs")
def log_dirs(talk):
    talk.create(partitions=2)
    talk.write(batch())
    talk.ask("known", "DescribeLogDirs", [("@t", [0, 1])])
    talk.ask("unknown", "DescribeLogDirs", [("@t", [2]), ("@none", [0])])
    talk.ask("nothing", "DescribeLogDirs", [])


@story("DescribeConfigs")
def descriptions(talk):
    def describe(case, kind, name, keys=None, synonyms=False, documentation=False):
        talk.ask(case, "DescribeConfigs", [(kind, name, keys)], synonyms, documentation)

    talk.create(settings={"retention.ms": "5000", "cleanup.policy": "compact,delete"})
    describe("topic", TOPIC, "@t")
    describe("no keys", TOPIC, "@t", [])
    describe("some keys", TOPIC, "@t", ["retention.ms", "no.such"])
    describe("synonyms", TOPIC, "@t", ["cleanup.policy", "max.message.bytes"], synonyms=True)
    describe("documentation", TOPIC, "@t", ["retention.ms"], documentation=True)
    describe("unknown topic", TOPIC, "@none")
    describe("illegal topic", TOPIC, "a b")
    describe("broker", BROKER, "1", ["num.partitions", "offsets.topic.num.partitions"])
    describe("broker's dynamic setting", BROKER, "1", ["message.max.bytes"])
    describe("all brokers", BROKER, "", ["num.partitions"])
    describe("another broker", BROKER, "2")
    describe("not a broker", BROKER, "x")
    describe("unknown type", 99, "x")


def alterations(talk, api, edit):
    """What both ways to change settings have in common. `edit` shapes one name and value."""

    def alter(case, changes, kind=TOPIC, name="@t", dry=False):
        talk.ask(case, api, [(kind, name, [edit(*change) for change in changes])], dry)

    talk.create(settings={"cleanup.policy": "compact"})
    for case, changes in BAD_SETTINGS.items():
        alter(case, changes, dry=True)
    alter("validate only", [("retention.ms", "1")], dry=True)
    settings(talk, "unchanged")
    alter("good", [("retention.ms", "7000")])
    settings(talk, "changed")
    alter("unknown topic", [], name="@none")
    alter("illegal topic", [], name="a b")
    alter("unknown type", [], kind=99)
    alter("broker", [("message.max.bytes", "9999")], BROKER, "1", dry=True)
    alter("broker's static setting", [("log.dirs", "x")], BROKER, "1", dry=True)


@story("AlterConfigs")
def replacing(talk):
    alterations(talk, "AlterConfigs", lambda name, value: (name, value))


@story("IncrementalAlterConfigs")
def editing(talk):
    alterations(talk, "IncrementalAlterConfigs", lambda name, value: (name, SET, value))
    edits = {
        "append": ("cleanup.policy", APPEND, "delete"),
        "append again": ("cleanup.policy", APPEND, "delete"),
        "subtract": ("cleanup.policy", SUBTRACT, "compact"),
        "delete": ("retention.ms", DELETE, None),
        "delete an unknown setting": ("no.such", DELETE, None),
        "append to a number": ("retention.ms", APPEND, "1"),
        "unknown operation": ("retention.ms", 9, "1"),
    }
    for case, edit in edits.items():
        talk.ask(case, "IncrementalAlterConfigs", [(TOPIC, "@t", [edit])])
        settings(talk, f"after {case}")


@story("ApiVersions")
def negotiation(talk):
    talk.ask("plain", "ApiVersions", "test", "1.0")
    talk.ask("illegal software name", "ApiVersions", "a b", "")


@story("ApiVersions", every_version=False)
def frames(talk):
    talk.line.send(Codec("ApiVersions", 99).request(()))
    talk.note("newer ApiVersions", Codec("ApiVersions", 0).response(talk.line.receive()))
    talk.provoke("empty", b"")
    talk.provoke("negative size", b"", -1)
    talk.provoke("huge size", b"", 2**31 - 1)
    talk.provoke("half a header", b"\0\3\0")
    talk.provoke("client id too long", struct.pack(">hhih", 3, 0, 1, 99))
    talk.provoke("array too long", struct.pack(">hhihi", 3, 0, 1, -1, 2**31 - 1))
    talk.provoke("null for a string", struct.pack(">hhihih", 3, 0, 1, -1, 1, -1))
    talk.provoke("endless varint", struct.pack(">hhihb", 3, 9, 1, -1, 0) + b"\xff" * 9)
    talk.provoke("unknown tag", talk.frame("ListGroups")[:-1] + b"\1\x63\2ab")
    for key in (-1, 4, 999, 1000):
        talk.provoke(f"API {key}", struct.pack(">hhih", key, 0, 1, -1))
    for api, version in (("Produce", 2), ("Fetch", 3), ("ListOffsets", 0), ("OffsetCommit", 1)):
        talk.provoke(f"old {api}", Codec(api, version).request(()))
    for api in sorted(talk.versions):
        talk.provoke(f"{api} cut short", talk.frame(api)[:-1])
        talk.provoke(f"{api} of version 99", talk.frame(api)[:2] + b"\0\x63" + talk.frame(api)[4:])
    talk.provoke("bytes after a request", talk.frame("Metadata") + b"abc")
