"""Migrations between hosts that are namespaces, with CRIU."""

import contextlib
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest
from clusters import enter, make_cluster
from jobs import finish, wait_until
from travellers import TRANSPORTS, Job, Travellers, dice, moves, need_criu, wrap_criu

from trees import BUILD


@contextlib.contextmanager
def cluster_for(shell, hosts, on="login"):
    need_criu(shell)
    with make_cluster(hosts, slots=2) as cluster:
        enter(shell, cluster, on)
        yield cluster
        wait_until(lambda: not cluster.processes())


# Without WEFT_TRANSPORTS, pairs change between shared memory and TCP as they meet and part.
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_traffic_is_right_after_migrations_at_random_moments(shell, transport):
    shell.environment |= TRANSPORTS[transport]
    with cluster_for(shell, 3, on="node1") as cluster:
        job = Travellers(shell, ranks=4, arguments="threads")
        hosts = ["node1", "node1", "node2", "node2"]
        chance = dice()
        for _ in range(moves(3)):
            time.sleep(chance.uniform(0, 0.2))
            rank = chance.randrange(4)
            to = chance.choice([node for node in cluster.nodes if node != hosts[rank]])
            if chance.random() < 0.5:
                job.must("migrate", f"--ranks {rank} --to {to}")
                hosts[rank] = to
            else:
                job.must("migrate", f"--from {hosts[rank]} --to {to}")
                hosts = [to if host == hosts[rank] else host for host in hosts]
        job.goes_on()
        assert job.finish() == hosts


def test_a_host_that_has_been_drained_can_be_switched_off(shell):
    shell.environment["WEFT_NETWORK_TIMEOUT"] = "3"
    with cluster_for(shell, 3) as cluster:
        job = Travellers(shell)
        result = job.must("migrate", "--from node1 --to node3")
        assert result.stdout.startswith("moved ranks 0-1 (")
        assert "sending" in result.stderr and "restoring on node3" in result.stderr
        wait_until(lambda: not cluster.processes("node1"))
        cluster.cut_power("node1")
        job.goes_on()
        assert job.finish() == ["node3", "node3", "node2"]


# Each stops CRIU at one moment: on which host, in which of its commands, and at which of its hooks.
STEPS = [
    ("to", "check", "start"),
    ("from", "dump", "start"),
    ("to", "page-server", "start"),
    ("from", "dump", "post-dump"),
    ("to", "restore", "start"),
    ("to", "restore", "pre-restore"),
    ("to", "restore", "post-restore"),
    ("to", "restore", "post-resume"),
]
GATE = """#!/bin/sh
hold=FOLDER/hold-$(hostname)-$gated-${CRTOOLS_SCRIPT_ACTION:-start}
test -e $hold && touch FOLDER/held
while test -e $hold; do sleep 0.05; done
"""


@contextlib.contextmanager
def held_at(shell, job, step, to):
    """Starts to move the ranks of node1, and lets it go on only after the block."""
    side, command, hook = step
    hold = shell.folder / f"hold-{to if side == 'to' else 'node1'}-{command}-{hook}"
    hold.touch()
    asker = shell.start(f"weft migrate {job.pid} --from node1 --to {to}")
    wait_until((shell.folder / "held").exists)
    yield asker
    hold.unlink()
    (shell.folder / "held").unlink()


def gate_criu(shell):
    shell.script("gate", GATE.replace("FOLDER", str(shell.folder)))
    wrap_criu(shell, 'export gated=$1; ./gate; set -- "$@" --action-script "$PWD/gate"')


def kill_processes(cluster, host):
    for pid in cluster.processes(host):
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


# A loss of power takes a timeout to notice, so only the long run tries it at every step.
@pytest.mark.parametrize("cuts_power", [False, True])
def test_the_death_of_the_destination_at_any_step_leaves_the_job_right(shell, cuts_power):
    steps = STEPS[2:3] if cuts_power and "MOVES" not in os.environ else STEPS
    shell.environment["WEFT_NETWORK_TIMEOUT"] = "4"
    with cluster_for(shell, 2 + len(steps)) as cluster:
        gate_criu(shell)
        job = Travellers(shell)
        for step, to in zip(steps, cluster.nodes[2:], strict=True):
            with held_at(shell, job, step, to) as asker:
                cluster.cut_power(to) if cuts_power else kill_processes(cluster, to)
            result = finish(asker)
            assert result.returncode == 1 and "nothing was moved" in result.stderr, (step, result)
            job.goes_on()
        job.must("migrate", "--from node2 --to node1")
        assert job.finish() == ["node1"] * 3


def test_a_destination_with_ranks_of_its_own_outlives_a_failed_or_interrupted_arrival(shell):
    with cluster_for(shell, 2) as cluster:
        gate_criu(shell)
        job = Travellers(shell)
        (agent,) = (pid for pid, name in cluster.processes("node2").items() if name == "weft-agent")

        def children():
            return set(Path(f"/proc/{agent}/task/{agent}/children").read_text().split())

        before = children()
        with held_at(shell, job, STEPS[6], "node2") as asker:
            for pid in children() - before:
                with contextlib.suppress(OSError):
                    os.kill(int(pid), signal.SIGKILL)
        assert finish(asker).returncode == 1
        job.goes_on()
        with held_at(shell, job, STEPS[2], "node2") as asker:
            for pid, name in cluster.processes("login").items():
                if name == "weft":
                    os.kill(pid, signal.SIGINT)
            job.goes_on()
        job.refuses("migrate", "--from node1 --to node9", "cannot log in to node9")
        job.goes_on()
        wait_until(lambda: children() == before)
        assert job.finish() == ["node1", "node1", "node2"]


MELT = """
units lj
atom_style atomic
lattice fcc 0.8442
region box block 0 8 0 8 0 8
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
dump 1 all custom 500 ${name}.dump id x y z
dump_modify 1 sort id format float %.17g
thermo 50
thermo_style custom step temp pe press
thermo_modify format float %.17g flush yes
run 4000
"""


@pytest.mark.skipif("MOVES" not in os.environ, reason="a long run; MOVES asks for those")
def test_lammps_ends_with_the_numbers_of_an_undisturbed_run(shell):
    if not shutil.which("lmp") or not (BUILD / "lib/weft/openmpi/libmpi.so.40").exists():
        pytest.skip("this needs Debian's lammps, and Weft's library for Open MPI's programs")

    def start(name, options="--migratable"):
        job = Job(shell, f"mpirun {options} -n 4 lmp -var name {name} -log {name}.log <melt")
        job.goes_on(45)
        return job

    def numbers(job, name):
        assert job.status(300) == 0, job.err.read_text()
        log = (shell.folder / f"{name}.log").read_text()
        rows = re.findall(r"^ *\d+ +[-\d.]+ +[-\d.]+ +[-\d.]+ *$", log, re.M)
        assert len(rows) == 81
        return rows, (shell.folder / f"{name}.dump").read_text()

    (shell.folder / "melt").write_text(MELT)
    with cluster_for(shell, 4) as cluster:
        undisturbed = numbers(start("calm"), "calm")

        job = start("moved")
        job.must("migrate", "--from node1 --to node3")
        job.goes_on()
        job.must("migrate", "--from node2 --to node3")
        assert numbers(job, "moved") == undisturbed

        job = start("saved")
        job.must("checkpoint", "saved")
        job.goes_on(12)
        job.signal("KILL")
        wait_until(lambda: not cluster.processes())
        assert numbers(Job(shell, "weft restart saved -H node3:1,node4:3"), "saved") == undisturbed
