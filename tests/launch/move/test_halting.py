"""Halting and resuming ranks where they are, and all else that needs no CRIU."""

import hashlib
import os
import signal
import time

import pytest
from jobs import finish, messages, wait_until
from travellers import TRANSPORTS, Job, Travellers, dice, moves

SPAWN = '"spawn=1 $actor init disconnect finalize"'


@pytest.mark.parametrize("arguments", ["", "threads"])
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_traffic_is_right_after_halts_at_random_moments(shell, transport, arguments):
    shell.environment |= TRANSPORTS[transport]
    job = Travellers(shell, arguments=arguments)
    chance = dice()
    for _ in range(moves(4)):
        time.sleep(chance.uniform(0, 0.03))
        assert "the ranks have connected anew" in job.must("migrate", "--in-place").stdout
    job.goes_on()
    job.finish()


def test_ranks_of_several_hosts_are_halted_within_their_wrappers(shell, login):
    job = Travellers(shell, "-H a:2,b:1", wrapper="timeout --foreground 100")
    for _ in range(2):
        job.must("migrate", "--in-place")
        job.goes_on()
    job.finish()


def actors(shell, steps, options="--migratable"):
    job = Job(shell, f"mpirun {options} -n 2 $actor {steps}")
    wait_until(lambda: job.out.read_text().count("ready") == 2)
    return job


def test_a_rank_that_is_away_from_mpi_is_halted_and_its_status_still_counts(shell):
    job = actors(shell, "init barrier ready system=./wait check finalize 1:exit=7")
    job.must("migrate", "--in-place")
    (shell.folder / "go").touch()
    assert job.status() == 7


@pytest.mark.parametrize(
    ("options", "steps", "text"),
    [
        ("", "init ready system=./wait finalize", "was not started with `mpirun --migratable`"),
        ("--migratable", "ready system=./wait init finalize", "is not in an MPI program"),
        ("--migratable", "init finalize ready system=./wait", "finished with it"),
        ("--migratable", f"init {SPAWN} disconnect ready system=./wait finalize", "has spawned"),
    ],
)
def test_a_job_that_cannot_be_halted_says_why_and_goes_on(shell, options, steps, text):
    job = actors(shell, steps, options)
    job.refuses("migrate", "--in-place", text)
    (shell.folder / "go").touch()
    assert job.status() == 0


def test_a_deadlock_is_found_though_one_rank_began_to_wait_before_a_halt(shell):
    shell.environment["WEFT_DEADLOCK_DELAY"] = "0.05"
    job = actors(shell, "init barrier ready 1:system=./wait 0:barrier finalize")
    time.sleep(0.5)
    job.must("migrate", "--in-place")
    assert "deadlock" not in job.err.read_text()
    (shell.folder / "go").touch()
    assert job.status() != 0 and "deadlock" in job.err.read_text()


def test_a_stopped_rank_makes_the_halt_fail_and_not_the_job(shell):
    shell.environment["WEFT_NETWORK_TIMEOUT"] = "0.5"
    job = Travellers(shell)
    rank = shell.named("launch_travelle")[0]
    os.kill(rank, signal.SIGSTOP)
    job.refuses("migrate", "--in-place", "did not come to rest")
    os.kill(rank, signal.SIGCONT)
    job.goes_on()
    job.finish()


def test_a_rank_that_dies_during_a_halt_ends_the_job_and_the_command(shell):
    job = Travellers(shell)
    rank = shell.named("launch_travelle")[0]
    os.kill(rank, signal.SIGSTOP)
    command = shell.start(f"weft migrate {job.pid} --in-place")
    assert "halting" in command.stderr.readline()
    job.refuses("migrate", "--in-place", "being moved or saved already")
    os.kill(rank, signal.SIGKILL)
    assert job.status() == 128 + signal.SIGKILL
    assert finish(command).returncode == 1


