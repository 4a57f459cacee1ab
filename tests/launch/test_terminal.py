"""mpirun under an interactive shell with job control."""

import fcntl
import os
import pty
import struct
import termios

import pytest
from jobs import LIMIT, read_until, stat_of, wait_until

PROMPT = "<prompt>"


class Terminal:
    def __init__(self, shell):
        self.master, device = pty.openpty()
        modes = termios.tcgetattr(device)
        modes[3] &= ~termios.ECHO
        termios.tcsetattr(device, termios.TCSANOW, modes)
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 33, 111, 0, 0))
        self.bash = shell.start(
            f"PS1='{PROMPT}' HISTFILE= exec setsid -c bash --norc --noediting -i",
            stdin=device,
            stdout=device,
            stderr=device,
            start_new_session=False,
        )
        os.close(device)
        self.expect(PROMPT)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, text, count=1):
        return read_until(self.master, text, count)

    def run(self, command):
        self.type(command + "\n")
        return self.expect(PROMPT).removesuffix(PROMPT)


@pytest.fixture
def terminal(shell):
    terminal = Terminal(shell)
    yield terminal
    os.close(terminal.master)
    terminal.bash.wait(LIMIT)


def states(shell, name):
    return [stat_of(pid)[1][0] for pid in shell.named(name)]


def test_ranks_see_a_terminal_where_mpirun_does(terminal):
    tell = "sh -c 'for n in 0 1 2; do test -t $n && s=$s$n; done; echo $WEFT_RANK:$s'"
    assert sorted(terminal.run(f"mpirun -n 2 {tell}").split()) == ["0:012", "1:12"]
    assert sorted(terminal.run(f"mpirun -n 2 {tell} | cat").split()) == ["0:02", "1:2"]


def test_a_ranks_terminal_has_the_size_and_the_line_ends_of_the_real_one(terminal):
    assert terminal.run("mpirun -n 1 sh -c 'stty size <&1'") == "33 111\r\n"


def test_a_ranks_two_streams_keep_their_order(terminal):
    output = terminal.run("mpirun -n 1 sh -c 'for n in 1 2 3; do echo $n; echo e >&2; done'")
    assert "".join(output.split()) == "1e2e3e"


def test_rank_0_reads_the_keyboard_and_leaves_the_rest(terminal):
    terminal.type("mpirun -n 2 sh -c 'read x && echo got $x; :'\nthis\necho shell got that\n")
    assert terminal.expect(PROMPT, 2) == f"got this\r\n{PROMPT}shell got that\r\n{PROMPT}"


def test_ctrl_c_ends_the_job_and_the_loop_around_it(shell, terminal):
    terminal.type(
        "for n in 1 2; do mpirun -n 2 --grace 100 sleep 100 : -n 1 setsid sleep 100; done\n"
    )
    wait_until(lambda: len(shell.named("sleep")) == 3)
    terminal.type("\x03")
    assert terminal.expect(PROMPT).count("weft: ") == 1
    assert terminal.run("echo $?") == "130\r\n"


def test_ctrl_c_stops_a_rank_that_runs_under_gdb_and_ends_the_job_at_its_prompt(shell, terminal):
    shell.need("gdb --nx --batch -ex run true")
    terminal.type("mpirun -n 2 --gdb 1 sleep 100\n")
    terminal.expect("(gdb) ")
    terminal.type("run\n")
    wait_until(lambda: states(shell, "sleep") == ["S"] * 2)
    wait_until(lambda: os.tcgetpgrp(terminal.master) in shell.named("sleep"))
    terminal.type("\x03")
    assert "received signal SIGINT" in terminal.expect("(gdb) ")
    assert sorted(states(shell, "sleep")) == ["S", "t"]
    terminal.type("\x03")
    terminal.expect("ending the job")
    terminal.type("\x03")
    terminal.expect(PROMPT)


def test_a_second_ctrl_c_does_not_wait(terminal):
    terminal.type("mpirun -n 2 --grace 100 sh -c 'trap \"\" INT; echo ready; sleep 100'\n")
    terminal.expect("ready", 2)
    terminal.type("\x03")
    terminal.expect("ending the job")
    terminal.type("\x03")
    terminal.expect(PROMPT)
    assert terminal.run("echo $?") == "130\r\n"


def test_ctrl_z_stops_every_rank_and_bg_and_fg_resume_them(shell, terminal):
    terminal.type("mpirun -n 2 sleep 100 : -n 1 setsid sleep 100\n")
    wait_until(lambda: states(shell, "sleep") == ["S"] * 3)
    for resume in ("fg", "bg"):
        terminal.type("\x1a")
        assert "Stopped" in terminal.expect(PROMPT)
        wait_until(lambda: states(shell, "sleep") == ["T"] * 3)
        terminal.type(f"{resume}\n")
        wait_until(lambda: states(shell, "sleep") == ["S"] * 3)
    terminal.type("kill %1; wait $!; echo status $?\n")
    terminal.expect("status 143")


def test_a_background_job_runs_and_leaves_the_keyboard_to_the_shell(shell, terminal):
    terminal.run("mpirun -n 2 sh -c 'until test -e go; do sleep 0.02; done; echo over' &")
    wait_until(lambda: len(shell.named("sh")) >= 2)
    terminal.type("touch go; wait $!; echo status $?\n")
    assert terminal.expect("status 0").count("over\r\n") == 2


def test_a_background_job_that_reads_waits_for_fg(shell, terminal):
    terminal.run("mpirun -n 1 sed 's/^/got /; q' &")
    wait_until(lambda: states(shell, "mpirun") == ["T"])
    terminal.type("until jobs | grep -q Stopped; do :; done; fg\nthis\n")
    terminal.expect("got this")
    terminal.expect(PROMPT)


def test_closing_the_terminal_ends_the_job(shell):
    terminal = Terminal(shell)
    terminal.type("mpirun -n 2 sleep 100\n")
    wait_until(lambda: len(shell.named("sleep")) == 2)
    os.close(terminal.master)
    wait_until(lambda: not shell.processes())


def test_the_keyboard_reaches_ranks_on_other_hosts(shell, login, terminal):
    terminal.type("mpirun -H a,b sh -c 'test -t 1 && read x && echo got $x; exec sleep 100'\n")
    wait_until(lambda: len(shell.named("sleep")) == 1)
    terminal.type("typed\n")
    terminal.expect("got typed")
    wait_until(lambda: len(shell.named("sleep")) == 2)
    terminal.type("\x1a")
    terminal.expect(PROMPT)
    wait_until(lambda: states(shell, "sleep") == ["T", "T"])
    terminal.run("bg")
    wait_until(lambda: states(shell, "sleep") == ["S", "S"])
    assert "for the shell" in terminal.run("echo for the shell")
    terminal.type("fg\n")
    wait_until(lambda: os.tcgetpgrp(terminal.master) in shell.named("mpirun"))
    terminal.type("\x03")
    assert "mpirun got SIGINT" in terminal.expect(PROMPT)
    assert not shell.named("sleep")
