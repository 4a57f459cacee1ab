"""Spawned worlds and published names, as the launcher sees them."""

import os
import shlex
import signal
import sys
import uuid
from pathlib import Path

import pytest
from jobs import finish, messages, read_lines, read_until, stat_of, wait_until
from stand_ins import agent_on, before_login

ANY_START = pytest.mark.parametrize("start", ["mpirun -n 2", ""], ids=["mpirun", "singleton"])
TELL = "#!/bin/sh\necho $WEFT_RANK ${there:-here} $(pwd) $note; exec $actor init meet finalize\n"


@ANY_START
def test_the_job_lasts_until_its_children_have_ended(shell, start):
    child = "$actor init disconnect sleep=300 check=1 finalize"
    command = f'{start} $actor init "spawn=3 {child}" disconnect finalize; echo over'
    assert shell.output(command) == "checked 3\nover\n"


@ANY_START
def test_children_may_spawn_in_turn(shell, start):
    shell.script("child", '#!/bin/sh\nexec $actor init meet "spawn=2 ./tell" meet finalize')
    shell.script("tell", TELL)
    lines = shell.lines(f"{start} $actor init 'spawn=2 ./child' meet finalize")
    assert lines == [f"{rank} here {shell.folder}" for rank in range(2)]


@ANY_START
@pytest.mark.parametrize(
    ("program", "cause"), [("./absent", "there is no such file"), ("./bad", "interpreter")]
)
def test_a_program_that_cannot_run_fails_the_call_and_not_the_job(shell, start, program, cause):
    shell.script("bad", "#!/nowhere\n")
    shell.script("tell", TELL)
    steps = f"init return_errors 'spawn=2 {program}' 'spawn=1 ./tell' meet finalize"
    child, error = shell.lines(f"{start} $actor {steps}")
    assert error.startswith("spawn error") and cause in error and child.startswith("0 here")


@ANY_START
def test_a_childs_failure_ends_its_parents(shell, start):
    result = shell.run(f'exec {start} $actor init "spawn=2 $actor init 1:exit=3 meet" meet')
    assert result.returncode == (3 if start else -signal.SIGTERM)
    assert messages(result) == ["rank 1 exited with status 3 without calling MPI_Finalize"]
    assert "spawned" in result.stderr
    wait_until(lambda: not shell.processes())


@ANY_START
def test_a_late_failure_of_a_child_is_the_jobs_status(shell, start):
    child = "$actor init disconnect finalize system=./outlive exit=4"
    shell.script("outlive", "#!/bin/sh\nuntil test -e finalized; do sleep 0.01; done")
    steps = f"init \"spawn=1 {child}\" disconnect finalize 'system=touch finalized'"
    assert shell.run(f"{start} $actor {steps}").returncode == 4
    wait_until(lambda: not shell.processes())


@ANY_START
def test_a_child_that_never_calls_mpi_does_not_leave_its_parents_waiting(shell, start):
    result = shell.run(f"{start} $actor init 'spawn=1 true'")
    assert messages(result) == [
        "rank 0 exited without calling MPI_Init, for which its parent waits"
    ]
    wait_until(lambda: not shell.processes())


@ANY_START
@pytest.mark.parametrize("end", ["abort=5", "exit=5", "raise=9"])
def test_a_parents_failure_ends_its_children(shell, start, end):
    result = shell.run(
        f'{start} $actor init "spawn=2 $actor init meet compute" meet 0:{end} barrier; exit'
    )
    assert result.returncode == (137 if end == "raise=9" else 5)
    assert len(messages(result)) <= 1
    wait_until(lambda: not shell.processes())


def test_info_keys_choose_directory_path_and_variables(shell):
    (shell.folder / "bin").mkdir()
    shell.script("bin/tell", TELL)
    spawn = "'spawn=1 @wdir /usr @path bin @env note=given tell'"
    assert (
        shell.output(f"mpirun -l -n 1 $actor init {spawn} meet finalize")
        == "[1.0] 0 here /usr given\n"
    )


def test_children_take_free_slots(shell, login):
    shell.script("tell", TELL)
    lines = shell.lines("mpirun -H a:1,b:2 -n 1 $actor init 'spawn=2 ./tell' meet finalize")
    assert lines == [f"{rank} b {shell.folder}" for rank in range(2)]


