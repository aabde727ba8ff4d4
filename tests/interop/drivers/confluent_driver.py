"""Drives confluent-kafka. stock_clients.py has the contract."""

import signal
import sys
import threading

from confluent_kafka import Consumer, KafkaException, Producer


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


def member(bootstrap, group):
    return Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": group,
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "heartbeat.interval.ms": 200,
            "check.crcs": True,
        }
    )


def consume(bootstrap, topic, group):
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    consumer = member(bootstrap, group)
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


def transact(bootstrap, source, group, sink, name, timeout_ms):
    def send(partition, value):
        # A fatal error is raised here, and any other by the commit.
        producer.produce(sink, value, partition=int(partition))
        producer.flush()

    def take():
        consumer.poll()
        positions = consumer.position(consumer.assignment())
        producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())

    consumer = member(bootstrap, group)
    consumer.subscribe([source])
    settings = {"transactional.id": name, "transaction.timeout.ms": timeout_ms}
    producer = Producer({"bootstrap.servers": bootstrap, **settings})
    producer.init_transactions()
    print("ok")
    verbs = {"send": send, "take": take}
    for verb, *arguments in map(str.split, sys.stdin):
        try:
            (verbs.get(verb) or getattr(producer, f"{verb}_transaction"))(*arguments)
            print("ok")
        except KafkaException as failure:
            print("error", failure.args[0].name())
    consumer.close()


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    {"produce": produce, "consume": consume, "transact": transact}[sys.argv[1]](*sys.argv[2:])
