"""How a job of plain processes ends: by a failure, a signal or the time limit."""

import os
import signal
import sys

import pytest
from jobs import finish, messages, read_lines, stat_of, wait_until

WAITS = "sh -c 'echo ready; exec sleep 100'"
DEAF = "sh -c 'trap \"\" TERM; echo ready; exec sleep 100'"
HEARS_USR1 = "sh -c 'trap \"echo got; kill \\$!\" USR1; sleep 100 & echo ready; wait; :'"


def start_ready(shell, options, ranks=2):
    job = shell.start(f"exec mpirun -n {ranks} {options}")
    read_lines(job, ranks)
    return job


def test_the_first_failure_sets_the_status_and_gets_the_only_message(shell):
    second = "sh -c 'trap \"exit 9\" TERM; sleep 100 & wait'"
    result = shell.run(f"mpirun -n 2 {second} : -n 1 sh -c 'printf why >&2; exit 7'")
    assert result.returncode == 7
    assert result.stderr == f"why\nweft: rank 2 on {os.uname().nodename} exited with status 7\n"


def test_a_signal_is_named(shell):
    result = shell.run("ulimit -c 0; mpirun -n 1 sleep 100 : -n 1 sh -c 'kill -SEGV $$'")
    assert result.returncode == 139
    assert messages(result)[0].startswith("rank 1 was killed by SIGSEGV (signal 11")


def test_statuses_survive_an_ignored_sigchld(shell):
    assert shell.run("env --ignore-signal=CHLD mpirun -n 2 sh -c 'exit 5'").returncode == 5


@pytest.mark.parametrize("command", ["mpirun --timeout 0.2", "MPIEXEC_TIMEOUT=0.2 mpirun"])
def test_the_time_limit_ends_the_job(shell, command):
    result = shell.run(f"{command} -n 2 sleep 100")
    assert result.returncode == 124
    assert messages(result) == ["the job has reached its time limit of 0.2 s; ending it"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_ends_the_job_and_no_rank_is_blamed(shell, number, send):
    job = start_ready(shell, f"--grace 100 {WAITS}")
    send(job.pid, number)
    result = finish(job)
    assert result.returncode == (-number if number == signal.SIGINT else 128 + number)
    assert messages(result) == [f"mpirun got {number.name}; ending the job"]


def test_ranks_behind_a_wrapper_can_save_their_work_in_the_grace_time(shell):
    shell.script(
        "save",
        "#!/bin/sh\ntrap 'sleep 1.2; echo saved; exit' TERM\nsleep 100 &\necho ready\nwait",
    )
    job = start_ready(shell, "--grace 20 sh -c './save; true'")
    job.terminate()
    result = finish(job)
    assert (result.returncode, result.stdout) == (143, "saved\nsaved\n")


@pytest.mark.parametrize("option", ["--grace 0.1", "-x WEFT_GRACE=0.1"])
def test_ranks_are_killed_when_the_grace_time_is_over(shell, option):
    job = start_ready(shell, f"{option} {DEAF}")
    job.terminate()
    assert job.wait(4) == 143  # the default is 5 s


def test_sigusr1_is_passed_on(shell):
    job = start_ready(shell, HEARS_USR1)
    job.send_signal(signal.SIGUSR1)
    result = finish(job)
    assert (result.returncode, result.stdout) == (0, "got\ngot\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_to_the_group_reaches_a_rank_only_by_way_of_the_agent(shell, number):
    shell.script(
        "listen",
        f"""#!{sys.executable}
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [{number:d}])
print("ready", flush=True)
print(signal.sigwaitinfo([{number:d}]).si_pid == os.getppid())
""",
    )
    job = start_ready(shell, "./listen")
    os.killpg(job.pid, number)
    assert finish(job).stdout == "True\nTrue\n"


def test_sigusr1_to_both_of_mpiruns_processes_is_passed_on(shell):
    job = start_ready(shell, HEARS_USR1)
    (agent,) = shell.named("weft-agent")
    os.kill(agent, signal.SIGSTOP)  # so that the first is still unread when the second comes
    wait_until(lambda: stat_of(agent)[1][0] == "T")
    os.kill(agent, signal.SIGUSR1)
    job.send_signal(signal.SIGUSR1)
    wait_until(lambda: stat_of(job.pid)[1][0] == "S")
    os.kill(agent, signal.SIGCONT)
    assert finish(job).stdout == "got\ngot\n"


def test_under_nohup_a_hangup_does_nothing(shell):
    wait = "sh -c 'echo ready; until test -e go; do sleep 0.02; done; echo done'"
    job = shell.start(f"exec nohup mpirun -n 2 {wait}")
    read_lines(job, 2)
    os.killpg(job.pid, signal.SIGHUP)
    (shell.folder / "go").touch()
    result = finish(job)
    assert (result.returncode, result.stdout) == (0, "done\ndone\n")


def test_stopping_mpirun_stops_the_ranks(shell):
    job = shell.start(f"exec mpirun -n 2 setsid {WAITS}", start_new_session=False, process_group=0)
    wait_until(lambda: len(shell.named("sleep")) == 2)
    everyone = [job.pid, *shell.named("sleep")]
    job.send_signal(signal.SIGTSTP)
    wait_until(lambda: {stat_of(pid)[1][0] for pid in everyone} == {"T"})
    job.send_signal(signal.SIGCONT)
    wait_until(lambda: {stat_of(pid)[1][0] for pid in everyone} == {"S"})
    job.terminate()
    assert finish(job).returncode == 143


def test_what_ranks_leave_running_is_ended(shell):
    result = shell.run("mpirun -n 2 sh -c 'setsid sleep 100 &'")
    assert result.returncode == 0
    assert messages(result) == ["the ranks have ended; ending the processes that they left running"]


def test_children_that_mpirun_was_born_with_are_not_the_jobs(shell):
    job = shell.start(f"tail -f /dev/null >/dev/null 2>&1 & exec mpirun -n 1 {WAITS}")
    read_lines(job, 1)
    wait_until(lambda: shell.named("tail"))
    os.kill(shell.named("weft-agent")[0], signal.SIGKILL)
    assert finish(job).returncode == 137
    (bystander,) = shell.named("tail")
    os.kill(bystander, signal.SIGKILL)
    wait_until(lambda: not shell.processes())


def test_mpirun_cleans_up_where_proc_shows_other_ids(shell):
    shell.need("unshare -Urpf true")
    job = "mpirun -n 2 sh -c 'setsid sleep 100 & exit 3'"
    result = shell.run(f'unshare -Urpf sh -c "{job}"')
    assert result.returncode == 3
    assert len(messages(result)) == 1
