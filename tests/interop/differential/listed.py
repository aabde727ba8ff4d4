"""Where Faultline is known to differ. Each reason is also a line of docs/protocol.md.

A pattern is a regular expression for a whole line of the test's output, with Faultline's value
first. One that matches no line fails the test.
"""

_CODE = r"/.*ErrorCode is"


def _case(story, cases, *lines):
    return [rf"\w+ \d+ {story}: (?:{cases}): (?:{line})" for line in lines]


def _refusal(story, cases, ours, kafkas):
    """One broker refuses and the other does not, so the rest of their answers differs too."""
    return _case(story, cases, f"{_CODE} {ours}, not {kafkas}", r"(?!\S*ErrorCode )/\S+ is .*")


LISTED = {
    # What Faultline lacks.
    "ApiVersions lists only the APIs and versions above, and no features.": _case(
        "(negotiation|frames)",
        "plain|illegal software name|newer ApiVersions",
        r"/ApiKeys/\d+ is absent, not present",
        r"/ApiKeys/\d+/MaxVersion is \d+, not \d+",
        r"/ApiKeys/27/MinVersion is 0, not 1",
        r"/\w+Features\w* is absent, not .*",
    ),
    "Authorized operations are never given, since there are no ACLs.": _case(
        r"\w+", "operations", r"\S+AuthorizedOperations is -2147483648, not \d+"
    ),
    "A batch is never recompressed to the topic's `compression.type`.": _case(
        "limits", "topic with a codec", r"\S+/Records is .*"
    ),
    "A refused batch has an error code but no list of the records at fault.": _case(
        "(flawed|limits|keys)", ".*", r"\S+/RecordErrors/\d is absent, not present"
    ),
    "A fetch session cannot move to another connection.": _refusal(
        "sessions", "on another connection", 70, 0
    ),
    "Settings have no documentation.": _case(
        "descriptions", "documentation", r"(?s:\S+/Documentation is None, not .*)"
    ),
    "Of a broker's settings, only the throttle rates can be changed at run time.": [
        *_case("descriptions", "broker's dynamic setting", r"\S+/ReadOnly is True, not False"),
        *_case("(replacing|editing)", "broker", f"{_CODE} 42, not 0"),
    ],
    # Where it is stricter.
    "A batch whose offsets repeat, or that claims a log append time, is refused.": [
        *_refusal("flawed", "offsets repeat", 87, 0),
        *_refusal("flawed", "claims log append time", 32, 0),
    ],
    "A client that names a replica id in a Fetch is served as a consumer.": _refusal(
        "reads", "as a replica", 0, 6
    ),
    "A transactional batch without a producer id is refused.": _refusal(
        "transactional_writes", "no producer id", 49, 0
    ),
    "InitProducerId from a stale epoch is refused at once, and aborts nothing.": _case(
        "bumping_from_a_stale_epoch", ".*", f"{_CODE} 90, not 51"
    ),
    # Where it is more lenient.
    "A duplicate that comes after its transaction does not make the next batch out of order.": (
        _refusal("transactional_writes", "after a late duplicate", 0, 45)
    ),
    "ApiVersions does not read the request's body, so no software name is illegal.": [
        *_refusal("negotiation", "illegal software name", 0, 42),
        *_case("frames", "ApiVersions cut short", "/ is answered, not closed"),
    ],
    "A Fetch with a negative limit gets one batch, and one with an unknown isolation level reads"
    " uncommitted. Kafka gives `UNKNOWN_SERVER_ERROR`.": _refusal(
        "reads", r"\w+ limit -1|unknown isolation", 0, -1
    ),
    "In ListOffsets every negative leader epoch means none, not only -1.": _refusal(
        "offsets", "leader epoch -2", 0, 74
    ),
    "OffsetFetch 1 takes a null list for all topics.": _case(
        "committed", "all", "/ is present, not closed"
    ),
    "Segments may be smaller than Kafka's least, 1 MiB, so that short runs roll them.": _refusal(
        "(creation|replacing|editing)", "small segments", 0, 40
    ),
    "A setting that is not modelled is checked for its type, but not for its range.": _refusal(
        "(creation|replacing|editing)", "level too high", 0, 40
    ),
    # The same outcome in other words.
    "An unknown operation on a setting is `INVALID_REQUEST`, not `UNKNOWN_SERVER_ERROR`.": _case(
        "editing", "unknown operation", f"{_CODE} 42, not -1"
    ),
    "DescribeGroups shows no assignments during a rebalance.": _case(
        "describing", "@preparing", r"\S+/MemberAssignment is b'', not b'share'"
    ),
    "A batch that cannot be read gets `CORRUPT_MESSAGE` or `INVALID_RECORD`, at times not the one"
    " that Kafka picks, and never `UNKNOWN_SERVER_ERROR`.": [
        *_case("flawed", "base offset -1|count zero", f"{_CODE} 2, not 87"),
        *_case("flawed", "unknown codec", f"{_CODE} 2, not -1"),
        *_case("flawed", r"gzip offsets repeat|garbage for \w+", f"{_CODE} 87, not -1"),
    ],
    "Bad `acks` are reported before an unknown topic.": _case(
        "writes", "acks -2 to an unknown topic", f"{_CODE} 21, not 3"
    ),
    "A leader gives its log start offset with every error of Produce and Fetch.": _case(
        "(flawed|limits|reads|isolation|trimming)", ".*", r"\S+/LogStartOffset is [01], not -1"
    ),
    "The answer to a duplicate batch has a log append time only if the topic uses one.": _case(
        "(sequences|transactional_writes)",
        "duplicate|oldest remembered",
        r"\S+/LogAppendTimeMs is -1, not set",
    ),
    "Beside an error, aborted transactions and a new topic's settings are null, not empty.": _case(
        "(reads|sessions|creation)", ".*", r".*/(AbortedTransactions|Configs) is None, not \[\]"
    ),
    "At `read_committed` a Fetch that is out of range has an empty list of aborted transactions,"
    " not a null one.": _case("isolation", ".* 9", r"\S+/AbortedTransactions is \[\], not None"),
    "A topic that is being created on demand is `LEADER_NOT_AVAILABLE`, as in Kafka on"
    " ZooKeeper.": _case("topics", "unknown|created on demand", f"{_CODE} 5, not 3"),
    "Metadata 10 and 11 close the connection on a topic without a name.": _case(
        "topics", "by id|unknown id", "/ is closed, not present"
    ),
    "A topic that is only validated gets no id.": _case(
        "creation", "validate only", r"\S+/TopicId is b.*, not set"
    ),
    "`min.insync.replicas` is a plain default, where Kafka makes it a setting of the"
    " cluster.": _case(r"\w+", ".*", r"\S+/min.insync.replicas/ConfigSource is 5, not 3"),
}
