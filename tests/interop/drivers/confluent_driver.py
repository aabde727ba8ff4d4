"""Drives confluent-kafka. stock_clients.py has the contract."""

import signal
import sys
import threading

from confluent_kafka import Consumer, Producer


def produce(bootstrap, topic, codec):
    def delivered(error, message):
        assert not error, error
        print("record", message.partition(), message.offset(), message.key().decode())

    producer = Producer(
        {"bootstrap.servers": bootstrap, "compression.type": codec, "enable.idempotence": True}
    )
    for line in sys.stdin:
        key, note, value = line.split()
        producer.produce(topic, value, key, headers={"note": note}, on_delivery=delivered)
        producer.poll(0)
    producer.flush()


def consume(bootstrap, topic, group):
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": group,
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "heartbeat.interval.ms": 200,
            "check.crcs": True,
        }
    )
    consumer.subscribe(
        [topic], on_assign=lambda _, owned: print("assigned", *(p.partition for p in owned))
    )
    while not stop.is_set():
        if messages := consumer.consume(500, timeout=0.1):
            consumer.commit(asynchronous=False)
        for message in messages:
            assert not message.error(), message.error()
            fields = message.key(), dict(message.headers())["note"], message.value()
            print("record", message.partition(), message.offset(), b" ".join(fields).decode())
    consumer.close()


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    {"produce": produce, "consume": consume}[sys.argv[1]](*sys.argv[2:])
