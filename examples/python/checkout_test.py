from contextlib import closing
from pathlib import Path

import pytest
from checkout import Checkout
from confluent_kafka import Consumer
from served_cluster import ServedCluster, wait_until

SAFE = {"enable.idempotence": True}
LOST_REPLY = {"kind": "drop-response", "target": "client:checkout", "api": "Produce", "count": 1}


@pytest.fixture
def cluster(tmp_path):
    """A new cluster for each test, so that each has a verdict of its own."""
    with closing(ServedCluster(Path(__file__).with_name("cluster.json"), tmp_path)) as cluster:
        yield cluster


@pytest.fixture
def bank(cluster):
    settings = {"client.id": "bank", "group.id": "bank", "auto.offset.reset": "earliest"}
    with closing(Consumer({"bootstrap.servers": cluster.servers} | settings)) as consumer:
        consumer.subscribe(["charges"])
        yield consumer


def read(consumer, count):
    return [message.value().decode() for message in consumer.consume(count, timeout=120)]


def test_charges_survive_the_death_of_their_leader(cluster, bank):
    checkout = Checkout(cluster.servers, SAFE)
    checkout.charge("payment-1")
    assert read(bank, 1) == ["payment-1"]

    old_leader = cluster.leader("charges")
    cluster.inject({"kind": "kill", "target": "leader:charges-0"})
    checkout.charge("payment-2")

    assert read(bank, 1) == ["payment-2"]
    assert cluster.leader("charges") != old_leader
    assert cluster.violations() == []


def test_resending_after_a_lost_reply_charges_twice(cluster, bank):
    # The producer reports each failure, and leaves it to the application to send again.
    checkout = Checkout(cluster.servers, {"retries": 0})
    cluster.inject(LOST_REPLY)
    checkout.charge("payment-1")

    assert read(bank, 2) == ["payment-1", "payment-1"]
    [violation] = cluster.violations()
    assert violation["check"] == "duplicates"
    assert '"payment-1"' in violation["message"]


def test_an_idempotent_producer_charges_once_despite_a_lost_reply(cluster, bank):
    checkout = Checkout(cluster.servers, SAFE)
    cluster.inject(LOST_REPLY)
    checkout.charge("payment-1")
    checkout.charge("payment-2")

    assert read(bank, 2) == ["payment-1", "payment-2"]
    assert cluster.violations() == []


def test_acks_1_loses_charges_when_the_leader_is_cut_off(cluster, bank):
    checkout = Checkout(cluster.servers, {"acks": 1})
    checkout.charge("payment-1")
    assert read(bank, 1) == ["payment-1"]

    # Clients still reach the leader, so it goes on acknowledging while another is elected.
    old_leader = cluster.leader("charges")
    servers = ["brokers", "zookeepers"]
    cluster.inject({"kind": "network-partition", "target": "leader:charges-0", "from": servers})
    checkout.charge("payment-2")
    checkout.charge("payment-3")
    wait_until(lambda: cluster.leader("charges") not in (old_leader, None))
    cluster.call("POST", "/settle")

    [violation] = cluster.violations()
    assert violation["message"] == "2 acknowledged records lost from charges-0 (offsets 1..2)"
    assert violation["cause"] == "settings"
    assert 'client "checkout" has acks=1' in violation["advice"]
