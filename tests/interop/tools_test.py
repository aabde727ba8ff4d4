"""The operator tools against real brokers."""

import datetime
import json
import signal
import subprocess
import time
import unittest

from nodes import FAULTLINE, HOST, PATIENCE_S, NodeTest, free_port, wait_until


class ToolTest(NodeTest):
    bootstrap = ""

    def command(self, words):
        tool, *options = words.split()
        return [FAULTLINE, tool, "--bootstrap-server", self.bootstrap, *options]

    def tool(self, words, stdin="", status=0):
        done = subprocess.run(
            self.command(words), input=stdin, capture_output=True, text=True, timeout=PATIENCE_S
        )
        self.assertEqual(done.returncode, status, f"{words}\n{done.stderr}")
        return done.stdout if status == 0 else done.stderr

    def rows(self, words):
        """A table without its heading."""
        return [line.split() for line in self.tool(words).strip().splitlines()[1:]]

    def spawn(self, words):
        pipe = subprocess.PIPE
        child = subprocess.Popen(
            self.command(words), stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.enterContext(child)
        self.addCleanup(child.kill)
        return child


class OnOneBroker(ToolTest):
    def setUp(self):
        super().setUp()
        self.bootstrap = self.start_broker().address

    def fill(self, count):
        self.tool("produce --topic t", "".join(f"{n}\n" for n in range(count)))

    def test_a_topic_with_the_longest_name_is_deleted(self):
        topic = f"--topic {'t' * 249}"
        self.tool(f"produce {topic}", "old\n")
        self.tool(f"topics --delete {topic}")
        self.tool(f"produce {topic}", "new\n")
        self.assertEqual(self.tool(f"consume {topic} --from-beginning --max-messages 1"), "new\n")

    def test_a_throttle_is_set_for_all_brokers(self):
        rate = "leader.replication.throttled.rate"
        self.tool(f"configs --broker-defaults --alter --add-config {rate}=5")
        described = "configs --describe --entity-type brokers --entity-default"
        self.assertIn(f"DYNAMIC_DEFAULT_BROKER_CONFIG:{rate}=5", self.tool(described))
        self.tool(f"configs --broker-defaults --alter --delete-config {rate}")
        self.assertNotIn(rate, self.tool(described))

    def test_topics_are_created_described_and_deleted(self):
        create = "topics --create --topic t --partitions 2 --config retention.ms=5000"
        self.assertEqual(self.tool(create), "Created topic t.\n")
        self.assertIn("TOPIC_ALREADY_EXISTS", self.tool(create, status=1))
        self.assertEqual(self.tool(f"{create} --if-not-exists"), "")
        self.assertIn(
            "only 1", self.tool("topics --create --topic u --replication-factor 2", status=1)
        )
        self.assertEqual(self.tool("topics --list"), "t\n")
        heading, _, last = self.tool("topics --describe --topic t").splitlines()
        self.assertIn(
            "\tPartitionCount: 2\tReplicationFactor: 1\tConfigs: retention.ms=5000", heading
        )
        self.assertEqual(last, "\tTopic: t\tPartition: 1\tLeader: 1\tReplicas: 1\tIsr: 1")
        self.tool("topics --delete --topic t")
        self.assertIn("does not exist", self.tool("topics --delete --topic t", status=1))
        self.tool("topics --delete --topic t --if-exists")

    def test_settings_are_changed_and_shown(self):
        self.tool("topics --create --topic t")
        entity = "--entity-type topics --entity-name t"
        self.tool(
            f"configs {entity} --alter --add-config cleanup.policy=[compact,delete],segment.ms=9"
        )
        self.tool(f"configs {entity} --alter --delete-config segment.ms")
        self.assertEqual(
            self.tool(f"configs {entity} --describe"),
            "Dynamic configs for topic t are:\n"
            "  cleanup.policy=compact,delete sensitive=false synonyms={DYNAMIC_TOPIC_CONFIG:"
            "cleanup.policy=compact,delete, DEFAULT_CONFIG:log.cleanup.policy=delete}\n",
        )
        self.assertIn("  broker.id=1 ", self.tool("configs --broker 1 --describe --all"))
        for words, complaint in [
            ("--topic t --add-config retension.ms=1", 'did you mean "retention.ms"'),
            ("--topic t --delete-config retension.ms", 'did you mean "retention.ms"'),
            ("--broker 1 --add-config log.retention.ms=1", "server.properties"),
        ]:
            self.assertIn(complaint, self.tool(f"configs --alter {words}", status=1))

    def test_keys_headers_and_nulls_come_back(self):
        self.tool(
            "produce --topic t --compression-codec zstd --property parse.key=true"
            " --property key.separator== --property parse.headers=true --property null.marker=~",
            "h:1,i:2\ta=b=c\r\n~\t~=\n~\tk=~",
        )
        shown = (
            "--property print.offset=true --property print.headers=true --property print.key=true"
        )
        self.assertEqual(
            self.tool(f"consume --topic t --from-beginning --max-messages 3 {shown}"),
            "Offset:0\th:1,i:2\ta\tb=c\nOffset:1\tNO_HEADERS\tnull\t\nOffset:2\tNO_HEADERS\tk\tnull\n",
        )

    def test_reading_starts_where_it_is_told(self):
        self.fill(200_000)
        self.assertEqual(self.tool("consume --topic t --timeout-ms 100"), "")
        at = "consume --topic t --partition 0 --offset"
        self.assertEqual(self.tool(f"{at} 199998 --max-messages 2"), "199998\n199999\n")
        self.assertIn("200001", self.tool(f"{at} 200001", status=1))
        self.assertIn("no partition 1", self.tool("consume --topic t --partition 1", status=1))

    def test_a_record_that_is_not_acknowledged_fails_the_producer(self):
        self.tool("topics --create --topic t --config max.message.bytes=200")
        complaint = self.tool("produce --topic t --sync", f"a\n{'x' * 300}\nb\n", status=1)
        self.assertIn("line 2: MESSAGE_TOO_LARGE", complaint)
        self.assertIn("1 of 3 records", complaint)
        keyed = "produce --topic t --property parse.key=true"
        self.assertIn("line 2 has no key.separator", self.tool(keyed, "k\tc\nd\n", status=1))
        self.assertEqual(
            self.tool("consume --topic t --from-beginning --max-messages 3"), "a\nb\nc\n"
        )

    def test_a_group_resumes_shows_its_lag_and_is_reset(self):
        self.fill(5)
        time.sleep(0.01)
        between = datetime.datetime.now(datetime.timezone(datetime.timedelta(hours=2)))
        self.fill(5)
        consume = "consume --topic t --group g --from-beginning --max-messages 2"
        self.assertEqual(self.tool(consume) + self.tool(consume), "0\n1\n2\n3\n")
        lag = "groups --describe --group g"
        self.assertEqual(self.rows(lag), [["g", "t", "0", "4", "10", "6", "-", "-", "-"]])

        reset = "groups --reset-offsets --group g --topic t:0"
        for how, offset in [
            ("--to-earliest", "0"),
            ("--to-latest --dry-run", "10"),
            ("--to-offset 99", "10"),
            (f"--to-datetime {between.isoformat(timespec='milliseconds')}", "5"),
            ("--to-datetime 2999-01-01T00:00:00.000", "10"),
            ("--shift-by -3 --execute", "1"),
        ]:
            self.assertEqual(self.rows(f"{reset} {how}"), [["g", "t", "0", offset]], how)
        self.assertEqual(self.tool(consume), "1\n2\n")

        self.assertEqual(self.tool("groups --list"), "g\n")
        self.tool("groups --delete --group g")
        self.assertIn("does not exist", self.tool(lag, status=1))

    def test_ctrl_c_commits_and_leaves_the_group(self):
        self.fill(1)
        consumer = self.spawn("consume --topic t --group g --from-beginning")
        self.assertEqual(consumer.stdout.readline(), "0\n")
        [member] = self.rows("groups --describe --group g --members --verbose")
        self.assertEqual(member[2:], [f"/{HOST}", "console-consumer", "1", "t:0"])
        reset = "groups --reset-offsets --group g --topic t --to-earliest --execute"
        self.assertIn("stop its consumers", self.tool(reset, status=1))
        self.assertIn("NON_EMPTY_GROUP", self.tool("groups --delete --group g", status=1))

        consumer.send_signal(signal.SIGINT)
        self.assertEqual(consumer.wait(PATIENCE_S), 0)
        self.assertEqual(consumer.stderr.read(), "Processed a total of 1 messages\n")
        self.assertEqual(self.rows("groups --describe --group g --state")[0][-2:], ["Empty", "0"])
        self.assertEqual(self.rows("groups --describe --group g")[0][3], "1")

    def test_a_closed_pipe_ends_a_consumer_busy_or_idle(self):
        self.fill(1)
        idle = self.spawn("consume --topic t --from-beginning")
        self.assertEqual(idle.stdout.readline(), "0\n")
        busy = self.spawn("consume --topic t --from-beginning --group g")
        for consumer in (busy, idle):
            consumer.stdout.close()
            self.assertEqual(consumer.wait(PATIENCE_S), 0)
        self.assertEqual(
            self.tool("consume --topic t --from-beginning --group g --max-messages 1"), "0\n"
        )

    def test_a_consumer_may_start_before_its_topic_and_lines_leave_as_they_come(self):
        consumer = self.spawn("consume --topic t --max-messages 1")
        self.assertIn("waiting for topic t", consumer.stderr.readline())
        producer = self.spawn("produce --topic t")
        print("first", file=producer.stdin, flush=True)
        self.assertEqual(consumer.stdout.read(), "first\n")
        producer.send_signal(signal.SIGINT)
        self.assertEqual(producer.wait(PATIENCE_S), 0)


class OnACluster(ToolTest):
    def test_a_stopped_broker_shows_as_under_replication(self):
        cluster = self.start_cluster(brokers=2)
        self.bootstrap = cluster.bootstrap
        self.tool("topics --create --topic t --replica-assignment 1:2")
        lagging = "topics --describe --under-replicated-partitions"
        self.assertEqual(self.tool(lagging), "")
        cluster.broker(1).stop()
        self.assertEqual(
            wait_until(lambda: self.tool(lagging), "a smaller ISR"),
            "\tTopic: t\tPartition: 0\tLeader: 2\tReplicas: 1,2\tIsr: 2\n",
        )

    def plan(self, **entry):
        file = self.folder / "plan.json"
        file.write_text(json.dumps({"partitions": [{"topic": "t", "partition": 0, **entry}]}))
        return file

    def test_a_throttled_reassignment_is_listed_cancelled_and_then_carried_out(self):
        cluster = self.start_cluster(brokers=2)
        self.bootstrap = cluster.bootstrap
        self.tool("topics --create --topic t --replica-assignment 1")
        self.tool("produce --topic t", "a\n")
        plan = f"--reassignment-json-file {self.plan(replicas=[2], log_dirs=['any'])}"
        self.assertIn('"replicas":[1]', self.tool(f"reassign --execute {plan} --throttle 0"))
        self.assertIn("t-0: replicas: 2,1. adding: 2. removing: 1.", self.tool("reassign --list"))
        self.assertIn("\tAdding Replicas: 2\tRemoving Replicas: 1", self.tool("topics --describe"))
        wait_until(lambda: cluster.gauge("reassigning_partitions") == [1, 0], "the metric")
        self.assertIn("still in progress", self.tool(f"reassign --verify {plan}"))
        self.assertIn("throttled.rate=0 ", self.tool("configs --describe --broker 1"))
        self.assertIn("--additional", self.tool(f"reassign --execute {plan}", status=1))
        self.assertIn("cancelled", self.tool(f"reassign --cancel {plan}"))
        self.assertNotIn("throttled", self.tool("configs --describe --entity-type topics"))
        self.tool(f"reassign --verify {plan}", status=1)

        self.tool(f"reassign --execute {plan} --throttle 1000000")
        wait_until(lambda: "is completed" in self.tool(f"reassign --verify {plan}"), "the move")
        wait_until(lambda: cluster.gauge("reassigning_partitions") == [0, 0], "the metric")
        self.assertEqual(self.tool("consume --topic t --from-beginning --max-messages 1"), "a\n")

    def test_a_topic_grows_changes_leaders_and_is_trimmed(self):
        self.bootstrap = self.start_cluster(brokers=2).bootstrap
        self.tool("topics --create --topic t --replica-assignment 1:2")
        self.tool("produce --topic t", "a\nb\n")
        trimmed = self.tool(f"delete-records --offset-json-file {self.plan(offset=1)}")
        self.assertEqual(trimmed, "partition: t-0\tlow_watermark: 1\n")
        too_far = f"delete-records --offset-json-file {self.plan(offset=9)}"
        self.assertIn("t-0: OFFSET_OUT_OF_RANGE", self.tool(too_far, status=1))

        self.tool(f"reassign --execute --reassignment-json-file {self.plan(replicas=[2, 1])}")
        elect = "elect-leaders --election-type preferred --topic t --partition 0"
        self.assertIn("Successfully", self.tool(elect))
        self.assertIn("already elected", self.tool(elect))

        self.tool("topics --alter --topic t --partitions 2 --replica-assignment 2:1,1:2")
        shrink = "topics --alter --topic t --partitions 1"
        self.assertIn("INVALID_PARTITIONS", self.tool(shrink, status=1))
        topics = self.folder / "topics.json"
        topics.write_text('{"version": 1, "topics": [{"topic": "t"}]}')
        proposal = self.tool(
            f"reassign --generate --topics-to-move-json-file {topics} --broker-list 1,2"
        )
        current, proposed = (json.loads(proposal.splitlines()[n])["partitions"] for n in (1, -1))
        self.assertEqual([each["replicas"] for each in current], [[2, 1], [1, 2]])
        self.assertEqual([each["replicas"] for each in proposed], [[1, 2], [2, 1]])


class WithoutABroker(ToolTest):
    def setUp(self):
        super().setUp()
        self.bootstrap = f"{HOST}:{free_port()}"

    def test_an_unreachable_broker_is_named(self):
        tools = ["topics --list", "groups --list", "produce --topic t", "consume --topic t"]
        for child in [self.spawn(words) for words in tools]:
            self.assertEqual(child.wait(10), 1)
            self.assertIn(f"{self.bootstrap} (Connection refused)", child.stderr.read())

    def test_tls_and_sasl_are_refused(self):
        file = self.folder / "client.properties"
        file.write_text("security.protocol=SASL_SSL\r\n")
        for words in [
            f"topics --list --command-config {file}",
            f"consume --topic t --consumer.config {file}",
            "produce --topic t --producer-property ssl.truststore.location=x",
        ]:
            self.assertIn("TLS or SASL", self.tool(words, status=2))

    def test_a_bad_plan_is_refused_with_its_place(self):
        file = self.folder / "plan.json"
        for text, complaint in [
            ("[", "line 1"),
            ('{"partitions": [{"topic": "t"}]}', 'partitions[0]: "partition" is missing'),
            ('{"partitions": [{"topic": "t", "partition": 0, "replicas": [1, 1]}]}', "twice"),
        ]:
            file.write_text(text)
            execute = f"reassign --execute --reassignment-json-file {file}"
            self.assertIn(complaint, self.tool(execute, status=2))

    def test_mistakes_are_found_before_connecting(self):
        for words, complaint in [
            ("topics", "exactly one of"),
            ("topics --delete", "needs --topic"),
            ("topics --create --topic a/b", "cannot be a topic"),
            ("topics --list --partitions 3", "needs --create"),
            ("consume --topic t --offset 3", "needs --partition"),
            ("consume --topic t --partition x", "--partition: expected"),
            ("consume --topic t --max-messages -1", "--max-messages: expected"),
            ("topics --alter --topic t --config a=1", "faultline configs --alter"),
            ("consume --topic t --isolation-level=serializable", "isolation.level"),
            ("consume --topic t --from-begining", "--from-beginning"),
            ("consume --topic t --property print.keys=true", 'did you mean "print.key"'),
            ("produce --topic t --producer-property linger=1", 'did you mean "linger.ms"'),
            (
                "groups --reset-offsets --group g --topic t --to-datetime 2025-02-30T00:00:00",
                "a time",
            ),
            ("configs --topic t --alter --add-config a=[1", "not closed"),
        ]:
            self.assertIn(complaint, self.tool(words, status=2))


if __name__ == "__main__":
    unittest.main()
