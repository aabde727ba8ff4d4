"""Kafka Connect in distributed mode moves files, and fills a database, while leaders are killed."""

import http.client
import itertools
import json
import unittest

import postgres
from failover import SLOWLY, TRANSACTION_LOG, FailoverTest
from java import java, kafka_artifacts, resolve
from nodes import HOST, Process, free_port, write_properties
from steady_producer import SteadyProducer

[FILE_CONNECTORS] = kafka_artifacts("connect-file")
JDBC_SINK = "io.debezium:debezium-connector-jdbc:3.3.1.Final"
JSON = "org.apache.kafka.connect.json.JsonConverter"
STRING = "org.apache.kafka.connect.storage.StringConverter"
MALFORMED = "{not-json"


class Worker(Process):
    """Has the artifact `plugin` on its class path."""

    def __init__(self, bootstrap, folder, name, plugin):
        self._port = free_port()
        settings = {
            "bootstrap.servers": bootstrap,
            "group.id": "connect",
            "listeners": f"http://{HOST}:{self._port}",
            "key.converter": STRING,
            "value.converter": STRING,
            **{
                f"{kind}.storage.topic": f"connect-{kind}"
                for kind in ("config", "offset", "status")
            },
            "offset.storage.partitions": 3,
            "offset.flush.interval.ms": 1000,
            "exactly.once.source.support": "enabled",
            "consumer.isolation.level": "read_committed",
            "plugin.discovery": "service_load",
        }
        write_properties(folder / "worker.properties", settings)
        class_path = resolve(f"connect-{name}", *kafka_artifacts("connect-runtime"), plugin)
        main_class = "org.apache.kafka.connect.cli.ConnectDistributed"
        command = java(main_class, "worker.properties", heap="384m", class_path=class_path)
        super().__init__(command, folder, "connect")

    def start(self):
        super().start()
        self.wait_for(lambda: self._call("GET", "/health")[0] == 200, "health", **SLOWLY)
        return self

    def add_connector(self, name, settings):
        status, body = self._call("PUT", f"/connectors/{name}/config", json.dumps(settings))
        assert status == 201, body

    def task_states(self):
        """By connector."""
        connectors = json.loads(self._call("GET", "/connectors?expand=status")[1])
        return {
            name: [task["state"] for task in connector["status"]["tasks"]]
            for name, connector in connectors.items()
        }

    def _call(self, method, path, body=None):
        connection = http.client.HTTPConnection(HOST, self._port, timeout=SLOWLY["patience_s"])
        try:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read().decode()
        except ConnectionError:
            return None, ""
        finally:
            connection.close()


class Files(FailoverTest):
    def setUp(self):
        super().setUp()
        self.source, self.sink = self.folder / "in.txt", self.folder / "out.txt"
        self.source.touch()
        self.sink.touch()
        self.lines = []

    def append(self, lines):
        self.lines += lines
        with open(self.source, "a") as file:
            file.writelines(f"{line}\n" for line in lines)

    def append_numbers(self, count):
        self.append([str(len(self.lines) + n) for n in range(count)])

    def sound_lines(self):
        return [line for line in self.lines if line != MALFORMED]

    def copied(self):
        return self.sink.read_text().split("\n")[:-1]

    def copied_first(self):
        """A sink delivers at least once, so a fault may repeat lines."""
        return list(dict.fromkeys(self.copied()))

    def wait_for_the_copy(self, worker):
        worker.wait_for(lambda: self.lines[-1] in self.copied(), "the last line", **SLOWLY)

    def start_pipeline(self):
        self.create("lines", 1)
        worker = self.own(Worker(self.bootstrap, self.folder, "file", FILE_CONNECTORS)).start()
        source = {"file": str(self.source), "topic": "lines", "exactly.once.support": "required"}
        worker.add_connector("in", {"connector.class": "FileStreamSource", **source})
        sink = {
            "connector.class": "FileStreamSink",
            "file": str(self.sink),
            "topics": "lines",
            "value.converter": JSON,
            "value.converter.schemas.enable": False,
            "errors.tolerance": "all",
            "errors.deadletterqueue.topic.name": "dead-letters",
            "errors.deadletterqueue.context.headers.enable": True,
        }
        worker.add_connector("out", sink)
        return worker

    def test_a_file_goes_in_and_out_but_for_a_malformed_line_and_resumes(self):
        def feed_and_count():
            self.append_numbers(10)
            return len(self.copied_first())

        worker = self.start_pipeline()
        topics = ["lines", TRANSACTION_LOG]
        self.kill_leaders_part_way(topics, worker, lambda: len(self.lines), feed_and_count)
        self.append([MALFORMED])
        self.append_numbers(10)
        self.wait_for_the_copy(worker)

        worker.stop()
        before, known = self.copied(), len(self.lines)
        self.append_numbers(100)
        worker.start()
        self.wait_for_the_copy(worker)
        self.assert_same(self.copied(), before + self.lines[known:])

        self.assert_same(self.kcat.values("lines"), self.lines)
        self.assert_same(self.copied_first(), self.sound_lines())
        [dead] = self.kcat.records("dead-letters")
        self.assertEqual(dead["payload"], MALFORMED)
        headers = dict(itertools.pairwise(dead["headers"]))
        self.assertEqual(headers["__connect.errors.stage"], "VALUE_CONVERTER")
        self.assertEqual(worker.task_states(), {"in": ["RUNNING"], "out": ["RUNNING"]})


def order(number):
    fields = [{"field": "id", "type": "int32"}, {"field": "item", "type": "string"}]
    payload = {"id": number, "item": f"item-{number}"}
    envelope = {"schema": {"type": "struct", "fields": fields}, "payload": payload}
    return json.dumps(envelope, separators=(",", ":"))


class Database(FailoverTest):
    def test_a_jdbc_sink_fills_a_table(self):
        database = self.own(postgres.Postgres(self.folder)).start()
        self.create("orders")
        worker = self.own(Worker(self.bootstrap, self.folder, "jdbc", JDBC_SINK)).start()
        sink = {
            "connector.class": "io.debezium.connector.jdbc.JdbcSinkConnector",
            "topics": "orders",
            "value.converter": JSON,
            "connection.url": f"jdbc:{database.url}",
            "connection.username": postgres.USER,
            "connection.password": "unused",
            "schema.evolution": "basic",
            "insert.mode": "upsert",
            "primary.key.mode": "record_value",
            "primary.key.fields": "id",
        }
        worker.add_connector("orders", sink)
        feed = self.own(SteadyProducer(self.bootstrap, self.folder, "orders", value=order)).start()

        def table():
            return database.query("select id, item from orders order by id")

        self.kill_leaders_part_way(["orders"], worker, lambda: feed.sent, lambda: len(table()))
        self.assertEqual(feed.finish(), 0)
        worker.wait_for(lambda: len(table()) >= feed.sent, "the last rows", **SLOWLY)
        self.assert_same(table(), [f"{n}|item-{n}" for n in range(feed.sent)])


if __name__ == "__main__":
    unittest.main()
