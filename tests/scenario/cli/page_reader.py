"""Scenarios for the tests of pages, and what a page holds before any script runs."""

import json
from html.parser import HTMLParser

HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp;<!--"

# It loses records, so every part of a run's page is there, and with the hostile name.
LOSSY = {
    "name": HOSTILE,
    "description": HOSTILE,
    "duration": "12s",
    "cluster": {"racks": [HOSTILE], "config": {"zookeeper.session.timeout.ms": 4000}},
    "topics": {"orders": {"assignment": [[1, 2, 3]]}},
    "producers": {HOSTILE: {"rate": 20, "config": {"acks": 1}}},
    "groups": {"</script>": {"topics": ["orders"]}},
    "faults": [
        {
            "at": "1s",
            "kind": "network-partition",
            "target": "broker-1",
            "from": ["brokers", "zookeepers"],
            "for": "8s",
        }
    ],
}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = set()
        self.policy = None
        self.data = None
        self.commands = []
        self.text = ""
        self.within = None
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self.within = attributes.get("id", tag)
        if attributes.get("http-equiv") == "Content-Security-Policy":
            self.policy = attributes["content"]

    def handle_endtag(self, tag):
        self.within = None

    def handle_data(self, text):
        if self.within == "data":
            self.data = json.loads(text)
        elif self.within == "code":
            self.commands.append(text)
        elif self.within not in ("script", "style"):
            self.text += text + " "
