#!/usr/bin/env python3
"""Measures one real broker with a long log, after kill -9, and with many partitions and clients.

It writes 10 GiB under $TMPDIR. FAULTLINE names the program, by default build/faultline.
"""

import contextlib
import resource
import socket
import struct
import tempfile
import time
from pathlib import Path

from rig import HOST, NO_LIMIT, UNCHECKED_S, Faultline, Load, print_head, print_row, proc_figure

GIB_RECORDS = 2**20
RECORD_BYTES = 1024
LOG_GIB = 10
PARTITIONS = 2000
CONNECTIONS = 1000


def cpu_for(load, servers, command, *arguments):
    before = servers.cpu_seconds()
    load.ask(command, servers, *arguments)
    return f"{servers.cpu_seconds() - before:.2f}"


def grow_log(load, servers):
    load.ask("create", servers, "long", 1, 1)
    print_head("GiB of the log", "Broker CPU seconds to append it", "To fetch it")
    for gib in range(LOG_GIB):
        appending = cpu_for(load, servers, "produce", "long", RECORD_BYTES, NO_LIMIT, GIB_RECORDS)
        time.sleep(UNCHECKED_S)
        fetching = cpu_for(load, servers, "consume", "long", 1 + gib * GIB_RECORDS, GIB_RECORDS)
        print_row(gib + 1, appending, fetching)


def restart_after_kill(load, servers):
    (broker,) = servers.processes
    data = servers.folder / "broker-1"
    print_head(
        "Written since a clean start, MiB", "Read after `kill -9`, MiB", "Seconds to a write"
    )
    for tail_mib in (0, 100):
        broker.stop()
        broker.start()
        load.ask("produce", servers, "long", RECORD_BYTES, NO_LIMIT, tail_mib * 1024)
        broker.kill()
        began = time.monotonic()
        broker.start()
        (written_at,) = load.ask("first", servers, "long")
        read_mib = proc_figure(broker, "io", "rchar") / 2**20
        print_row(tail_mib, f"{read_mib:,.1f}", f"{written_at - began:.2f}")
    log_gib = sum(file.stat().st_size for file in data.glob("long-0/*.log")) / 2**30
    print(f"\nThe log has {log_gib:.1f} GiB.")


def is_served(connection):
    """Asks ApiVersions, in version 0."""
    connection.sendall(struct.pack(">ihhih", 10, 18, 0, 7, -1))
    with connection.makefile("rb") as answer:
        (size,) = struct.unpack(">i", answer.read(4))
        return struct.unpack_from(">ih", answer.read(size)) == (7, 0)


def crowd(load, servers):
    with contextlib.ExitStack() as stack:
        address = (HOST, servers.ports[0])
        others = [
            stack.enter_context(socket.create_connection(address)) for _ in range(CONNECTIONS)
        ]
        began = time.monotonic()
        load.ask("create", servers, "wide", PARTITIONS, 1)
        creating_s = time.monotonic() - began
        assert all(map(is_served, others))
        records, producing_s = load.ask("produce", servers, "wide", RECORD_BYTES, 5000, NO_LIMIT)
        time.sleep(UNCHECKED_S)
        (consuming_s,) = load.ask("consume", servers, "wide", 1, int(records))
        assert all(map(is_served, others))
        print_head(f"{PARTITIONS:,} partitions and {CONNECTIONS:,} more connections", "Figure")
        print_row("Seconds to create them, and write to each", f"{creating_s:.1f}")
        print_row("Records of 1 KiB produced a second", f"{records / producing_s:,.0f}")
        print_row("Consumed a second", f"{records / consuming_s:,.0f}")
        print_row("Resident MiB", f"{servers.resident_mib():.0f}")


def main():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for steps in ((grow_log, restart_after_kill), (crowd,)):
        with tempfile.TemporaryDirectory() as scratch:
            with Load(Path(scratch)) as load, Faultline(Path(scratch), 1) as servers:
                load.ask("first", servers, "ready")
                for step in steps:
                    step(load, servers)


if __name__ == "__main__":
    main()
