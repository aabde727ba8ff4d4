"""Completion, through each shell's own script."""

import os
import re
import shlex
import subprocess
import unittest

from command import FAULTLINE, CommandTest


class Completes:
    """What every shell has to do. `offers(line)` presses Tab at the end of a line."""

    def setUp(self):
        super().setUp()
        (self.folder / "small things").mkdir()
        (self.folder / "bin").mkdir()
        (self.folder / "bin/faultline").symlink_to(FAULTLINE)

    def shell(self, *command):
        path = f"{self.folder}/bin:{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "HOME": str(self.folder / "bin")}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=60
        )
        self.assertEqual(done.stderr, "")
        return done.stdout

    def test_commands_options_and_values(self):
        for line, expected in [
            ("hu", {"hunt"}),
            ("--v", {"--version"}),
            ("run --see", {"--seed", "--seeds"}),
            ("run leader-cr", {"leader-crash"}),
            ("run sma", {"small.json", "small things"}),
            ("run --seed sma", set()),
            ("hunt --out sma", {"small things"}),
            ("hunt --json --defect stale-i", {"stale-isr-expansion"}),
            ("run --set a=b --log w", {"warning"}),
            ("run --set acks=l", set()),
            ("run --log=w", {"warning"}),
            ("serve --rec", {"--record"}),
            ("serve --port 0 leader-cr", {"leader-crash"}),
            ("serve x --record small.", {"small.json"}),
            ("serve x -- faultl", {"faultline"}),
            ("serve x -- cat small.", {"small.json"}),
            ("topics --boot", {"--bootstrap-server"}),
            ("completion z", {"zsh"}),
            ("nonsense --", set()),
        ]:
            with self.subTest(line):
                self.assertEqual(self.offers(f"faultline {line}"), expected)


class Bash(Completes, CommandTest):
    def offers(self, line):
        words = shlex.join(re.findall(r"=|[^ =]+", line))
        script = f"""source <(faultline completion bash)
            COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _faultline; printf '%s\\n' "${{COMPREPLY[@]}}" """
        return set(self.shell("bash", "-c", script).splitlines()) - {""}

    def test_all_that_the_help_lists_is_offered(self):
        listed = self.faultline("--help").stdout.partition("Subcommands:")[2]
        commands = set(re.findall(r"^  (\S+)", listed, re.M))
        self.assertIn("run", commands)
        offered = self.faultline("complete", "").stdout
        self.assertEqual(set(re.findall(r"^\S+", offered, re.M)), commands)
        for command in commands:
            text = self.faultline(command, "--help").stdout
            options = set(re.findall(r"^  (?:-\w,)?(--[\w.-]+)", text, re.M))
            self.assertEqual(self.offers(f"faultline {command} -"), options)

    def test_another_shell_is_refused(self):
        self.assert_refused(["completion", "tcsh"], "unknown shell")
        self.assert_refused(["completion"], "bash, zsh or fish")


class Fish(Completes, CommandTest):
    def offers(self, line):
        script = f"faultline completion fish | source; complete -C {shlex.quote(line)}"
        lines = self.shell("fish", "-c", script).splitlines()
        return {line.split("\t")[0].split("=")[-1].rstrip("/") for line in lines}


class Zsh(Completes, CommandTest):
    # zsh completes only on a terminal. There, compadd is made to note what it is offered.
    SETUP = r"""
        autoload compinit; compinit -u -D; source <(faultline completion zsh)
        compadd() {
          local -a hits
          if [[ " $* " != *" -"[OAD]" "* ]]; then
            builtin compadd -O hits "$@"; print -l -- $hits >>offers
          fi
          builtin compadd "$@"
        }
        press() { zle complete-word; BUFFER=exit; zle accept-line }
        zle -N press; bindkey '^I' press
    """

    def offers(self, line):
        self.write("bin/.zshrc", self.SETUP)
        self.write("offers", "")
        script = 'zmodload zsh/zpty; zpty z zsh -d -i; zpty -wn z "$1"; zpty -r z >/dev/null; true'
        self.shell("zsh", "-fc", script, "zsh", line + "\t")
        return set((self.folder / "offers").read_text().replace("\\ ", " ").splitlines()) - {""}


if __name__ == "__main__":
    unittest.main()
