"""Jobs under gdb, under a stand-in for a parallel debugger, and under Valgrind."""

import os
import re
import signal
import subprocess

import pytest
from jobs import finish, messages, read_until, wait_until

from trees import BUILD, SOURCE

GDB = "gdb --nx --batch"
# What a parallel debugger does with the table, in gdb's own language.
SHOW_TABLE = """
set $rank = 0
while $rank < MPIR_proctable_size
  set $entry = MPIR_proctable[$rank]
  printf "entry %s %s\\n", $entry.host_name, $entry.executable_name
  eval "shell grep -az ^WEFT_RANK= /proc/%d/environ | tr '\\\\0' '\\\\n'", $entry.pid
  set $rank = $rank + 1
end
"""
ACTOR = f"{BUILD}/tests/bin/launch_actor"


@pytest.fixture(autouse=True)
def can_trace(shell):
    shell.need(f"{GDB} -ex run true")


def test_one_rank_stops_at_a_breakpoint_and_the_job_goes_on(shell):
    job = shell.start(
        "mpirun -n 3 --gdb 1 $actor init barrier check=1 finalize", stdin=subprocess.PIPE
    )
    job.stdin.write("break check\nrun\nprint (int)rank\ncontinue\nquit\n")
    result = finish(job)
    assert (result.returncode, messages(result)) == (0, []), result
    assert result.stdout.count(" in check (") == 1
    assert "$1 = 1\n" in result.stdout and "checked 3\n" in result.stdout


def test_a_deadlock_is_reported_and_left_for_gdb_to_look_at(shell):
    steps = "init 0:barrier finalize"
    job = shell.start(
        f"WEFT_DEADLOCK_DELAY=0.05 mpirun -n 2 --gdb 0 $actor {steps}", stdin=subprocess.PIPE
    )
    job.stdin.write("run\nbacktrace\nkill\nquit\n")
    job.stdin.flush()
    read_until(job.stderr.fileno(), "MPI_Barrier")
    for pid in shell.named("launch_actor"):
        with open(f"/proc/{pid}/status") as status:
            if "TracerPid:\t0\n" not in status.read():
                os.kill(pid, signal.SIGINT)
    result = finish(job)
    assert result.returncode != 0 and re.search(r"#\d+ .* in main ", result.stdout), result


def test_leaving_gdb_without_a_run_ends_the_job(shell):
    result = shell.run("mpirun -n 2 --gdb 1 $actor init barrier finalize")
    assert result.returncode == 1 and "rank 1 " in messages(result)[0], result


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("mpirun -n 2 --gdb $actor", 2, "it takes the rank to debug, as in --gdb 0"),
        ("mpirun -n 2 --gdb 2 $actor", 2, "--gdb is 2, but the job has ranks 0 to 1"),
        ("mpirun --gdb 0 --migratable $actor", 2, "both --migratable and --gdb"),
        ("mpirun -x PATH=/none --gdb 0 $actor", 127, "--gdb needs gdb, but it is not in PATH"),
    ],
)
def test_what_cannot_be_debugged_is_refused(shell, command, status, message):
    result = shell.run(command)
    assert result.returncode == status and message in result.stderr


def table_in(output):
    return re.findall(r"entry (\S+) (\S+)\nWEFT_RANK=(\d+)", output)


@pytest.mark.parametrize("hosts", ["", "-H a:2,b:1"])
def test_ranks_wait_in_init_while_the_debugger_reads_the_table(shell, login, hosts):
    start = "break main\nrun\nset MPIR_being_debugged = 1\nbreak MPIR_Breakpoint\ncontinue\n"
    state = "print MPIR_debug_state\nprint &MPIR_i_am_starter\nprint &MPIR_partial_attach_ok\n"
    shell.script("steps", f"{start}{state}{SHOW_TABLE}shell sleep 0.3; ls\ncontinue\n")
    steps = f"init system='touch {shell.folder}/began' check=1 finalize"
    output = shell.run(f"{GDB} -x steps --args mpirun {hosts} -n 3 $actor {steps}").stdout
    names = ["a", "a", "b"] if hosts else [os.uname().nodename] * 3
    assert table_in(output) == [(name, ACTOR, str(rank)) for rank, name in enumerate(names)], output
    assert "$1 = 1\n" in output and "\nsteps\n" in output and "began" not in output
    assert "checked 3\n" in output and "exited normally" in output


def test_a_debugger_that_attaches_later_finds_the_table(shell):
    (shell.folder / "program").symlink_to(ACTOR)
    job = shell.start("mpirun -n 2 ./program init until=stop finalize")
    shell.script("steps", SHOW_TABLE)
    shell.need(f"{GDB} --pid {job.pid} -ex 'print $pc'")
    found = []

    def has_table():
        found[:] = table_in(shell.run(f"{GDB} --pid {job.pid} -x steps").stdout)
        return found

    wait_until(has_table)
    assert [row[1:] for row in found] == [(f"{shell.folder}/./program", rank) for rank in "01"]
    (shell.folder / "stop").touch()
    assert finish(job).returncode == 0


@pytest.mark.parametrize("transport", ["", "WEFT_TRANSPORTS=tcp"])
def test_valgrind_finds_nothing_in_a_correct_program(shell, transport):
    shell.output(f"mpicc -g {SOURCE}/tests/launch/programs/fresh_buffers.c -o program")
    valgrind = "valgrind -q --leak-check=full --error-exitcode=9"
    assert shell.output(f"{transport} mpirun -n 2 {valgrind} ./program") == "right\n"


@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread"])
def test_a_sanitizer_finds_nothing_in_a_correct_program(shell, sanitizer):
    source = SOURCE / "tests/launch/programs/fresh_buffers.c"
    shell.output(f"mpicc -g -fsanitize={sanitizer} {source} -o program")
    assert shell.output("mpirun -n 2 ./program") == "right\n"
