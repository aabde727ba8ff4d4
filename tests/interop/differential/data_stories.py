"""Writing and reading records."""

from differential import batches
from differential.batches import GZIP, LZ4, SNAPPY, THEN, ZSTD, batch, record
from differential.talk import story

TWO = (record(0), record(1, later_ms=10))
CODECS = {"gzip": GZIP, "snappy": SNAPPY, "lz4": LZ4, "zstd": ZSTD}
HOUR = 3_600_000
FAR_FUTURE = 10 * THEN

BATCHES = {
    "no timestamp": batch(at=-1),
    "one record": batch(),
    "nulls and headers": batch(record(key=None, value=None, headers=[(b"a", None), (b"", b"b")])),
    "old timestamp": batch(at=1),
    "wrong max timestamp": batch(*TWO, newest=THEN),
    **{name: batch(*TWO, flags=codec, newest=THEN + 10) for name, codec in CODECS.items()},
}
FLAWED_BATCHES = {
    "no records": b"",
    "a few bytes": b"abc",
    "cut in the header": batch()[:30],
    "cut in the records": batch()[:-1],
    "bytes after the batch": batch() + b"abc",
    "two batches": batch() + batch(),
    "bad crc": batch(crc=1),
    "length too small": batch(length=5),
    "length negative": batch(length=-1),
    "magic 1": batch(magic=1),
    "magic 3": batch(magic=3),
    "base offset 5": batch(base=5),
    "base offset -1": batch(base=-1),
    "count zero": batch(count=0, last=-1, body=b""),
    "count negative": batch(count=-1),
    "count unlike last offset": batch(count=2),
    "count too high": batch(count=2, last=1),
    "count too low": batch(*TWO, count=1, last=0),
    "gzip count too high": batch(flags=GZIP, count=2, last=1),
    "offsets repeat": batch(record(0), record(0)),
    "gzip offsets repeat": batch(record(0), record(0), flags=GZIP),
    "garbage record": batch(body=b"\x7f\xff\xff"),
    "unknown codec": batch(flags=5),
    **{f"garbage for {name}": batch(flags=c, body=b"garbage" * 4) for name, c in CODECS.items()},
    "control batch": batch(flags=batches.CONTROL),
    "transactional batch": batch(flags=batches.TRANSACTIONAL, producer=(1, 0, 0)),
    "claims log append time": batch(flags=batches.LOG_APPEND_TIME),
    "far future": batch(at=FAR_FUTURE),
    "producer without sequence": batch(producer=(1, 0, -1)),
}


def produce(talk, case, records, topic="@t", partition=0, acks=-1):
    talk.ask(case, "Produce", None, acks, 60_000, [(topic, [(partition, records)])])


def fetch(talk, case, offset=0, topic="@t", index=0, epoch=-1, last=-1, limit=9999, **fields):
    wanted = [(topic, [(index, epoch, offset, last, -1, limit)])]
    return talk.ask(case, "Fetch", **{"Topics": wanted, **fields})


@story("Produce")
def writes(talk):
    talk.create(partitions=2)
    for case, records in BATCHES.items():
        produce(talk, case, records)
    fetch(talk, "read back")
    produce(talk, "acks 1", batch(), acks=1)
    produce(talk, "acks 2", batch(), acks=2)
    produce(talk, "acks -2 to an unknown topic", batch(), "@none", acks=-2)
    produce(talk, "unknown topic", batch(), "@none")
    produce(talk, "illegal topic", batch(), "a b")
    produce(talk, "unknown partition", batch(), partition=2)
    produce(talk, "negative partition", batch(), partition=-1)
    produce(talk, "internal topic", batch(), "__consumer_offsets")
    talk.ask("no topics", "Produce", None, 1, 1000, [])
    talk.ask("mixed", "Produce", None, 1, 1000, [("@t", [(n, batch()) for n in range(3)])])
    talk.provoke("acks 0", talk.frame("Produce", None, 0, 0, [("@t", [(1, batch())])]))
    talk.provoke("acks 0 refused", talk.frame("Produce", None, 0, 0, [("@t", [(9, batch())])]))


