"""An idempotent stock producer that keeps on writing while a test does its worst."""

import subprocess
import threading

import stock_clients
from nodes import PATIENCE_S, Process
from stock_clients import records_in


class SteadyProducer(Process):
    """confluent-kafka, sending records with the keys 0, 1, 2... until `finish`.

    `value` makes a text without spaces of a key.
    """

    def __init__(self, bootstrap, folder, topic, records_per_s=50, value=str):
        command = [*stock_clients.confluent_kafka(), "produce", bootstrap, topic, "lz4"]
        super().__init__(command, folder, "producer")
        self.sent = 0
        self._interval_s = 1 / records_per_s
        self._value = value
        self._enough = threading.Event()

    def start(self):
        super().start(stdin=subprocess.PIPE)
        threading.Thread(target=self._feed, daemon=True).start()
        return self

    def acknowledged(self):
        """(partition, offset, key) for each record."""
        return [(partition, at, int(key)) for partition, at, key in records_in(self.output())]

    def wait_for_progress(self, partitions):
        """Waits until so many partitions have taken a record that is yet to be sent."""
        first = self.sent

        def partitions_served():
            return {partition for partition, _, key in self.acknowledged() if key >= first}

        self.wait_for(lambda: len(partitions_served()) == partitions, "writes", interval_s=0.25)

    def finish(self):
        """Waits for the outcome of each record, and returns the exit status."""
        self._enough.set()
        return self.popen.wait(PATIENCE_S)

    def kill(self):
        self._enough.set()
        super().kill()

    def _feed(self):
        with self.popen.stdin:
            while not self._enough.wait(self._interval_s):
                self.tell(f"{self.sent} note {self._value(self.sent)}")
                self.sent += 1
