"""Transactions, in the classic protocol: the client adds each partition before it writes there."""

import struct
import time

from nodes import wait_until

from differential.batches import THEN, TRANSACTIONAL, batch
from differential.data_stories import fetch
from differential.group_stories import (
    LONG_MS,
    PROTOCOL,
    committing,
    disturb,
    impostors,
    join,
)
from differential.talk import PATIENCE_S, story

COMMIT, ABORT = True, False
MAX_TIMEOUT_MS = 900_000
NOBODY = 2**40
# After any marker, and before what a broker refuses as too far ahead.
LATE = int(time.time() + 3000) * 1000
STATE_TOPIC = "__transaction_state"
# Markers bear the present time, years after the records. That must not start a new segment, at
# whose border Kafka would end a fetch.
ONE_SEGMENT = {"segment.ms": str(2**62)}


def initialise(talk, name="@x", timeout_ms=LONG_MS):
    """A transactional id, a producer id and an epoch."""
    answer = talk.call("InitProducerId", name, timeout_ms)
    assert answer["ErrorCode"] == 0, answer
    return name, answer["ProducerId"], answer["ProducerEpoch"]


def second_instance(talk):
    """As `initialise`, but with epoch 1, so that there is an older one."""
    initialise(talk)
    return initialise(talk)


def strangers(producer):
    name, number, epoch = producer
    return {
        "empty transactional id": ("", number, epoch),
        "unknown transactional id": ("@none", number, epoch),
        "other producer id": (name, NOBODY, epoch),
        "old epoch": (name, number, epoch - 1),
        "future epoch": (name, number, epoch + 1),
    }


def adding(producer, *partitions, topic="@t"):
    return "AddPartitionsToTxn", [], *producer, [(topic, list(partitions))]


def writing(producer, sequence=0, partition=0, flags=TRANSACTIONAL, acks=-1):
    name, number, epoch = producer
    records = batch(flags=flags, producer=(number, epoch, sequence))
    return "Produce", name, acks, 60_000, [("@t", [(partition, records)])]


def staging(producer, group="@g", generation=-1, member="", instance=None, topic="@t", at=(0, 7)):
    name, *identity = producer
    return "TxnOffsetCommit", name, group, *identity, generation, member, instance, [(topic, [at])]


def begin(talk, producer, sequence=0):
    """Opens a transaction with one record in partition 0."""
    talk.call(*adding(producer, 0))
    talk.call(*writing(producer, sequence))
    return producer


def wait_for_markers(talk, name="@x"):
    def complete():
        [described] = talk.call("DescribeTransactions", [name])["TransactionStates"]
        return described["TransactionState"].startswith("Complete")

    wait_until(complete, "a transaction's end", PATIENCE_S)


def end(talk, producer, outcome):
    talk.call("EndTxn", *producer, outcome)
    wait_for_markers(talk, producer[0])


def describe(talk, case):
    talk.ask(case, "DescribeTransactions", ["@x"])


def batches_in(records):
    """All of each batch but what holds a producer id or a time."""
    while records:
        offset, length, flags, epoch, sequence = struct.unpack_from(">qi9xh28xhi", records)
        body, records = records[57 : 12 + length], records[12 + length :]
        yield {"Index": offset, "flags": flags, "epoch": epoch, "sequence": sequence, "body": body}


def read(talk, case, offset=0, isolation=1, **fields):
    answer = fetch(talk, case, offset, IsolationLevel=isolation, **fields)
    partition = answer["Responses"][0]["Partitions"][0]
    partition["Records"] = list(batches_in(partition["Records"]))


@story("InitProducerId")
def initialising(talk):
    def ask(case, *request):
        return talk.ask(case, "InitProducerId", *request)

    talk.create()
    for timeout_ms in (-1, 0, MAX_TIMEOUT_MS + 1):
        ask(f"time-out {timeout_ms}", "@x", timeout_ms)
    describe(talk, "after refusals")
    number = ask("first", "@x", MAX_TIMEOUT_MS)["ProducerId"]
    talk.note("same producer id", ask("second", "@x", LONG_MS)["ProducerId"] == number)
    describe(talk, "after the second")
    if talk.versions["InitProducerId"] >= 3:
        ask("bump", "@x", LONG_MS, number, 1)
        ask("bump repeated", "@x", LONG_MS, number, 1)
        ask("bump from an old epoch", "@x", LONG_MS, number, 0)
        ask("bump from a future epoch", "@x", LONG_MS, number, 9)
        ask("bump of another producer id", "@x", LONG_MS, NOBODY, 2)
        ask("producer id without epoch", "@x", LONG_MS, number, -1)
        ask("epoch without producer id", "@x", LONG_MS, -1, 2)
        ask("bump of an unknown transactional id", "@new", LONG_MS, NOBODY, 5)