@story("Produce")
def flawed(talk):
    talk.create(partitions=2)
    for case, records in FLAWED_BATCHES.items():
        # Kafka takes these two and Faultline does not, which would shift the offsets of others.
        apart = case in ("offsets repeat", "claims log append time")
        produce(talk, case, records, partition=int(apart))


@story("Produce")
def limits(talk):
    talk.create("@small", settings={"max.message.bytes": "70"})
    produce(talk, "at the limit", batch(), "@small")
    produce(talk, "too large", batch(record(value=b"vv")), "@small")
    talk.create("@keyed", settings={"cleanup.policy": "compact"})
    produce(talk, "no key", batch(record(0), record(1, key=None)), "@keyed")
    talk.create("@stamped", settings={"message.timestamp.type": "LogAppendTime"})
    produce(talk, "log append time", batch(at=FAR_FUTURE), "@stamped")
    talk.create("@fresh", settings={"message.timestamp.before.max.ms": str(HOUR)})
    produce(talk, "too old", batch(at=1), "@fresh")
    talk.create("@safe", settings={"min.insync.replicas": "2"})
    produce(talk, "fewer replicas than the minimum", batch(), "@safe")
    talk.create("@packed", settings={"compression.type": "gzip"})
    talk.write(batch(), "@packed")
    fetch(talk, "topic with a codec", topic="@packed")


@story("Produce")
def sequences(talk):
    talk.create()
    steps = {
        "first": (1, 0, 0),
        "second": (1, 0, 1),
        "duplicate": (1, 0, 0),
        "gap": (1, 0, 3),
        **{f"sequence {n}": (1, 0, n) for n in range(2, 6)},
        "oldest remembered": (1, 0, 1),
        "forgotten duplicate": (1, 0, 0),
        "new epoch not from 0": (1, 1, 6),
        "new epoch": (1, 1, 0),
        "old epoch": (1, 0, 6),
        "unknown producer not from 0": (2, 0, 2**31 - 1),
        "wrap around": (2, 0, 0),
        "negative epoch": (3, -1, 0),
    }
    for case, producer in steps.items():
        produce(talk, case, batch(producer=producer))
    produce(talk, "overlap", batch(*TWO, producer=(1, 1, 0)))


@story("InitProducerId")
def producer_ids(talk):
    talk.call("InitProducerId", None, 1000)  # Kafka's first may be 0, which would count as unset
    talk.ask("new", "InitProducerId", None, 1000)
    talk.ask("again", "InitProducerId", None, 1000, 1, 0)
    talk.ask("id without epoch", "InitProducerId", None, 1000, 1, -1)
    talk.ask("empty transactional id", "InitProducerId", "", 1000)
    talk.ask("transactional", "InitProducerId", "@x", 1000)


@story("DescribeProducers")
def producers(talk):
    talk.create(partitions=2)
    talk.write(batch(*TWO, producer=(5, 2, 0)))
    talk.write(batch(producer=(6, 0, 7)))
    talk.ask("some and none", "DescribeProducers", [("@t", [0, 1])])
    talk.ask("unknown", "DescribeProducers", [("@t", [2, -1]), ("@none", [0])])
    talk.ask("illegal topic", "DescribeProducers", [("a b", [0])])


def fill(talk):
    """Offsets 0 to 3 in three batches, of which the second has the latest time."""
    talk.create(partitions=2)
    talk.write(batch(*TWO, newest=THEN + 10))
    talk.write(batch(at=THEN + 30, flags=GZIP))
    talk.write(batch(at=THEN + 20))


