"""Runs jobs under --profile, and reads what they leave."""

import json
from pathlib import Path

from trees import BUILD

PROGRAMS = Path(__file__).parent / "programs"
PROFILED = BUILD / "tests/bin/profiled_standard"


def read(shell, name):
    return json.loads((shell.folder / name).read_text(encoding="utf-8"))


def profile_of(shell, words):
    """`words` follow mpirun's options. The profile also gets the summary."""
    result = shell.run(f"mpirun --profile-output out {words}")
    assert result.returncode == 0, result
    return read(shell, "out.json") | {"summary": result.stderr}


def line_of(mark, program="profiled.c"):
    lines = (PROGRAMS / program).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if f"site: {mark} " in line + " ")
    return f"{program}:{number}"


def calls_in(profile):
    return {call["call"]: call for call in profile["calls"]}


def positions(profile, call):
    return {site["position"]: site["calls"] for site in profile["sites"] if site["call"] == call}


def traffic(profile):
    """The messages and bytes of each pair that has any."""
    return {(a, b): (n, size) for a, b, n, size, _ in profile["traffic"]["pairs"] if n > 0}


def files(shell):
    return sorted(path.name for path in shell.folder.iterdir())
