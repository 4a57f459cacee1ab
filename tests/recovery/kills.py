"""Runs random_kills.c, and checks that its ranks agree. KILL_RUNS sets the number of seeds."""

import os
import re

from trees import BUILD

PROGRAM = BUILD / "tests/bin/recovery_random_kills"
FABRIC = {"WEFT_TRANSPORTS": "fabric", "WEFT_FABRIC_PROVIDER": "tcp;ofi_rxm"}


def seeds(usual):
    first = int(os.environ.get("KILL_SEED", "0"))
    return range(first, first + int(os.environ.get("KILL_RUNS", usual)))


def words_for(seed):
    return ["--with-ft", "ulfm", "-n", 3 + seed % 5, PROGRAM, seed]


def assert_agreed(seed, result):
    """Also those that died later must have had the same outcomes."""
    story = f"seed {seed}:\n{result.stdout}{result.stderr}"
    assert result.returncode == 0, story
    lines = [line.split() for line in result.stdout.splitlines()]
    spared = {int(words[1]) for words in lines if words[0] == "spared"}
    finished = {int(words[1]): tuple(words[2:]) for words in lines if words[0] == "finished"}
    killed = {int(rank) for rank in re.findall(r"rank (\d+) on \S+ was killed by SIGKILL", story)}
    assert spared and spared <= finished.keys() - killed, story
    assert killed | finished.keys() == set(range(3 + seed % 5)), story
    assert result.stderr.count("weft: ") == len(killed), story
    assert len(set(finished.values())) == 1, story
    count, members = map(int, finished[min(spared)])
    assert all(members >> rank & 1 for rank in finished), story
    outcomes = {tuple(words) for words in lines if words[0].isdigit()}
    assert sorted(int(words[0]) for words in outcomes) == list(range(count)), story
