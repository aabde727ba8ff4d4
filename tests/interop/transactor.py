"""A stock transactional producer that a test steps through its transactions."""

import subprocess

from nodes import PATIENCE_S, Process


class Transactor(Process):
    """Runs a driver's `transact`. The name of `sink` is also its transactional id."""

    def __init__(self, driver, bootstrap, source, sink, folder, name, group="", timeout_ms=300_000):
        self.group = f"{source}-{group}"
        command = [*driver, "transact", bootstrap, source, self.group, sink, sink, timeout_ms]
        super().__init__(command, folder, name)

    def start(self):
        super().start(stdin=subprocess.PIPE)
        answer = self._answer(0, "a producer id")
        assert answer == "ok", answer
        return self

    def ask(self, order):
        answered = len(self._answers())
        self.tell(order)
        return self._answer(answered, f"an answer to '{order}'")

    def do(self, *orders):
        for order in orders:
            answer = self.ask(order)
            assert answer == "ok", f"{order}: {answer}"

    def finish(self):
        """Has it leave its group, and returns its exit status."""
        self.popen.stdin.close()
        return self.popen.wait(PATIENCE_S)

    def kill(self):
        super().kill()
        if self.popen:
            self.popen.stdin.close()

    def _answers(self):
        return self.output().split("\n")[:-1]

    def _answer(self, index, what):
        return self.wait_for(lambda: self._answers()[index:], what, patience_s=3 * PATIENCE_S)[0]
