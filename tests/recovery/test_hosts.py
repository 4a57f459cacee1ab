"""Ranks die in jobs over the fabric and across hosts, and whole hosts are lost."""

import os
import signal
import subprocess

import pytest
from kills import FABRIC, assert_agreed, seeds, words_for

from cluster import PATH, Cluster, obstacle
from trees import BUILD, run

MPIRUN = [BUILD / "bin/mpirun", "--timeout", 60]
FAILURES = BUILD / "tests/bin/recovery_failures"


@pytest.fixture
def cluster():
    if reason := obstacle():
        pytest.skip(reason)
    with Cluster(3, slots=2) as hosts:
        yield hosts


def start(cluster, *words, **variables):
    return subprocess.Popen(
        [*cluster.prefix("login", cluster.folder), *map(str, [*MPIRUN, *words])],
        env={"PATH": PATH} | cluster.environment | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(job):
    out, err = job.communicate(timeout=70)
    return subprocess.CompletedProcess(job.args, job.returncode, out, err)


def test_the_survivors_of_random_kills_agree_over_the_fabric(tmp_path):
    for seed in seeds(2):
        assert_agreed(seed, run(*MPIRUN, *words_for(seed), check=False, cwd=tmp_path, **FABRIC))


def test_the_survivors_of_random_kills_agree_across_hosts(cluster):
    for seed in seeds(3):
        assert_agreed(seed, finish(start(cluster, *words_for(seed))))


def signal_agent(number):
    def send(cluster, node):
        for pid, name in cluster.processes(node).items():
            if name == "weft-agent":
                os.kill(pid, number)

    return send


@pytest.mark.parametrize(
    ("lose", "variables"),
    [
        (Cluster.cut_power, {"WEFT_NETWORK_TIMEOUT": "2"}),
        (Cluster.cut_power, {"WEFT_NETWORK_TIMEOUT": "2"} | FABRIC),
        (signal_agent(signal.SIGKILL), {}),
        (signal_agent(signal.SIGTERM), {}),
    ],
    ids=["power", "power-fabric", "kill", "terminate"],
)
def test_the_job_goes_on_without_a_lost_host(cluster, lose, variables):
    job = start(cluster, "--with-ft", "ulfm", "-n", 6, FAILURES, "until_a_failure", **variables)
    assert [job.stdout.readline() for _ in range(6)] == ["ready\n"] * 6
    lose(cluster, "node2")
    result = finish(job)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("4 are left\n") == 4
    assert "node2" in result.stderr and "The job goes on without rank" in result.stderr
