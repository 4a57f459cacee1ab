"""Builds and runs the wrong programs in the folders here, and reads what they expect.

A program says that in comment lines:

    RUN: -n 2 --check     mpirun's options, or "alone" for no mpirun; the default is -n 2
    BUILD: -O2 -pthread   the compiler's options, beside -g
    ENV: NAME=VALUE
    STATUS: 35            the default is any but 0
    SAYS: TEXT            a line of stderr has it
    HERE: TEXT            a line of stderr has it, and the file and line of the next statement
    NEVER: TEXT           no line of stderr has it
    PRINTS: TEXT          a line of stdout has it
    ALSO: hosts mpich     further ways to run it: tcp fabric hosts mpich openmpi
    UNLESS: thread        the sanitizers under which it cannot work

In a text, any run of blanks stands for any other, and "..." for anything.
"""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cluster import PATH
from trees import BUILD, run

FOLDER = Path(__file__).parent
COMPILERS = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpifort"}
PEER_LIBRARIES = {"mpich": "libmpi.so.12", "openmpi": "libmpi.so.40"}
TRANSPORTS = {
    "tcp": {"WEFT_TRANSPORTS": "tcp"},
    "fabric": {"WEFT_TRANSPORTS": "fabric", "WEFT_FABRIC_PROVIDER": "tcp;ofi_rxm"},
}
SANITIZERS = re.search(r"^WEFT_SANITIZE:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]
MARK = re.compile(r"\s*(?://|!) (RUN|BUILD|ENV|STATUS|SAYS|HERE|NEVER|PRINTS|ALSO|UNLESS): (.*)")
LIMIT = 60
TIMED_OUT = 124


def lines_with(output, text):
    pattern = ".*".join(re.escape(piece) for piece in " ".join(text.split()).split("..."))
    return [line for line in output.splitlines() if re.search(pattern, " ".join(line.split()))]


@dataclass(frozen=True)
class Case:
    source: Path
    way: str = "plain"

    def __str__(self):
        return f"{self.source.parent.name}/{self.source.stem}-{self.way}"

    def marks(self, name):
        """Each of its texts, with the number of the next line that is no comment."""
        lines = self.source.read_text().splitlines()
        code = [n for n, line in enumerate(lines, 1) if not line.lstrip().startswith(("//", "!"))]
        for number, line in enumerate(lines, 1):
            if (match := MARK.fullmatch(line)) and match[1] == name:
                yield match[2], next((n for n in code if n > number), 0)

    def words(self, name):
        return [word for text, _ in self.marks(name) for word in text.split()]

    def peer_library(self):
        return BUILD / "lib/weft" / self.way / PEER_LIBRARIES[self.way]

    def obstacle(self):
        if set(self.words("UNLESS")) & set(SANITIZERS.split(",")):
            return f"it cannot work under -fsanitize={SANITIZERS}"
        if self.source.suffix == ".f90" and not (BUILD / "include/mpif.h").exists():
            return "Fortran is not built"
        if self.way in PEER_LIBRARIES and not self.peer_library().exists():
            return "the peers' binary interfaces are not built"
        return None

    def build(self, folder):
        compiler, libraries = [BUILD / "bin" / COMPILERS[self.source.suffix]], []
        if "<shmem.h>" in self.source.read_text():
            compiler = [BUILD / "bin/oshcc"]
        elif self.way in PEER_LIBRARIES:
            compiler = ["cc", f"-I{BUILD}/include/weft/{self.way}"]
            libraries = [self.peer_library(), f"-Wl,-rpath,{self.peer_library().parent}"]
        program = folder / self.source.stem
        options = ["-g", *self.words("BUILD"), "-o", program]
        run(*compiler, self.source, *libraries, *options, cwd=folder)
        return program

    def run(self, parent, cluster=None):
        folder = parent / str(self)
        folder.mkdir(parents=True)
        command = [self.build(folder)]
        if (options := self.words("RUN") or ["-n", "2"]) != ["alone"]:
            command = [BUILD / "bin/mpirun", "--timeout", LIMIT, *options, *command]
        variables = {name: v for name, v in os.environ.items() if name.endswith("SAN_OPTIONS")}
        variables |= {"PATH": PATH, "WEFT_DEADLOCK_DELAY": "0.05"} | TRANSPORTS.get(self.way, {})
        variables |= dict(word.split("=", 1) for word in self.words("ENV"))
        if self.way == "hosts":
            command = [*cluster.prefix("login", folder), *command]
            variables |= cluster.environment
        return subprocess.run(
            [str(word) for word in command],
            env=variables,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=LIMIT + 20,
        )

    def faults_in(self, result):
        statuses = [int(word) for word in self.words("STATUS")]
        status = result.returncode
        if (status not in statuses) if statuses else (status in (0, TIMED_OUT)):
            yield f"the status is {status}"
        if not [*self.marks("SAYS"), *self.marks("HERE")]:
            yield "it expects no report"
        for name, output in ("SAYS", result.stderr), ("PRINTS", result.stdout):
            yield from (f"no {t!r}" for t, _ in self.marks(name) if not lines_with(output, t))
        yield from (f"has {t!r}" for t, _ in self.marks("NEVER") if lines_with(result.stderr, t))
        for text, number in self.marks("HERE"):
            place = rf"\b{re.escape(self.source.name)}:{number}\b"
            if not any(re.search(place, line) for line in lines_with(result.stderr, text)):
                yield f"no {text!r} at line {number}"


def cases(*ways):
    sources = sorted(path for path in FOLDER.glob("wrong/*/*") if path.suffix in COMPILERS)
    every = [Case(path, way) for path in sources for way in ["plain", *Case(path).words("ALSO")]]
    assert {case.way for case in every} <= {"plain", "hosts", *TRANSPORTS, *PEER_LIBRARIES}
    return [case for case in every if case.way in ways]


class Batch:
    """Runs several of the selected tests' cases at a time, since they mostly sleep."""

    def __init__(self, request, folder, cluster=None):
        mine = [item for item in request.session.items if item.module is request.module]
        chosen = [item.callspec.params["case"] for item in mine]
        self._pool = ThreadPoolExecutor(4)
        self._results = {
            case: self._pool.submit(case.run, folder, cluster)
            for case in chosen
            if not case.obstacle()
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._pool.shutdown(cancel_futures=True)

    def check(self, case):
        result = self._results[case].result()
        faults = list(case.faults_in(result))
        assert not faults, "\n".join([*faults, result.stdout, result.stderr])
