"""A Kafka Streams word count with exactly_once_v2 is exact, whoever is killed."""

import unittest
from collections import Counter, defaultdict

from failover import SLOWLY, TRANSACTION_LOG, FailoverTest
from java import kafka_artifacts, program, resolve
from kcat import EARLIEST
from nodes import Process
from steady_producer import SteadyProducer
from stock_clients import DRIVERS

WORDS_A_LINE = 3


def words_of(number):
    return [f"a{number % 3}", f"b{number % 7}", f"c{number % 11}"]


class WordCount(FailoverTest):
    def test_counts_are_exact(self):
        streams = resolve("streams", *kafka_artifacts("kafka-streams"))
        command = [*program(DRIVERS / "WordCount.java", streams), self.bootstrap, "state"]
        self.create("lines")
        self.create("counts", 3, "--config", "cleanup.policy=compact")
        feed = SteadyProducer(
            self.bootstrap, self.folder, "lines", value=lambda n: ",".join(words_of(n))
        )
        self.own(feed).start()
        counter = self.own(Process(command, self.folder, "streams")).start()
        tail = self.own(self.kcat.tail("counts", self.folder)).start()

        def fed():
            return feed.sent * WORDS_A_LINE

        def done():
            return tail.output().count("\n")

        self.kill_leaders_part_way(["counts", TRANSACTION_LOG], counter, fed, done)
        # After an unclean end it discards its store, and builds it anew from the changelog.
        counter.kill()
        counter.start()
        self.catch_up(counter, fed, done)
        self.assertEqual(feed.finish(), 0)
        counter.wait_for(lambda: done() >= fed(), "the last counts", **SLOWLY)

        repartition = "word-count-words-repartition"
        counter.wait_for(lambda: all(self.kcat.offsets(repartition, EARLIEST)), "a purge", **SLOWLY)
        counter.stop()

        counts = defaultdict(list)
        for record in self.kcat.records("counts"):
            counts[record["key"]].append(int(record["payload"]))
        totals = Counter(word for number in range(feed.sent) for word in words_of(number))
        self.assertCountEqual(counts, totals.keys())
        for word, total in totals.items():
            self.assert_same(counts[word], range(1, total + 1))


if __name__ == "__main__":
    unittest.main()
