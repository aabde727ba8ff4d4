"""Changing a live cluster, as far as one broker can show it."""

from differential.admin_stories import SET, metadata
from differential.batches import GZIP, THEN, batch, record
from differential.data_stories import fetch, fill, produce
from differential.talk import BROKER, TOPIC, story
from differential.transaction_stories import begin, initialise

PREFERRED, UNCLEAN = 0, 1
TIMEOUT_MS = 60_000


@story("DeleteRecords")
def trimming(talk):
    def trim(case, offset, topic="@t", partition=0):
        talk.ask(case, "DeleteRecords", [(topic, [(partition, offset)])], TIMEOUT_MS)

    fill(talk)
    trim("past the end", 5)
    trim("offset -2", -2)
    trim("nothing", 0)
    trim("into a batch", 1)
    for offset in (0, 1):
        fetch(talk, f"fetch from {offset}", offset)
    for case, time in {"earliest": -2, "by time": THEN}.items():
        talk.ask(case, "ListOffsets", -1, 0, [("@t", [(0, -1, time)])])
    trim("backwards", 0)
    trim("to the high watermark", -1)
    fetch(talk, "fetch from the end", 4)
    produce(talk, "write afterwards", batch())
    trim("empty partition", -1, partition=1)
    trim("unknown partition", 0, partition=2)
    trim("unknown topic", 0, "@none")
    trim("internal topic", 0, "__consumer_offsets")
    for name, policy in {"@compact": "compact", "@both": "compact,delete"}.items():
        talk.create(name, settings={"cleanup.policy": policy})
        talk.write(batch(), name)
        trim(f"policy {policy}", 1, name)
    talk.ask("no topics", "DeleteRecords", [], TIMEOUT_MS)


@story("DeleteRecords", every_version=False)
def trimming_a_transaction(talk):
    talk.create()
    begin(talk, initialise(talk))
    talk.write(batch())
    talk.ask("past the last stable offset", "DeleteRecords", [("@t", [(0, 1)])], TIMEOUT_MS)
    talk.ask("last stable offset", "ListOffsets", -1, 1, [("@t", [(0, -1, -1)])])


@story("Produce")
def keys(talk):
    talk.create(settings={"cleanup.policy": "compact,delete"})
    produce(talk, "no key", batch(record(key=None)))
    produce(talk, "no key in gzip", batch(record(0), record(1, key=None), flags=GZIP))
    produce(talk, "empty key", batch(record(key=b"")))
    produce(talk, "tombstone", batch(record(value=None)))


@story("CreatePartitions")
def growing(talk):
    def grow(case, count, replicas=None, topic="@t", dry=False):
        assignments = replicas and [(brokers,) for brokers in replicas]
        talk.ask(case, "CreatePartitions", [(topic, count, assignments)], TIMEOUT_MS, dry)

    talk.create(partitions=2)
    for count in (-1, 0, 1, 2):
        grow(f"to {count}", count)
    grow("unknown topic", 3, topic="@none")
    grow("illegal topic", 3, topic="a b")
    grow("no assignments", 3, [])
    grow("too few assignments", 4, [[1]])
    grow("too many assignments", 3, [[1], [1]])
    grow("assigned to nobody", 3, [[]])
    grow("assigned to a stranger", 3, [[7]])
    grow("assigned to one broker twice", 3, [[1, 1]])
    grow("validate only", 9, dry=True)
    talk.ask("a name twice", "CreatePartitions", [("@t", 5, None)] * 2, TIMEOUT_MS)
    talk.ask("no topics", "CreatePartitions", [], TIMEOUT_MS)
    grow("plain", 3)
    grow("assigned", 4, [[1]])
    talk.settle()
    metadata(talk, "afterwards", "@t")


@story("ElectLeaders")
def electing(talk):
    talk.create(partitions=2)
    for name, kind in {"preferred": PREFERRED, "unclean": UNCLEAN}.items():
        talk.ask(f"{name}, not needed", "ElectLeaders", kind, [("@t", [0, 1])])
        talk.ask(f"{name}, unknown", "ElectLeaders", kind, [("@t", [2, -1]), ("@none", [0])])
        talk.ask(f"{name}, no topics", "ElectLeaders", kind, [])
        results = talk.call("ElectLeaders", kind, None)["ReplicaElectionResults"]
        talk.note(f"{name}, all", [result for result in results if result["Topic"] == "@t"])
    talk.ask("no partitions", "ElectLeaders", PREFERRED, [("@t", [])])
    talk.ask("a partition twice", "ElectLeaders", PREFERRED, [("@t", [0, 0])])
    talk.ask("unknown type", "ElectLeaders", 9, [("@t", [0])])


@story("AlterPartitionReassignments")
def reassigning(talk):
    def move(case, replicas, topic="@t", partition=0):
        moves = [(topic, [(partition, replicas)])]
        talk.ask(case, "AlterPartitionReassignments", TimeoutMs=TIMEOUT_MS, Topics=moves)

    talk.create()
    move("to where it is", [1])
    move("to nobody", [])
    move("to a stranger", [1, 7])
    move("to a negative id", [-1])
    move("to one broker twice", [1, 1])
    move("cancel of nothing", None)
    move("unknown partition", [1], partition=1)
    move("unknown topic", [1], "@none")
    move("cancel on an unknown topic", None, "@none")
    talk.ask("no topics", "AlterPartitionReassignments", TIMEOUT_MS)
    talk.settle()
    metadata(talk, "afterwards", "@t")


@story("ListPartitionReassignments")
def reassignments(talk):
    talk.create()
    wanted = {"all": None, "no topics": [], "at rest": [("@t", [0])]}
    wanted["unknown"] = [("@t", [1, -1]), ("@none", [0])]
    for case, topics in wanted.items():
        talk.ask(case, "ListPartitionReassignments", TIMEOUT_MS, topics)


@story("IncrementalAlterConfigs", every_version=False)
def throttles(talk):
    def alter(case, kind, name, setting, value):
        talk.ask(case, "IncrementalAlterConfigs", [(kind, name, [(setting, SET, value)])], True)

    talk.create()
    for replicas in ("", "*", "0:1,1:2", "0", "0:x", "*,0:1"):
        alter(
            f"replicas '{replicas}'", TOPIC, "@t", "leader.replication.throttled.replicas", replicas
        )
    for rate in ("1000", "0", "-1", "fast"):
        alter(f"rate {rate}", BROKER, "1", "follower.replication.throttled.rate", rate)
