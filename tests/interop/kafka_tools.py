"""Runs Apache Kafka's command-line tools."""

import subprocess

from java import java
from nodes import PATIENCE_S


def run(main_class, *arguments):
    """Returns all that a tool prints, since some report errors and exit with 0."""
    command = java(main_class, *arguments)
    done = subprocess.run(command, text=True, capture_output=True, timeout=2 * PATIENCE_S)
    printed = done.stderr + done.stdout
    assert done.returncode == 0 and "Exception" not in printed, f"{arguments}:\n{printed}"
    return printed


def rows(table, first_column):
    """The rows of a table that a tool has printed, each by the names in its heading."""
    heading, *lines = (line.split() for line in table[table.index(first_column) :].splitlines())
    return [dict(zip(heading, line, strict=False)) for line in lines if line]
