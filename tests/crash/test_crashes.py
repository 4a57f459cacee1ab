"""A crash gets one report, and changes nothing else about how a program dies."""

import re
import signal
from pathlib import Path

import pytest
from jobs import messages

SOURCE = Path(__file__).with_name("crasher.c").read_text().splitlines()
KILLED = "was killed by SIGSEGV (signal 11: Segmentation fault)"


def place(mark):
    (number,) = [n for n, line in enumerate(SOURCE, 1) if line.endswith(mark)]
    return f"crasher.c:{number}"


REPORT = f"rank 1 {KILLED} at {place('// the line')}"


@pytest.fixture(autouse=True)
def no_core_files(shell):
    shell.prefix = ["prlimit", "--core=0:"]


@pytest.mark.parametrize("how", ["fault", "threads", "chain"])
def test_a_fault_is_reported_once_with_its_line(shell, how):
    result = shell.run(f"mpirun -n 3 $crasher {how}")
    assert (result.returncode, messages(result)) == (139, [REPORT])
    assert ("passing it on" in result.stderr) == (how == "chain")


def test_a_wrapper_cannot_hide_it(shell):
    result = shell.run("mpirun -n 2 sh -c '$crasher fault 2>/dev/null; true'")
    assert (result.returncode, messages(result)) == (139, [REPORT])


def test_ranks_that_crash_alike_share_the_report(shell):
    result = shell.run("mpirun -n 4 $crasher all")
    assert result.stderr.count("Backtrace:") == 1
    assert re.search(r"\n  Ranks 0-3 on \S+ ended in this way.\n$", result.stderr)


@pytest.mark.parametrize("when", ["before", "after"])
def test_the_programs_own_handler_has_the_signal(shell, when):
    assert shell.output(f"mpirun -n 2 $crasher {when}") == "recovered\n"


def test_a_handler_that_is_put_back_with_signal_swallows_nothing(shell):
    result = shell.run("mpirun -n 2 $crasher restore")
    assert (result.returncode, messages(result)) == (
        134,
        ["rank 1 was killed by SIGABRT (signal 6: Aborted)"],
    )


def test_the_programs_handlers_have_room_on_the_second_stack(shell):
    assert shell.output("mpirun -n 2 $crasher deep") == ""


def test_a_crash_that_a_script_has_got_over_is_not_blamed_later(shell):
    script = "$actor init finalize raise=6; $actor init exit=3"
    assert shell.run(f"mpirun -n 1 sh -c '{script}'").returncode == 3


def test_a_forked_childs_crash_is_not_the_ranks(shell):
    result = shell.run("mpirun -n 2 $crasher child")
    assert messages(result) == ["rank 1 exited with status 5 without calling MPI_Finalize"]


def test_a_setting_leaves_the_signals_alone(shell):
    result = shell.run("WEFT_CRASH_HANDLER=0 mpirun -n 2 $crasher fault")
    assert (result.returncode, messages(result)) == (139, [f"rank 1 {KILLED}"])


def test_abort_names_its_line(shell):
    result = shell.run("mpirun -n 2 $crasher abort")
    assert messages(result) == [f"rank 1 called MPI_Abort with code 3 at {place('// the abort')}"]


def test_without_debug_information_there_are_functions(shell):
    result = shell.run("strip -g $crasher -o plain; mpirun -n 2 ./plain fault")
    assert messages(result) == [f"rank 1 {KILLED}"]
    assert re.findall(r"plain\+0x\w+ in (\w+)", result.stderr) == ["fault", "misbehave", "main"]


def test_debug_information_may_lie_beside_the_program(shell):
    shell.output("objcopy --only-keep-debug $crasher bare.debug")
    shell.output("objcopy -S --add-gnu-debuglink=bare.debug $crasher bare")
    assert messages(shell.run("mpirun -n 2 ./bare fault")) == [REPORT]


def test_a_program_that_was_built_anew_gets_no_wrong_lines(shell):
    shell.script("swap", '#!/bin/bash\nexec 9<old; rm old; cp "$crasher" old; exec /dev/fd/9 fault')
    result = shell.run("cp $crasher old; mpirun -n 1 ./swap")
    assert "old (deleted)+0x" in result.stderr and "crasher.c" not in result.stderr


def test_a_core_is_dumped(shell):
    if not Path("/proc/sys/kernel/core_pattern").read_text().startswith("core"):
        pytest.skip("this machine puts core files elsewhere")
    shell.need("ulimit -c 100000")
    result = shell.run("ulimit -c 100000; mpirun -n 2 $crasher fault")
    assert messages(result) == [REPORT.replace("fault)", "fault, core dumped)")]
    assert len(list(shell.folder.glob("core*"))) == 1


@pytest.mark.parametrize("is_counted", [True, False])
def test_a_kill_is_put_down_to_memory_if_the_kernel_counts_one(shell, is_counted):
    shell.need("unshare -Urm true")
    (shell.folder / "vmstat").write_text("oom_kill 3\n")
    # The agent has read the count by the time that it lets a rank in.
    rank = f"$actor init finalize; echo oom_kill {3 + is_counted} >vmstat; exec $crasher kill"
    shell.script("job", f"mount --bind vmstat /proc/vmstat; mpirun -n 1 sh -c '{rank}'")
    result = shell.run("unshare -Urm ./job")
    assert result.returncode == 128 + signal.SIGKILL
    cause = "the kernel: out of memory" if is_counted else "SIGKILL (signal 9: Killed)"
    assert messages(result) == [f"rank 0 was killed by {cause}"]