@story("InitProducerId")
def taking_over(talk):
    talk.create(settings=ONE_SEGMENT)
    zombie = begin(talk, initialise(talk))
    talk.ask("in a transaction", "InitProducerId", "@x", LONG_MS)
    wait_for_markers(talk)
    describe(talk, "aborted")
    talk.ask("zombie commits", "EndTxn", *zombie, COMMIT)
    talk.ask("zombie aborts", "EndTxn", *zombie, ABORT)
    talk.ask("zombie writes", *writing(zombie, 1))
    talk.ask("again", "InitProducerId", "@x", LONG_MS)
    if talk.versions["InitProducerId"] >= 3:
        talk.ask("zombie bumps", "InitProducerId", "@x", LONG_MS, *zombie[1:])
    read(talk, "the log")


@story("InitProducerId", every_version=False)
def bumping_from_a_stale_epoch(talk):
    talk.create()
    _, number, epoch = begin(talk, second_instance(talk))
    talk.ask("in a transaction", "InitProducerId", "@x", LONG_MS, number, epoch - 1)


@story("InitProducerId", every_version=False)
def bumping_in_a_transaction(talk):
    talk.create()
    _, number, epoch = begin(talk, initialise(talk))
    talk.ask("from its epoch", "InitProducerId", "@x", LONG_MS, number, epoch)
    wait_for_markers(talk)
    describe(talk, "aborted")
    talk.ask("repeated", "InitProducerId", "@x", LONG_MS, number, epoch)


@story("EndTxn", every_version=False)
def timing_out(talk):
    talk.create()
    late = initialise(talk, timeout_ms=1)
    talk.call(*adding(late, 0))
    wait_for_markers(talk)
    describe(talk, "aborted")
    talk.ask("writes", *writing(late))
    talk.ask("adds", *adding(late, 0))
    talk.ask("commits", "EndTxn", *late, COMMIT)
    talk.ask("aborts", "EndTxn", *late, ABORT)
    talk.ask("bumps", "InitProducerId", "@x", LONG_MS, *late[1:])
    read(talk, "the log")


@story("AddPartitionsToTxn")
def adding_partitions(talk):
    talk.create(partitions=3)
    producer = second_instance(talk)
    for case, stranger in strangers(producer).items():
        talk.ask(case, *adding(stranger, 0, 1))
    talk.ask("known and unknown partition", *adding(producer, 0, 3, -1))
    talk.ask("unknown topic", *adding(producer, 0, topic="@none"))
    talk.ask("illegal topic", *adding(producer, 0, topic="a b"))
    talk.ask("stranger and unknown partition", *adding(("@none", 1, 0), 0, 3))
    describe(talk, "after refusals")
    talk.ask("first", *adding(producer, 0))
    talk.ask("again", *adding(producer, 0))
    talk.ask("a partition twice", *adding(producer, 1, 1))
    talk.ask("nothing", *adding(producer))
    describe(talk, "afterwards")
    other = initialise(talk, "@y")
    talk.ask("nothing at first", *adding(other))
    talk.ask("after nothing", "DescribeTransactions", ["@y"])
    talk.ask("internal topic", *adding(other, 0, topic="__consumer_offsets"))


@story("AddOffsetsToTxn")
def adding_offsets(talk):
    producer = second_instance(talk)
    for case, stranger in strangers(producer).items():
        talk.ask(case, "AddOffsetsToTxn", *stranger, "@g")
    describe(talk, "after refusals")
    talk.ask("first", "AddOffsetsToTxn", *producer, "@g")
    talk.ask("again", "AddOffsetsToTxn", *producer, "@g")
    talk.ask("empty group id", "AddOffsetsToTxn", *producer, "")
    [described] = talk.call("DescribeTransactions", ["@x"])["TransactionStates"]
    talk.note("afterwards", [described["TransactionState"], described["Topics"][0]["Topic"]])


@story("EndTxn")
def ending(talk):
    talk.create(settings=ONE_SEGMENT)
    producer = second_instance(talk)
    talk.ask("commit of nothing", "EndTxn", *producer, COMMIT)
    talk.ask("abort of nothing", "EndTxn", *producer, ABORT)
    begin(talk, producer)
    for case, stranger in strangers(producer).items():
        talk.ask(case, "EndTxn", *stranger, COMMIT)
    for sequence, (name, outcome) in enumerate({"commit": COMMIT, "abort": ABORT}.items()):
        begin(talk, producer, sequence)
        talk.ask(name, "EndTxn", *producer, outcome)
        wait_for_markers(talk)
        talk.ask(f"{name} repeated", "EndTxn", *producer, outcome)
        talk.ask(f"{name} reversed", "EndTxn", *producer, not outcome)
        describe(talk, f"after the {name}")
    read(talk, "the log")