def test_a_spawn_may_add_a_host_and_survives_one_that_refuses(shell, login):
    (shell.folder / "before_login").write_text("test $host != bad || exit 255\n")
    shell.script("tell", TELL)
    spawns = "'spawn=1 @add-host bad ./tell' 'spawn=2 @add-host new ./tell' meet"
    *children, error = shell.lines(f"mpirun -n 1 $actor init return_errors {spawns} finalize")
    assert children == [f"{rank} new {shell.folder}" for rank in range(2)]
    assert error.startswith("spawn error") and "cannot log in to bad" in error


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGTERM])
def test_the_job_outlives_a_host_whose_spawned_ranks_have_ended(shell, login, end):
    shell.script("wait", "#!/bin/sh\necho ready; until test -e go; do sleep 0.01; done")
    shell.script("child", "#!/bin/sh\nexec $actor init disconnect finalize")
    shell.script("tell", TELL)
    steps = "init 'spawn=1 @add-host new ./child' disconnect system=./wait"
    job = shell.start(f"mpirun -n 1 $actor {steps} 'spawn=1 @add-host new ./tell' meet finalize")
    read_lines(job, 1)
    agent = agent_on(shell, "new")
    wait_until(lambda: not Path(f"/proc/{agent}/task/{agent}/children").read_text())
    wait_until(lambda: stat_of(agent)[1][0] == "S")
    os.kill(agent, end)
    read_until(job.stderr.fileno(), "the job goes on without it")
    (shell.folder / "go").touch()
    result = finish(job)
    assert (result.returncode, result.stdout) == (0, f"0 new {shell.folder}\n")


RELAY = f"""#!{sys.executable}
import os, time
while news := os.read(0, 65536):
    while b"interpreter" in news and not os.path.exists("FOLDER/forked"):
        time.sleep(0.01)
    os.write(1, news)
"""


def test_a_spawn_that_fails_half_way_leaves_no_wrappers_child(shell, login):
    # On a, the program is a wrapper. On b it cannot run, and that news waits for a's children.
    forks = "(sleep 100 &); env -i test_mark=$test_mark sleep 100 & touch forked; wait"
    for host, text in ("a", f"#!/bin/sh\n{forks}"), ("b", "#!/nowhere\n"):
        (shell.folder / host).mkdir()
        shell.script(f"{host}/solver", text)
    shell.script("relay", RELAY.replace("FOLDER", str(shell.folder)))
    before_login(shell, f'set -- PATH={shell.folder}/$host:/usr/bin "$@" "|" {shell.folder}/relay')
    steps = "init return_errors 'spawn=2 @add-host a,b solver' ready sleep=100000"
    job = shell.start(f"exec mpirun -genvnone -n 1 $actor {steps}")
    assert "interpreter" in read_until(job.stdout.fileno(), "ready")
    wait_until(lambda: not shell.named("sleep"))
    job.terminate()
    finish(job)


def test_a_name_holds_on_every_host_until_it_is_unpublished(shell, login):
    name = uuid.uuid4().hex
    steps = f"1:publish={name} barrier 0:lookup={name} 0:publish={name} barrier"
    steps += f" 1:unpublish={name} barrier 0:lookup={name} 0:unpublish={name}"
    lines = shell.output(f"mpirun -H a,b $actor init return_errors {steps} finalize").splitlines()
    kinds = [line.partition(":")[0] for line in lines]
    assert kinds == ["found port", "service error", "name error", "service error"]


@pytest.mark.parametrize("start", ["mpirun -n 1", ""], ids=["mpirun", "singleton"])
def test_a_name_holds_for_other_jobs_until_its_own_ends(shell, start):
    name = uuid.uuid4().hex
    server = shell.start(f"exec {start} $actor init publish={name} ready sleep=100000")
    read_lines(server, 1)
    client = f"$actor init return_errors lookup={name} finalize"
    assert shell.output(f"{client}; mpirun -n 1 {client}") == "found port\n" * 2
    os.kill(server.pid, signal.SIGKILL)
    finish(server)
    wait_until(lambda: not shell.processes())
    assert shell.output(client).startswith("name error")
    assert list(shell.folder.iterdir()) == []


SQUATTER = """
import re, socket, sys, time
(name,) = re.findall(r"@(weft-\\S*service\\S*)", sys.stdin.read())
for taken in name, name[:-1] + "x":
    squat = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    squat.bind("\\0" + taken)
    squat.listen(0)
    if taken == name:  # fills its queue
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET).connect("\\0" + taken)
    squat.detach()
print(flush=True)
time.sleep(100)
"""


def test_another_user_cannot_take_or_block_a_services_name(shell):
    as_nobody = "setpriv --reuid=65534"
    shell.need(f"unshare -n {as_nobody} true")
    shell.script(
        "story",
        f"""#!/bin/bash
        mpirun -n 1 $actor init publish=tide 'system=cat /proc/net/unix >sockets' finalize
        exec 3< <(exec {as_nobody} {sys.executable} -I -c "$1" <sockets); read -u 3 || exit
        client="$actor init lookup=tide finalize"
        mpirun -n 1 $actor init publish=tide "system=$client" finalize
        kill $!""",
    )
    assert shell.output(f"unshare -n ./story {shlex.quote(SQUATTER)}") == "found port\n"
    wait_until(lambda: not shell.processes())
