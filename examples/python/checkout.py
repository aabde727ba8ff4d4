"""The application under test. It knows nothing of Faultline."""

from confluent_kafka import Producer  # type: ignore[import-not-found, unused-ignore]


class Checkout:
    def __init__(self, servers: str, settings: dict[str, object]) -> None:
        self.producer = Producer({"bootstrap.servers": servers, "client.id": "checkout"} | settings)

    def charge(self, payment: str) -> None:
        """Returns once Kafka has acknowledged the charge. If a send fails, it sends again."""
        for _ in range(5):
            if self._send(payment):
                return
        raise RuntimeError(f"could not charge {payment}")

    def _send(self, payment: str) -> bool:
        errors: list[object] = []
        self.producer.produce(
            "charges",
            payment,
            headers={"payment-id": payment},
            on_delivery=lambda error, _: errors.append(error),
        )
        self.producer.flush()
        return errors[0] is None
