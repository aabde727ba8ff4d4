"""Consumer groups and their offsets."""

import struct

from nodes import wait_until

from differential.talk import PATIENCE_S, story

LONG_MS = 600_000
RANGE = [("range", b"meta")]
PROTOCOL = ("test", "range")


def joining(member="", group="@g", instance=None, kind="test", protocols=RANGE, session=LONG_MS):
    return "JoinGroup", group, session, LONG_MS, member, instance, kind, protocols


def join(talk, group="@g", **options):
    """Makes a group of one, in generation 1, that waits for its assignment."""
    answer = talk.call(*joining(group=group, **options))
    if answer["ErrorCode"]:
        answer = talk.call(*joining(answer["MemberId"], group, **options))
    assert answer["GenerationId"] == 1, answer
    return answer["MemberId"]


def stable(talk, group="@g", kind="test", **options):
    member = join(talk, group, kind=kind, **options)
    talk.call("SyncGroup", group, 1, member, None, kind, "range", [(member, b"share")])
    return member


def disturb(talk, group="@g"):
    """Starts a rebalance, and returns the line on which the newcomer waits."""
    line = talk.new_line()
    line.send(talk.frame(*joining(group=group, instance="newcomer")))

    def rebalancing():
        described = talk.call("DescribeGroups", [group])["Groups"][0]
        return described["GroupState"] == "PreparingRebalance"

    wait_until(rebalancing, "a rebalance", PATIENCE_S)
    return line


def committing(group="@g", generation=-1, member="", instance=None, topic="@t", at=(0, 5, 0, "m")):
    return "OffsetCommit", group, generation, member, instance, -1, [(topic, [at])]


def impostors(member):
    """A group, a generation, a member id and an instance id, for a group whose member is "one"."""
    return {
        "empty group id": ("", 1, member, None),
        "unknown group": ("@none", 1, member, None),
        "unknown member": ("@g", 1, "nobody", None),
        "empty member id": ("@g", 1, "", None),
        "old generation": ("@g", 0, member, None),
        "future generation": ("@g", 2, member, None),
        "fenced": ("@g", 1, "nobody", "one"),
        "unknown instance": ("@g", 1, member, "two"),
    }


@story("FindCoordinator")
def finding(talk):
    talk.ask("group", "FindCoordinator", "@g")
    talk.ask("empty group id", "FindCoordinator", "")
    talk.ask("transaction", "FindCoordinator", "@x", 1)
    talk.ask("unknown type", "FindCoordinator", "@g", 9)


@story("JoinGroup")
def joins(talk):
    talk.ask("empty group id", *joining(group=""))
    talk.ask("session too short", *joining(session=1))
    talk.ask("session too long", *joining(session=10**9))
    talk.ask("unknown member of no group", *joining("nobody"))
    talk.ask("no protocols", *joining(group="@a", protocols=[]))
    talk.ask("no protocol type", *joining(group="@b", kind=""))
    first = talk.ask("first", *joining())
    member = first["MemberId"]
    if first["ErrorCode"]:
        talk.ask("with the id given", *joining(member))
    talk.ask("repeated", *joining(member))
    talk.ask("unknown member", *joining("nobody"))
    talk.ask("other protocol type", *joining(kind="other"))
    talk.ask("no protocol in common", *joining(protocols=[("other", b"")]))
    talk.call("SyncGroup", "@g", 1, member, None, *PROTOCOL)
    talk.ask("leader again", *joining(member))
    talk.ask("new metadata", *joining(member, protocols=[("range", b"new")]))
    if talk.versions["JoinGroup"] < 5:
        return
    newcomer = disturb(talk)
    talk.ask("leader of two", *joining(member))
    talk.note("follower", talk.read("JoinGroup", newcomer))
    old = stable(talk, "@static", instance="one")
    talk.ask("static member restarts", *joining(group="@static", instance="one"))
    talk.ask("fenced", *joining(old, "@static", "one"))


@story("SyncGroup")
def syncs(talk):
    member = join(talk, instance="one")
    for case, who in impostors(member).items():
        if talk.versions["SyncGroup"] >= 3 or case != "unknown instance":
            talk.ask(case, "SyncGroup", *who, *PROTOCOL)
    us = ("SyncGroup", "@g", 1, member, None)
    talk.ask("leader", *us, *PROTOCOL, [(member, b"share"), ("nobody", b"x")])
    talk.ask("repeated", *us, *PROTOCOL, [(member, b"other")])
    talk.ask("no protocol", *us)
    talk.ask("other protocol type", *us, "other", "range")
    talk.ask("other protocol", *us, "test", "other")
    disturb(talk)
    talk.ask("in a rebalance", *us, *PROTOCOL)
    talk.ask("left out", "SyncGroup", "@h", 1, join(talk, "@h"), None, *PROTOCOL)


