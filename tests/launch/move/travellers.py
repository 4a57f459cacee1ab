"""Jobs of traveller.c, which checks all its traffic, and the CRIU that moves them.

WEFT_CRIU names a CRIU for the tests too. MOVES sets the length of the random runs, and SEED their
choices.
"""

import os
import random
import re
import shlex
import subprocess

import pytest
from jobs import wait_until

from trees import BUILD

CRIU = os.environ.get("WEFT_CRIU", "criu")
TRANSPORTS = {
    "shm": {},
    "tcp": {"WEFT_TRANSPORTS": "tcp"},
    "fabric": {"WEFT_TRANSPORTS": "fabric", "WEFT_FABRIC_PROVIDER": "tcp;ofi_rxm"},
}
# More than a pipe and mpirun's one piece hold, so that some is always at every stage of its way.
INPUT = "".join(f"{number:0999}\n" for number in range(400))


def moves(usual):
    return int(os.environ.get("MOVES", usual))


def dice():
    return random.Random(int(os.environ.get("SEED", 1)))


def need_criu(shell):
    shell.need("unshare --pid --mount --fork --mount-proc true")
    shell.need(f"{CRIU} check")
    shell.environment["WEFT_CRIU"] = CRIU


def wrap_criu(shell, before):
    """From now on those lines of shell run first, whenever CRIU does."""
    shell.script("criu", f'#!/bin/bash\ncd {shell.folder}\n{before}\nexec {CRIU} "$@"\n')
    shell.environment["WEFT_CRIU"] = str(shell.folder / "criu")


class Job:
    """Its output goes to the files "out" and "err", which a restarted job adds to. It can run
    ./wait, which ends once there is a file named "go"."""

    def __init__(self, shell, command):
        self.shell = shell
        self.out = shell.folder / "out"
        self.err = shell.folder / "err"
        pid = shell.folder / "pid"
        pid.write_text("")
        self.out.touch()
        shell.script("wait", "#!/bin/sh\nuntil test -e go; do sleep 0.05; done\n")
        self.process = shell.start(f"echo $$ >pid; exec {command} >>out 2>>err")
        wait_until(lambda: pid.read_text().endswith("\n"))
        self.pid = pid.read_text().strip()

    def goes_on(self, lines=2):
        """Waits until it has printed so many more lines."""
        goal = self.out.read_text().count("\n") + lines
        wait_until(
            lambda: self.process.poll() is not None or self.out.read_text().count("\n") >= goal
        )
        assert self.process.poll() is None, self.err.read_text()

    def weft(self, command, words=""):
        return self.shell.run(f"weft {command} {self.pid} {words}")

    def must(self, command, words=""):
        result = self.weft(command, words)
        assert result.returncode == 0, result.stderr + self.err.read_text()
        return result

    def refuses(self, command, words, text):
        result = self.weft(command, words)
        assert result.returncode == 1 and text in result.stderr, result
        return result

    def signal(self, name):
        self.shell.output(f"kill -{name} {self.pid}")

    def status(self, seconds=30):
        try:
            return self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            pytest.fail(f"the job does not end:\n{self.err.read_text()}")


class Travellers(Job):
    def __init__(self, shell, options="", ranks=3, arguments="", wrapper="", command=None):
        self.ranks = ranks
        (shell.folder / "input").write_text(INPUT)
        program = shlex.quote(f"{BUILD}/tests/bin/launch_traveller")
        first = f"mpirun --migratable {options} -n {ranks} {wrapper} {program} {arguments} <input"
        super().__init__(shell, command or first)
        self.goes_on()

    def finish(self, prints_each_round_once=True, has_all_input=True):
        """Stops it, checks all that it has left, and returns the host of each rank."""
        folder = self.shell.folder
        (folder / "stop").touch()
        assert self.status() == 0, self.err.read_text()
        ends = re.findall(r"^rank (\d+) on (\S+): (\d+) rounds$", self.err.read_text(), re.M)
        assert sorted(int(rank) for rank, _, _ in ends) == list(range(self.ranks))
        (rounds,) = {int(rounds) for _, _, rounds in ends}
        for rank in range(self.ranks):
            written = (folder / f"rounds-{rank}").read_text()
            assert written == "".join(f"{number}\n" for number in range(rounds))
        if prints_each_round_once:
            assert self.out.read_text() == "".join(f"round {number}\n" for number in range(rounds))
        echo = (folder / "echo").read_text()
        assert echo == INPUT[: rounds * 1000] if has_all_input else INPUT.startswith(echo)
        return [host for _, host, _ in sorted(ends)]
