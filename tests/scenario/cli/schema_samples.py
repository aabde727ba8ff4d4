"""Small scenarios that between them use every key of the format, in each of its forms."""

TOPICS = {"topics": {"t": {}}}
CLIENT = {"rack": "r", "defaults": "java", "config": {}, "config_file": "empty.properties"}
MEMBER = {"process_time": "1ms", "start": "1s", "restart_every": "5s", **CLIENT}
TOPIC = {
    "partitions": 1,
    "replication_factor": 1,
    "assignment": [[1]],
    "id_header": "id",
    "config": {"cleanup.policy": ["delete"]},
    "config_file": "empty.properties",
}
NETWORK = {"latency": "1ms", "jitter": 0, "cross_rack_latency": "1ms", "bandwidth": "1Gbit/s"}
DISK = {
    "preset": "ssd",
    "sync_latency": "1ms",
    "seek_latency": "1ms",
    "bandwidth": "1MB/s",
    "capacity": "1GB",
}
COSTS = "request partition record send receive file_call sync wake_up".split()
COSTS += [f"{of}_byte" for of in "checksum compress decompress send receive file".split()]
PROFILE = {
    "format": 1,
    "description": "a host",
    "host": {"cores": 2, "time_slice": "1ms", "wake_up": "1us", "page_cache": 1 << 30},
    "disk": {},
    "loopback": {},
    "cpu_ns": {"server": dict.fromkeys(COSTS, 1), "producer": {}, "consumer": {}},
}
PRODUCER = {
    "topic": "t",
    "count": 1,
    "rate": 1,
    "arrivals": "even",
    "size": 10,
    "keys": 1,
    "key_skew": 0,
    "tombstones": 0,
    "compressibility": 0.5,
    "start": "1s",
    "stop": "9s",
    "active": "1s",
    "idle": "1s",
    "restart_every": "5s",
    "commit_every": "1s",
    "aborts": 0,
    **CLIENT,
}
PIPELINE = {"from": "t", "to": "u", "workers": 1, "exactly_once": True, "commit_every": "1s"}

FAULTS = {
    "kill": {"for": "1s", "on": "rebalance", "after": "1s", "within": "1s"},
    "pause": {"for": "forever", "target": ["leader:t-0"]},
    "clock-jump": {"by": "-1s"},
    "network-partition": {"from": "brokers", "one_way": True},
    "slow-network": {"latency": "1s"},
    "slow-disk": {"latency": "1s"},
    "packet-loss": {"probability": 0.5},
    "perturb": {"point": "broker.segment-rolls-early", "probability": 1, "latency": "1s"},
    "drop-response": {"api": "Fetch", "count": 1},
    "error-response": {"api": "Fetch", "count": 1, "error": "REQUEST_TIMED_OUT"},
}
OPERATIONS = [
    ("create-topic", {"topic": "u", **TOPIC}),
    ("delete-topic", {"topic": "t"}),
    ("add-partitions", {"partitions": 2}),
    ("set-config", {"config": {"retention.ms": 1}}),
    ("delete-records", {"partition": 0}),
    ("reassign", {"replicas": [1], "throttle": "1MB/s", "cancel_after": "1s"}),
    ("reassign", {"brokers": "broker-1", "replication_factor": 1}),
    ("elect-leaders", {"election": "unclean"}),
    ("add-broker", {}),
    ("retire-broker", {"broker": 3}),
    ("rolling-restart", {"downtime": "1s"}),
]


def samples():
    """Each is what to try changes on, and the rest of its scenario."""
    racks = {"cluster": {"racks": ["r"]}}
    yield {"$schema": "x", "name": "n", "description": "d", "seed": 1, **TOPICS}, {}
    yield {"duration": "9s", "settle": "1m", "admin": {"every": "1s"}, "checks": ["c"]}, TOPICS
    yield {"defect": "none", "version": "1", "trace_hash": "0" * 16, "checksum": "A" * 16}, TOPICS
    yield {"topics": {"t": TOPIC}}, {}
    for cluster in [
        {"brokers": 3, "zookeepers": 3, "behaves_like": "kafka-4", "disk": "hdd"},
        {"config": {"num.partitions": 1}, "config_file": "empty.properties", "disk": DISK},
        {"racks": ["r"], "network": {**NETWORK, "rack_latency": {"r": {"r": "1ms"}}}},
        {"profile": PROFILE, "shared_host": False},
        {"profile": "profile.json"},
    ]:
        yield {"cluster": cluster}, TOPICS
    yield {"producers": {"p": PRODUCER}}, TOPICS | racks
    for offer in [
        {"rate": "max", "size": {"min": 1, "max": "1kB"}},
        {"rate": [{"at": "1s", "rate": 1, "over": "1s"}], "size": [{"size": 5, "weight": 1}]},
    ]:
        yield {"producers": {"p": offer}}, TOPICS
    group = {"topics": ["t"], "consumers": 1, "check_lag_every": "1s", **MEMBER}
    yield {"groups": {"g": group}}, TOPICS | racks
    pipeline = {**PIPELINE, "size": "1kB", **MEMBER}
    yield {"pipelines": {"l": pipeline}}, {"topics": {"t": {}, "u": {}}} | racks
    yield {"processes": {"a": {"count": 1, "rack": "r"}}}, TOPICS | racks
    for kind, values in FAULTS.items():
        yield {"faults": [{"at": "1s", "kind": kind, "target": "broker-1", **values}]}, TOPICS
    for kind, values in OPERATIONS:
        yield {"operations": [{"at": "1s", "kind": kind, **values}]}, TOPICS
    reset = {"at": "1s", "kind": "reset-offsets", "group": "g", "to": "latest"}
    yield {"operations": [reset]}, TOPICS | {"groups": {"g": {}}}
    chaos = {"kinds": ["kill"], "targets": "brokers", "every": "1s", "max_down": 1, "aimed": 0}
    yield {"chaos": chaos}, TOPICS
    expect = dict.fromkeys(["max_ack_p99", "max_end_to_end_p99", "max_unavailable"], "1s")
    expect |= dict.fromkeys(["min_records_per_s", "max_lag_records", "max_failed"], 1)
    yield {"expect": {**expect, "allow": ["ordering"], "violates": "latency"}}, TOPICS
