"""Drives kafka-python. stock_clients.py has the contract."""

import signal
import sys
import threading

from kafka import ConsumerRebalanceListener, KafkaConsumer, KafkaProducer


def produce(bootstrap, topic, codec):
    producer = KafkaProducer(
        bootstrap_servers=bootstrap.split(","),
        compression_type=None if codec == "none" else codec,
        acks="all",
        retries=100,
        max_in_flight_requests_per_connection=1,
    )
    sent = []
    for line in sys.stdin.buffer:
        key, note, value = line.split()
        sent.append((key, producer.send(topic, value, key, headers=[("note", note)])))
    for key, future in sent:
        place = future.get()
        print("record", place.partition, place.offset, key.decode())
    producer.close()


class Announcer(ConsumerRebalanceListener):
    def __init__(self, consumer):
        self.consumer = consumer

    def on_partitions_assigned(self, _):
        print("assigned", *(owned.partition for owned in self.consumer.assignment()))

    def on_partitions_revoked(self, _):
        pass


def consume(bootstrap, topic, group):
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    consumer = KafkaConsumer(
        bootstrap_servers=bootstrap.split(","),
        group_id=group,
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        heartbeat_interval_ms=200,
    )
    consumer.subscribe([topic], listener=Announcer(consumer))
    while not stop.is_set():
        if batches := consumer.poll(timeout_ms=1000).values():
            consumer.commit()
        for record in (record for batch in batches for record in batch):
            fields = record.key, dict(record.headers)["note"], record.value
            print("record", record.partition, record.offset, b" ".join(fields).decode())
    consumer.close()


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    {"produce": produce, "consume": consume}[sys.argv[1]](*sys.argv[2:])