@story("Fetch")
def reads(talk):
    fill(talk)
    for offset in (-1, 0, 1, 3, 4, 5):
        fetch(talk, f"offset {offset}", offset)
    for limit in (-1, 0, 1, 100, 190):
        fetch(talk, f"partition limit {limit}", limit=limit)
        fetch(talk, f"response limit {limit}", MaxBytes=limit)
    for epoch in (-2, 0, 1):
        fetch(talk, f"leader epoch {epoch}", epoch=epoch)
    fetch(talk, "last epoch agrees", 2, last=0)
    fetch(talk, "last epoch ends sooner", 9, last=0)
    fetch(talk, "last epoch is unknown", 2, last=3)
    fetch(talk, "empty partition", index=1)
    fetch(talk, "unknown partition", index=2)
    fetch(talk, "unknown topic", topic="@none")
    fetch(talk, "no topics", Topics=[])
    fetch(talk, "read committed", IsolationLevel=1)
    fetch(talk, "unknown isolation", IsolationLevel=2)
    fetch(talk, "waits in vain", 4, MaxWaitMs=20, MinBytes=1)
    fetch(talk, "waits for more", MaxWaitMs=20, MinBytes=9999)
    fetch(talk, "an error does not wait", 5, MaxWaitMs=10**6, MinBytes=1)
    fetch(talk, "as a replica", ReplicaId=2)
    talk.write(batch(flags=ZSTD), partition=1)
    fetch(talk, "zstd", index=1)
    both = [("@t", [(index, -1, 0, -1, -1, 9999) for index in (1, 0)])]
    fetch(talk, "only the first exceeds the limit", Topics=both, MaxBytes=1)


@story("Fetch")
def sessions(talk):
    fill(talk)
    session = fetch(talk, "open", SessionEpoch=0).get("SessionId")
    if session is None:
        return

    def step(case, number, **fields):
        fetch(talk, case, SessionId=session, SessionEpoch=number, **fields)

    step("move on", 1, offset=4)
    step("nothing new", 2, Topics=[])
    step("add a partition", 3, index=1)
    talk.write(batch())
    step("something new", 4, Topics=[])
    step("add an unknown partition", 5, index=2, ForgottenTopicsData=[("@t", [0])])
    step("an error repeats", 6, Topics=[])
    step("old epoch", 6)
    step("future epoch", 9)
    step("after wrong epochs", 7)
    fetch(talk, "unknown session", SessionId=session ^ 1 or 2, SessionEpoch=1)
    step("close", -1)
    step("after the close", 8)
    session = fetch(talk, "open again", SessionEpoch=0)["SessionId"]
    talk.line.close()
    step("on another connection", 1)
    fetch(talk, "open with nothing", SessionEpoch=0, Topics=[])


@story("ListOffsets")
def offsets(talk):
    def ask(case, *partitions, topic="@t", isolation=0):
        talk.ask(case, "ListOffsets", -1, isolation, [(topic, list(partitions))])

    fill(talk)
    for time in (0, -1, -2, -3, -4, -5, -9):
        ask(f"time {time}", (0, -1, time), (1, -1, time))
    for later in (0, 5, 15, 30, 31):
        ask(f"{later} ms in", (0, -1, THEN + later))
    for epoch in (-2, 0, 1):
        ask(f"leader epoch {epoch}", (0, epoch, -1))
    ask("read committed", (0, -1, -1), isolation=1)
    ask("a partition twice", (0, -1, -1), (0, -1, -2))
    ask("unknown partition", (2, -1, -1))
    ask("unknown topic", (0, -1, -1), topic="@none")


@story("OffsetForLeaderEpoch")
def epochs(talk):
    fill(talk)
    for current in (-1, 0, 1):
        for epoch in (-1, 0, 1):
            wanted = [("@t", [(index, current, epoch) for index in range(3)])]
            talk.ask(f"epoch {epoch} in {current}", "OffsetForLeaderEpoch", -1, wanted)
    talk.ask("unknown topic", "OffsetForLeaderEpoch", -1, [("@none", [(0, -1, 0)])])
