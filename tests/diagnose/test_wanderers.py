"""Random correct programs get no false report, however they are delayed. WANDERERS is how many."""

import contextlib
import os
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cluster import PATH, Cluster, obstacle
from trees import BUILD

COUNT = int(os.environ.get("WANDERERS", "8"))
STEPS = 60
LIMIT = 100
HASTY = {"WEFT_DEADLOCK_DELAY": "0.002", "WEFT_SPIN_US": "0"}
FABRIC = {"WEFT_TRANSPORTS": "fabric", "WEFT_FABRIC_PROVIDER": "tcp;ofi_rxm"}
WAYS = [
    {},
    {"WEFT_CHECK": "1"},
    {"WEFT_TRANSPORTS": "tcp"},
    {"WEFT_SHARED_WINDOWS": "0", "WEFT_PROGRESS_THREAD": "1"},
    FABRIC,
]


def family_of(process):
    family = [process]
    for member in family:
        with contextlib.suppress(OSError):
            family += map(int, Path(f"/proc/{member}/task/{member}/children").read_text().split())
    return family


def stop_one_for_a_moment(job, chance):
    with contextlib.suppress(ProcessLookupError):
        victim = os.pidfd_open(chance.choice(family_of(job.pid)))
        try:
            signal.pidfd_send_signal(victim, signal.SIGSTOP)
            time.sleep(chance.uniform(0, 0.08))
            signal.pidfd_send_signal(victim, signal.SIGCONT)
        finally:
            os.close(victim)


def wander(seed, folder, variables, hold_up, prefix=()):
    chance = random.Random(seed)
    ranks = chance.randint(2, 4)
    command = [BUILD / "bin/mpirun", "--timeout", LIMIT, "-n", ranks]
    command += [BUILD / "tests/bin/diagnose_wander", seed, STEPS]
    with subprocess.Popen(
        [*prefix, *map(str, command)],
        env={"PATH": PATH} | HASTY | variables,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as job:
        while job.poll() is None:
            hold_up(job, chance)
            time.sleep(chance.uniform(0, 0.2))
        out, err = job.communicate()
    story = f"seed {seed} with {variables}:\n{out}{err}"
    assert out.count("has finished") == err.count("tag=32000") == ranks, story
    assert job.returncode == 35, story


def test_ranks_and_launchers_that_are_stopped(tmp_path):
    def one(seed):
        wander(seed, tmp_path, WAYS[seed % len(WAYS)], stop_one_for_a_moment)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(one, range(COUNT)))


def test_messages_that_are_held_up_while_questions_get_through():
    if reason := obstacle():
        pytest.skip(reason)
    with Cluster(2, networks=2) as cluster:

        def lose_packets(_job, chance):
            cluster.drop("node2", "eth1")
            time.sleep(chance.uniform(0, 0.05))
            cluster.restore("node2", "eth1")
            time.sleep(0.3)

        prefix = cluster.prefix("login", cluster.folder)
        variables = cluster.environment | {"WEFT_INTERFACES": "eth1"}
        for seed in range(COUNT // 4):
            way = FABRIC | {"WEFT_FABRIC_DEVICES": "eth1"} if seed % 4 in (1, 2) else {}
            wander(seed, cluster.folder, variables | way, lose_packets, prefix)
