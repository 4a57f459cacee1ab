"""Jobs that only seem stuck: they get one warning, `weft status` shows them, and they go on."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from corpus import SANITIZERS, lines_with

from trees import BUILD, run

IDLER = BUILD / "tests/bin/diagnose_idler"
HASTY = {"WEFT_DEADLOCK_DELAY": "0.01", "WEFT_STALL_WARNING": "0.3"}
RECEIVE = "MPI_Recv(source=0, tag=5, MPI_COMM_WORLD) at idler.c:... in receive"
LIMIT = 60


def until(condition):
    deadline = time.monotonic() + LIMIT
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Job:
    def __init__(self, folder, command, variables):
        self._folder = folder
        self._errors = folder / f"errors-{command[-1]}".replace("/", "-")
        with self._errors.open("w") as errors:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                env=os.environ | HASTY | variables,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stderr=errors,
            )

    def said(self, text):
        return lines_with(self._errors.read_text(), text)

    def await_words(self, text):
        until(lambda: self.said(text) or self.process.poll() is not None)
        assert self.said(text), self._errors.read_text()

    def status(self, *options):
        return run(BUILD / "bin/weft", "status", self.process.pid, *options).stdout

    def await_states(self, *states):
        def look():
            found = run(BUILD / "bin/weft", "status", "--json", self.process.pid, check=False)
            assert self.process.poll() is None, self._errors.read_text()
            status = json.loads(found.stdout or '{"ranks": []}')
            return status if [rank["state"] for rank in status["ranks"]] == [*states] else None

        return until(look)

    def let_go(self):
        (self._folder / "go").touch()

    def assert_ends_well(self, warnings):
        assert self.process.wait(LIMIT) == 0, self._errors.read_text()
        assert len(self.said("weft: ")) == warnings, self._errors.read_text()


@pytest.fixture
def start(tmp_path):
    jobs = []

    def start_job(*command, ranks=2, limit=LIMIT, **variables):
        mpirun = [BUILD / "bin/mpirun", "--timeout", limit, "-n", ranks] if ranks else []
        jobs.append(Job(tmp_path, [*mpirun, *command], variables))
        return jobs[-1]

    yield start_job
    for job in jobs:
        job.process.terminate()
        job.process.wait(LIMIT)


@pytest.mark.parametrize(
    ("way", "ranks", "row", "obstacle"),
    [
        ("sleep", 2, "rank 0 is not waiting in MPI", "is not waiting in MPI"),
        ("poll", 2, "rank 0 polls with MPI_Iprobe at idler.c:", "is polling"),
        ("slow", 1, "rank 0 polls with MPI_Iprobe at idler.c:", "is polling"),
        ("poll", 1, "rank 0 polls with MPI_Iprobe at idler.c:", "is polling"),
        ("thread", 2, f"ranks 0 and 1 {RECEIVE}", "has another thread"),
        ("thread", None, f"rank 0 {RECEIVE}", "has another thread"),
    ],
)
def test_a_stall_that_may_end_gets_one_warning(start, way, ranks, row, obstacle):
    job = start(IDLER, way, ranks=ranks)
    job.await_words(f"need not be a deadlock: rank 0 {obstacle}")
    assert job.said(row)
    job.let_go()
    job.assert_ends_well(warnings=1)


def test_a_harmless_stall_does_not_use_up_the_warning(start, tmp_path):
    job = start(IDLER, "twice")
    job.await_words("warning: rank 1 has waited")
    job.let_go()
    until(lambda: len(job.said("weft: warning")) == 2)
    (tmp_path / "go").unlink()
    job.assert_ends_well(warnings=2)


@pytest.mark.skipif(bool(SANITIZERS), reason="the sanitizers must be told of other stacks")
def test_a_stack_that_the_program_has_made_is_not_followed(start):
    job = start(IDLER, "fibre")
    job.await_words(f"rank 1 {RECEIVE}")
    job.let_go()
    job.assert_ends_well(warnings=1)


def test_a_thread_that_a_signal_handler_may_wake_is_not_stuck(start):
    job = start(IDLER, "signal")
    job.await_words("rank 0 has another thread")
    job.let_go()
    os.kill(job.await_states("waiting", "waiting")["ranks"][0]["pid"], signal.SIGUSR1)
    job.assert_ends_well(warnings=1)


def test_a_pe_that_waits_for_a_plain_store_is_not_stuck(start):
    job = start(BUILD / "tests/bin/diagnose_storer")
    job.await_words("rank 0 has another thread, a signal handler or a child process")
    job.let_go()
    job.assert_ends_well(warnings=1)


def test_a_server_is_not_stuck_at_its_port_nor_while_its_client_is_slow(start):
    server = start(IDLER, "serve")
    server.await_words("rank 0 waits for something outside the job")
    assert server.said("rank 0 MPI_Comm_accept() at idler.c:")
    client = start(IDLER, "call", ranks=1)
    until(lambda: "MPI_Barrier" in server.status())
    server.await_states("waiting", "waiting")
    server.let_go()
    server.assert_ends_well(warnings=1)
    client.assert_ends_well(warnings=0)


def test_status_shows_each_rank_and_leaves_the_job_unharmed(start):
    job = start(IDLER, "sleep", ranks=4, WEFT_STALL_WARNING="0")
    status = job.await_states("running", "waiting", "waiting", "waiting")
    assert (status["version"], status["job"], status["deadlock"]) == (1, job.process.pid, False)
    [wait] = status["ranks"][3]["waits"]
    assert "MPI_Recv(" in Path(wait["file"]).read_text().splitlines()[wait["line"] - 1]
    assert (wait["call"], wait["function"]) == ("MPI_Recv", "receive")
    assert wait["for"] == [{"what": "a message", "on": "MPI_COMM_WORLD", "rank": 0, "tag": 5}]

    stopped = status["ranks"][1]["pid"]
    os.kill(stopped, signal.SIGSTOP)
    job.await_states("running", "stopped", "waiting", "waiting")
    text = job.status()
    os.kill(stopped, signal.SIGCONT)
    assert text.startswith(f"job {job.process.pid}: 2 of 4 ranks wait in MPI")
    assert lines_with(text, f"rank 1 is stopped: process {stopped} on")
    assert lines_with(text, f"ranks 2 and 3 {RECEIVE}")
    job.let_go()  # rank 0 ends with the questions unread
    job.assert_ends_well(warnings=0)


def test_status_names_a_word_that_it_does_not_take():
    result = run(BUILD / "bin/weft", "status", "--xml", check=False)
    assert (result.returncode, '"--xml"' in result.stderr) == (2, True)


def test_the_time_limit_says_where_the_ranks_were(start):
    job = start(IDLER, "sleep", limit=6 if SANITIZERS else 2, WEFT_STALL_WARNING="0")
    assert job.process.wait(LIMIT) == 124
    assert job.said("time limit") and job.said("rank 0 is not waiting in MPI")
    assert job.said(f"rank 1 {RECEIVE}")


def test_a_deadlock_can_be_reported_and_left_alive(start):
    job = start(IDLER, "deadlock", WEFT_DEADLOCK="warn", WEFT_STALL_WARNING="0")
    job.await_words("The job is left as it is")
    assert job.await_states("waiting", "waiting")["deadlock"]
    assert len(job.said("weft: ")) == 1


def test_the_proof_can_be_turned_off(start):
    job = start(IDLER, "deadlock", WEFT_DEADLOCK="off")
    job.await_words("The job goes on.")
    assert not job.await_states("waiting", "waiting")["deadlock"]


def test_a_deadlock_is_left_to_a_debugger(start):
    seize, detach = 0x4206, 17
    ptrace = ctypes.CDLL(None).ptrace
    job = start(IDLER, "deadlock", ranks=1, WEFT_DEADLOCK_DELAY="3", WEFT_STALL_WARNING="0")
    rank = job.await_states("waiting")["ranks"][0]["pid"]
    if ptrace(seize, rank, None, None) != 0:
        pytest.skip("ptrace is not allowed here")
    try:
        job.await_words("The job is left as it is")
    finally:
        os.kill(rank, signal.SIGSTOP)
        with contextlib.suppress(ChildProcessError):
            os.waitpid(rank, 0)
        ptrace(detach, rank, None, None)