@story("Produce")
def transactional_writes(talk):
    talk.create(partitions=2)
    producer = second_instance(talk)
    talk.ask("before any transaction", *writing(producer))
    talk.call(*adding(producer, 0))
    for case, stranger in strangers(producer).items():
        talk.ask(case, *writing(stranger))
    talk.ask("without a transactional id", *writing((None, *producer[1:])))
    talk.ask("partition not added", *writing(producer, partition=1))
    talk.ask("first", *writing(producer))
    talk.ask("duplicate", *writing(producer))
    talk.ask("gap", *writing(producer, 2))
    talk.ask("acks 1", *writing(producer, 1, acks=1))
    talk.ask("plain batch in a transaction", *writing(producer, 2, flags=0))
    talk.ask("old epoch in a transaction", *writing(strangers(producer)["old epoch"], 2))
    end(talk, producer, COMMIT)
    talk.ask("late", *writing(producer, 2))
    talk.call(*adding(producer, 0))
    talk.ask("gap in the next transaction", *writing(producer, 5))
    talk.ask("next transaction", *writing(producer, 2))
    end(talk, producer, COMMIT)
    talk.ask("late duplicate", *writing(producer, 2))
    talk.call(*adding(producer, 0))
    talk.ask("after a late duplicate", *writing(producer, 3))
    talk.ask("no producer id", *writing(("@x", -1, -1), -1, partition=1))
    talk.ask("to the coordinator's log", "Produce", None, 1, 1000, [(STATE_TOPIC, [(0, batch())])])


@story("TxnOffsetCommit")
def staging_offsets(talk):
    talk.create()
    producer = second_instance(talk)
    talk.ask("before any transaction", *staging(producer))
    talk.call(*adding(producer, 0))
    talk.ask("group not added", *staging(producer))
    talk.call("AddOffsetsToTxn", *producer, "@g")
    for case, stranger in strangers(producer).items():
        talk.ask(case, *staging(stranger))
    talk.ask("without a group", *staging(producer))
    talk.ask("old epoch after a commit", *staging(strangers(producer)["old epoch"]))
    talk.ask("unknown topic", *staging(producer, topic="@none"))
    talk.ask("unknown partition", *staging(producer, at=(1, 5)))
    talk.ask("long metadata", *staging(producer, at=(0, 6, 0, "m" * 4097)))
    talk.ask("with epoch and metadata", *staging(producer, at=(0, 8, 0, "m")))
    talk.ask("nothing", "TxnOffsetCommit", "@x", "@g", *producer[1:])
    end(talk, producer, COMMIT)
    talk.ask("late", *staging(producer, at=(0, 9)))
    talk.ask("afterwards", "OffsetFetch", "@g", None)


@story("TxnOffsetCommit")
def staging_as_a_member(talk):
    talk.create()
    producer = initialise(talk)
    for group in ("@g", "@none", ""):
        talk.call("AddOffsetsToTxn", *producer, group)
    member = join(talk, instance="one")
    talk.ask("before the assignment", *staging(producer, "@g", 1, member))
    talk.call("SyncGroup", "@g", 1, member, None, *PROTOCOL)
    talk.ask("member", *staging(producer, "@g", 1, member))
    talk.ask("outsider", *staging(producer))
    talk.ask("member without a generation", *staging(producer, "@g", -1, member))
    for case, who in impostors(member).items():
        talk.ask(case, *staging(producer, *who))
    disturb(talk)
    talk.ask("in a rebalance", *staging(producer, "@g", 1, member))


@story("OffsetFetch")
def pending_offsets(talk):
    def look(case):
        talk.ask(f"{case}, any", "OffsetFetch", "@g", [("@t", [0, 1, 2])])
        talk.ask(f"{case}, stable", "OffsetFetch", "@g", [("@t", [0, 1, 2])], [], True)
        if talk.versions["OffsetFetch"] >= 2:
            talk.ask(f"{case}, all stable", "OffsetFetch", "@g", None, [], True)

    def stage(offset):
        talk.call("AddOffsetsToTxn", *producer, "@g")
        for partition in (0, 1):
            talk.call(*staging(producer, at=(partition, offset)))

    talk.create(partitions=3)
    producer = initialise(talk)
    talk.call(*committing())
    stage(10)
    look("pending")
    end(talk, producer, ABORT)
    look("aborted")
    stage(20)
    talk.call(*committing(at=(1, 15)))
    look("overtaken by a plain commit")
    end(talk, producer, COMMIT)
    look("committed")