def test_what_is_missing_is_named_and_the_job_goes_on(shell, login):
    is_allowed = shell.run("unshare --pid --mount --fork --mount-proc true").returncode == 0
    lack = "cannot run /no/criu" if is_allowed else "takes root or CAP_SYS_ADMIN"
    shell.environment["WEFT_CRIU"] = "/no/criu"
    job = Travellers(shell, "-H a:2,b:1")
    job.refuses("checkpoint", "saved", lack)
    assert not (shell.folder / "saved/manifest").exists()
    job.refuses("migrate", "--from a --to c", lack)
    job.refuses("migrate", "--from c --to a", "no rank on c\n  a: ranks 0-1\n  b: rank 2")
    job.refuses("migrate", "--ranks 1-3 --to a", "the job has no rank 3")
    job.refuses("migrate", "--ranks 0,1 --to a", "on a already")
    job.refuses("checkpoint", "no/such/folder", "cannot make the folder")
    job.goes_on()
    job.finish()


def test_without_the_privilege_a_job_is_warned_and_can_still_be_halted(shell):
    without = "setpriv --bounding-set -sys_admin " if os.geteuid() == 0 else ""
    shell.need(f"{without}true")
    job = Job(
        shell, f"{without}mpirun --migratable -n 2 $actor init barrier ready system=./wait finalize"
    )
    wait_until(lambda: job.out.read_text().count("ready") == 2)
    assert "cannot be moved or saved" in job.err.read_text()
    job.refuses("checkpoint", "saved", "takes root or CAP_SYS_ADMIN")
    job.must("migrate", "--in-place")
    (shell.folder / "go").touch()
    assert job.status() == 0


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("weft migrate 1 --from a", "--to is missing"),
        ("weft migrate 1 --to a", "--from or --ranks is missing"),
        ("weft migrate 1 --from a --to", "--to needs a value"),
        ("weft migrate 1 --ranks 3-1 --to a", "no list of ranks"),
        ("weft migrate 1 --ranks 0-2000000000 --to a", "no list of ranks"),
        ("weft migrate 1 --in-place --to a", "moves nothing"),
        ("weft checkpoint 1", "the folder is missing"),
        ("weft restart", "the folder is missing"),
        ("weft restart nowhere", "nowhere holds no finished checkpoint"),
        ("mpirun --migratable --with-ft ulfm true", "cannot have both"),
        ("mpirun --checkpoint-on KILL saved true", "TERM, USR1"),
        ("mpirun --checkpoint-on TERM no/such/folder true", "cannot make the folder"),
    ],
)
def test_a_wrong_command_is_refused(shell, command, text):
    result = shell.run(command)
    assert result.returncode != 0 and text in result.stderr


def manifest(release, version=1, job="job images-0123456789abcdef 7 0 0 :YS5vdXQ"):
    body = f"weft-checkpoint {version}\nrelease {release}\n{job}\nrank 0 1 2 3 4 :\n"
    return f"{body}sum {hashlib.blake2b(body.encode(), digest_size=32).hexdigest()}\n"


def test_a_manifest_is_used_only_if_it_is_whole_and_of_this_version(shell):
    release = shell.output("weft --version").split()[1]
    (shell.folder / "saved").mkdir()
    file = shell.folder / "saved/manifest"
    sound = manifest(release)
    file.write_text(sound)
    assert "a.out" in shell.output("weft restart saved --dry-run")
    assert "has 1 ranks" in shell.run("weft restart saved -n 2").stderr
    assert "holds the checkpoint of another job" in (
        shell.run("mpirun --checkpoint-on TERM saved true").stderr
    )

    faults = [(sound[:size], "is damaged") for size in range(0, len(sound), 23)]
    faults += [
        (sound[:-1], "is damaged"),
        (sound.replace(" 7 ", " 8 "), "its checksum is wrong"),
        (manifest(release, version=2), "has version 2 of the format"),
        (manifest("0.0.0"), "was written by Weft 0.0.0"),
        (manifest(release, job="job ../elsewhere 7 0 0 :"), "describes no job"),
        (manifest(release, job="job"), "line 3 makes no sense"),
    ]
    for text, complaint in faults:
        file.write_text(text)
        result = shell.run("weft restart saved")
        (message,) = messages(result)
        assert result.returncode != 0 and str(file) in message and complaint in message
