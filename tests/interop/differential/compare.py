"""Finds where two answers differ, apart from what has to."""

import re
from collections import Counter

from differential.batches import THEN
from differential.codec import NO_UUID

# Each broker picks these for itself, so all that counts is whether they are set.
_OWN_CHOICE = {
    *("ClusterId", "LogDir", "Port", "SessionId", "TopicId"),
    *("ProducerId", "TransactionStartTimeMs"),
}
_UNSET = (None, "", NO_UUID, 0, -1)
_WORDING = {"ErrorMessage", "BatchIndexErrorMessage"}
_MEMBER_SUFFIX = re.compile(r"-[\w-]{22,36}$")

# The order of a list means nothing, so its entries are paired by the first of these that they have.
_KEYS = (
    *("Name", "Topic", "ResourceName", "GroupId", "MemberId", "TransactionalId", "ApiKey"),
    *("PartitionIndex", "PartitionId", "Partition", "Index", "BatchIndex"),
    *("LastSequence", "FirstOffset"),
)


def _masked(field, value):
    if field in _OWN_CHOICE and value not in _UNSET or field == "LogAppendTimeMs" and value >= THEN:
        return "set"
    if field in ("MemberId", "Leader"):
        return _MEMBER_SUFFIX.sub("-id", value)
    if field == "Partitions" and all(type(index) is int for index in value):
        return sorted(value)
    return value


def _keyed(entries):
    seen = Counter()
    keyed = {}
    for entry in entries:
        key = next((_masked(name, entry[name]) for name in _KEYS if name in entry), "")
        seen[key] += 1
        keyed[f"{key}" + "'" * (seen[key] - 1)] = entry
    return keyed


def _brief(value):
    return "present" if isinstance(value, dict) or value and isinstance(value, list) else value


def differences(ours, kafkas, path=""):
    """Lines such as "/Topics/t/ErrorCode is 3, not 17", with Faultline's value first."""
    if all(
        isinstance(side, list) and all(type(e) is dict for e in side) for side in (ours, kafkas)
    ):
        ours, kafkas = _keyed(ours), _keyed(kafkas)
    elif isinstance(ours, dict) and isinstance(kafkas, dict):
        ours, kafkas = (
            {field: _masked(field, value) for field, value in side.items() if field not in _WORDING}
            for side in (ours, kafkas)
        )
    else:
        if ours != kafkas:
            shown = (ours, kafkas) if type(ours) is type(kafkas) else map(_brief, (ours, kafkas))
            yield "{} is {}, not {}".format(path or "/", *shown)
        return
    for key in ours | kafkas:
        yield from differences(ours.get(key, "absent"), kafkas.get(key, "absent"), f"{path}/{key}")