@story("DeleteGroups", every_version=False)
def deleting_pending_offsets(talk):
    talk.create()
    producer = initialise(talk)
    for group in ("@g", "@h"):
        talk.call("AddOffsetsToTxn", *producer, group)
        talk.call(*staging(producer, group))
    talk.ask("group", "DeleteGroups", ["@g"])
    talk.ask("offset", "OffsetDelete", "@h", [("@t", [(0,)])])
    end(talk, producer, COMMIT)
    for group in ("@g", "@h"):
        talk.ask(f"offsets of {group}", "OffsetFetch", group, [("@t", [0])], [], True)


def interleave(talk):
    """Offsets 0 and 1 open two transactions, 2 aborts the first and 3 commits the second. Then 4
    and 5 are another that is aborted, 6 stays open, and 7 is a later record outside any."""
    talk.create(settings=ONE_SEGMENT)
    first, second = begin(talk, initialise(talk)), begin(talk, initialise(talk, "@y"))
    end(talk, first, ABORT)
    end(talk, second, COMMIT)
    end(talk, begin(talk, first, 1), ABORT)
    begin(talk, second, 1)
    talk.write(batch(at=LATE))
    return second


@story("Fetch")
def isolation(talk):
    unfinished = interleave(talk)
    for offset in range(10):
        read(talk, f"committed from {offset}", offset)
    read(talk, "uncommitted", isolation=0)
    read(talk, "one batch", limit=1)
    read(talk, "waits in vain", 6, MaxWaitMs=20, MinBytes=1)
    end(talk, unfinished, ABORT)
    read(talk, "after the abort", 6)


@story("ListOffsets")
def stable_offsets(talk):
    interleave(talk)
    for level in (0, 1):
        for case, at in {"latest": -1, "earliest": -2, "first": THEN, "late": LATE}.items():
            talk.ask(f"{case} at level {level}", "ListOffsets", -1, level, [("@t", [(0, -1, at)])])


@story("DescribeProducers")
def open_transactions(talk):
    def look(case):
        answer = talk.ask(case, "DescribeProducers", [("@t", [0])])
        for active in answer["Topics"][0]["Partitions"][0]["ActiveProducers"]:
            active["LastTimestamp"] = "the batch's" if active["LastTimestamp"] == THEN else "later"

    talk.create()
    talk.write(batch())
    producer = begin(talk, initialise(talk))
    look("open")
    end(talk, producer, COMMIT)
    look("committed")
    begin(talk, producer, 1)
    talk.call("InitProducerId", "@x", LONG_MS)
    wait_for_markers(talk)
    look("fenced")


@story("WriteTxnMarkers", every_version=False)
def aborting_by_hand(talk):
    def mark(case, epoch=1, coordinator_epoch=0, topic="@t", partitions=(0,)):
        markers = [(number, epoch, ABORT, [(topic, partitions)], coordinator_epoch)]
        talk.ask(case, "WriteTxnMarkers", markers)

    talk.create(settings=ONE_SEGMENT)
    _, number, _ = begin(talk, second_instance(talk))
    mark("old epoch", epoch=0)
    mark("unknown topic", topic="@none")
    mark("known and unknown partition", coordinator_epoch=5, partitions=(0, 1))
    mark("old coordinator", coordinator_epoch=4)
    mark("no open transaction", coordinator_epoch=5)
    talk.ask("no markers", "WriteTxnMarkers", [])
    read(talk, "the log")


def transactions_in_each_state(talk):
    """The producers, by their transactional ids."""
    talk.create()
    producers = {name: initialise(talk, name) for name in ("@empty", "@open", "@done", "@undone")}
    begin(talk, producers["@open"])
    end(talk, begin(talk, producers["@done"]), COMMIT)
    end(talk, begin(talk, producers["@undone"]), ABORT)
    return producers


@story("DescribeTransactions")
def describing_transactions(talk):
    for name in (*transactions_in_each_state(talk), "@none", ""):
        talk.ask(f"'{name}'", "DescribeTransactions", [name])
    talk.ask("an id twice", "DescribeTransactions", ["@open", "@open"])
    talk.ask("nothing", "DescribeTransactions", [])


@story("ListTransactions")
def listing_transactions(talk):
    def ask(case, *filters):
        talk.ask_own(case, "ListTransactions", "TransactionStates", *filters)

    _, number, _ = transactions_in_each_state(talk)["@open"]
    for states in ([], ["Ongoing", "Empty"], ["ongoing"], ["NoSuch", "CompleteAbort"], ["Dead"]):
        ask(f"states {' '.join(states)}", states)
    ask("producer id", [], [number, NOBODY])
    ask("state and producer id", ["Empty"], [number])
    states = ["NoSuch", "ongoing", "Dead", "PrepareCommit", "PrepareAbort", "PrepareEpochFence"]
    unknown = talk.call("ListTransactions", states)["UnknownStateFilters"]
    talk.note("unknown states", sorted(unknown))