@story("Heartbeat")
def heartbeats(talk):
    member = join(talk, instance="one")
    talk.ask("before the assignment", "Heartbeat", "@g", 1, member)
    talk.call("SyncGroup", "@g", 1, member, None, *PROTOCOL)
    talk.ask("stable", "Heartbeat", "@g", 1, member)
    for case, who in impostors(member).items():
        talk.ask(case, "Heartbeat", *who)
    disturb(talk)
    talk.ask("in a rebalance", "Heartbeat", "@g", 1, member)


@story("LeaveGroup")
def leaving(talk):
    def leave(case, group, member, instance=None):
        talk.ask(case, "LeaveGroup", group, member, [(member, instance)])

    member = stable(talk, instance="one")
    for case, (group, generation, who, instance) in impostors(member).items():
        if generation == 1:
            leave(case, group, who, instance)
    leave("by instance", "@g", "", "one")
    leave("member", "@h", member := stable(talk, "@h"))
    leave("again", "@h", member)
    leave("before it has joined", "@i", talk.call(*joining(group="@i"))["MemberId"])
    talk.ask("nobody", "LeaveGroup", "@h", "", [])
    talk.ask("afterwards", "DescribeGroups", ["@g", "@h", "@i"])


@story("OffsetCommit")
def commits(talk):
    talk.create()
    talk.ask("without a group", *committing("@alone"))
    talk.ask("without a group id", *committing(""))
    talk.ask("unknown topic", *committing("@alone", topic="@none"))
    talk.ask("unknown partition", *committing("@alone", at=(1, 5)))
    talk.ask("long metadata", *committing("@alone", at=(0, 6, 0, "m" * 4097)))
    talk.ask("negative offset and null metadata", *committing("@odd", at=(0, -5, -1, None)))
    talk.ask("nothing", "OffsetCommit", "@alone")
    member = join(talk, instance="one")
    talk.ask("before the assignment", *committing("@g", 1, member))
    talk.call("SyncGroup", "@g", 1, member, None, *PROTOCOL)
    talk.ask("member", *committing("@g", 1, member))
    talk.ask("outsider", *committing())
    for case, who in impostors(member).items():
        talk.ask(case, *committing(*who))
    disturb(talk)
    talk.ask("in a rebalance", *committing("@g", 1, member, at=(0, 9)))
    for group in ("@alone", "@odd", "@g"):
        talk.ask(f"offsets of {group}", "OffsetFetch", group, None)


@story("OffsetFetch")
def committed(talk):
    talk.create(partitions=2)
    talk.call(*committing())
    talk.ask("some", "OffsetFetch", "@g", [("@t", [0, 1, 2]), ("@none", [0])])
    talk.ask("a partition twice", "OffsetFetch", "@g", [("@t", [0, 0])])
    talk.ask("stable", "OffsetFetch", "@g", [("@t", [0])], [], True)
    talk.ask("nothing", "OffsetFetch", "@g", [])
    talk.ask("all", "OffsetFetch", "@g", None)
    talk.ask("unknown group", "OffsetFetch", "@none", [("@t", [0])])
    talk.ask("empty group id", "OffsetFetch", "", [("@t", [0])])


@story("OffsetDelete")
def forgetting(talk):
    talk.create(partitions=2)
    talk.call(*committing())
    stable(talk, "@other")
    subscription = struct.pack(">hih4si", 0, 1, 4, b"mark", -1)
    stable(talk, "@busy", kind="consumer", protocols=[("range", subscription)])
    wanted = [("@t", [(0,), (1,), (2,)]), ("@none", [(0,)]), ("mark", [(0,)])]
    for group in ("@g", "@none", "", "@other", "@busy"):
        talk.ask(f"group '{group}'", "OffsetDelete", group, wanted)
    talk.ask("afterwards", "OffsetFetch", "@g", None)


def groups_in_each_state(talk):
    talk.create()
    talk.call(*committing("@offsets"))
    talk.call("LeaveGroup", "@empty", "", [(stable(talk, "@empty"),)])
    join(talk, "@completing")
    stable(talk, "@stable", instance="one")
    stable(talk, "@preparing")
    disturb(talk, "@preparing")
    return ["@offsets", "@empty", "@completing", "@stable", "@preparing", "@none"]


@story("DescribeGroups")
def describing(talk):
    for group in groups_in_each_state(talk):
        talk.ask(group, "DescribeGroups", [group])
    talk.ask("operations", "DescribeGroups", ["@stable"], True)
    talk.ask("a group twice", "DescribeGroups", ["@empty", "@empty"])


@story("ListGroups")
def listing(talk):
    groups_in_each_state(talk)
    for states in ([], ["Stable", "Empty"], ["stable"], ["NoSuch"]):
        talk.ask_own(f"states {' '.join(states)}", "ListGroups", "Groups", states)


@story("DeleteGroups")
def deleting(talk):
    talk.ask("each state", "DeleteGroups", groups_in_each_state(talk))
    talk.ask("a group twice", "DeleteGroups", ["@none", "@none"])
    talk.ask_own("groups afterwards", "ListGroups", "Groups")
    talk.ask("offsets afterwards", "OffsetFetch", "@offsets", None)
