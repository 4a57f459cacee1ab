"""Jobs started through a real sshd and a real Slurm, on hosts that are namespaces."""

import re
import shlex
import time

import pytest
from clusters import busy_share, enter, footprints, make_cluster
from jobs import finish, messages, read_lines, wait_until

from trees import BUILD

SILENCE = 3  # seconds
CHECK = "$actor init check finalize"


@pytest.fixture
def cluster(shell):
    with make_cluster(3, networks=2, slots=2) as cluster:
        enter(shell, cluster)
        yield cluster
        wait_until(lambda: not cluster.processes(), SILENCE)


@pytest.fixture
def slurm(shell):
    with make_cluster(3, networks=2, slots=2, slurm=True) as cluster:
        enter(shell, cluster, "login")
        for node in ["login", *cluster.nodes]:  # so that no job can pass through ssh
            cluster.run(node, "mount --bind /dev/null /etc/ssh/ssh_config")
        yield cluster
        wait_until(lambda: not cluster.processes())


def impatient(shell):
    shell.environment["WEFT_NETWORK_TIMEOUT"] = str(SILENCE)


def only_message(result):
    assert result.returncode != 0
    (message,) = messages(result)
    return message


def replace_program(cluster, node, name, old, new):
    """Gives that node a copy of one of Weft's programs in which some bytes differ."""
    program = BUILD / "bin" / name
    assert old in program.read_bytes()
    copy = cluster.folder / name
    copy.write_bytes(program.read_bytes().replace(old, new))
    copy.chmod(0o755)
    cluster.run(node, f"mount --bind {copy} {program}")


def give_other_version(shell, cluster, node, name="mpirun"):
    ours = shell.output("mpirun --version").split()[-1]
    theirs = re.sub(r"\d", "9", ours)
    replace_program(cluster, node, name, f"{ours}\0".encode(), f"{theirs}\0".encode())
    return theirs


def refuse_key(cluster, node):
    cluster.run(node, f"mount --bind /dev/null {cluster.folder}/user_key.pub")


def test_ranks_run_where_they_are_placed_and_talk_over_the_network(shell, cluster):
    assert shell.lines("mpirun hostname") == sorted(cluster.nodes * 2)
    before = sum(cluster.traffic("node3", name)[1] for name in cluster.interfaces)
    assert shell.output(f"mpirun {CHECK}") == "checked 6\n"
    assert sum(cluster.traffic("node3", name)[1] for name in cluster.interfaces) > before + 4e6


def test_arguments_and_variables_pass_through_ssh_unchanged(shell, cluster):
    word = "a  'b' \"c\" $HOME `id` \\ *\n!"
    command = f"odd={shlex.quote(word)} mpirun -H node2 sh -c 'printf %s \"$odd$0\"; pwd'"
    assert shell.output(f"{command} {shlex.quote(word)}") == f"{word}{word}{shell.folder}\n"


def test_names_need_not_resolve_on_other_hosts(shell, cluster):
    for node in ("node2", "node3"):
        cluster.run(node, "mount --bind /dev/null /etc/hosts")
    assert shell.output(f"mpirun {CHECK}") == "checked 6\n"


def test_a_refused_key_is_named(shell, cluster):
    refuse_key(cluster, "node3")
    message = only_message(shell.run(f"mpirun {CHECK}"))
    assert message == "cannot log in to node3: root@node3: Permission denied (publickey)."


def test_a_program_that_one_host_lacks_is_named(shell, cluster):
    for node in ("node1", "node2"):
        cluster.run(node, "cp /bin/echo /run/program")
    result = shell.run("mpirun /run/program ran")
    assert (result.returncode, result.stdout) == (127, "")
    assert messages(result) == ["cannot run /run/program on node3: there is no such file"]


def test_another_version_is_named(shell, cluster):
    theirs = give_other_version(shell, cluster, "node2")
    assert only_message(shell.run(f"mpirun {CHECK}")).startswith(f"node2 has Weft {theirs} ")


def test_a_host_that_is_down_from_the_start_is_named(shell, cluster):
    impatient(shell)
    cluster.cut_power("node2")
    message = only_message(shell.run(f"mpirun {CHECK}"))
    assert message.startswith(f"cannot start Weft on node2: no answer in {SILENCE} s")


def lose_a_host(shell, cluster, command):
    impatient(shell)
    job = shell.start(f"{command} $actor init check=1 ready 5:sleep=100000 barrier")
    read_lines(job, 6)
    start = time.monotonic()
    cluster.cut_power("node3")
    time.sleep(0.2)
    assert busy_share(cluster, 1) < 0.1
    message = only_message(finish(job))
    assert time.monotonic() - start < SILENCE + 5
    assert "node3" in message and f"for {SILENCE} s" in message


def test_a_host_that_vanishes_is_named(shell, cluster):
    lose_a_host(shell, cluster, "mpirun")


def test_ranks_end_when_mpiruns_host_vanishes(shell, cluster):
    impatient(shell)
    job = shell.start("mpirun sh -c 'echo ready; exec sleep 100'")
    read_lines(job, 6)
    cluster.cut_power("node1")
    wait_until(lambda: not cluster.processes(), SILENCE + 5)


def lose_the_first_network(shell, cluster, command):
    impatient(shell)
    count = "echo ready; for n in $(seq 40); do echo $n; sleep 0.1; done; touch stop"
    ranks = "-n 5 $actor init ready until=stop finalize"
    job = shell.start(
        f"{command} {ranks} : -n 1 sh -c '$actor init until=stop finalize & {count}; wait'"
    )
    seen = read_lines(job, 6)
    cluster.drop("node3", "eth0")
    result = finish(job)
    assert (result.returncode, result.stderr) == (0, "")
    numbers = [line for line in seen + result.stdout.splitlines() if line.isdigit()]
    assert numbers == [str(number) for number in range(1, 41)]


def test_a_job_outlives_the_network_that_ssh_came_through(shell, cluster):
    lose_the_first_network(shell, cluster, "mpirun")


def test_strangers_on_mpiruns_port_disturb_nothing(shell, cluster):
    job = shell.start("WEFT_PORTS=5000-5999 mpirun -H node2 sh -c 'echo ready; cat'", stdin=-1)
    read_lines(job, 1)
    port = cluster.run("node1", "ss -Hltn 'sport >= 5000'").split()[3].rpartition(":")[2]
    door = f"/dev/tcp/node1/{port}"
    noise = "head -c 999 /dev/urandom >&3; printf weft-tcp%0900d 0 >&4"
    mute = shell.start(f"exec 3<>{door} 4<>{door} 5<>{door}; {noise}; echo sent; read", stdin=-1)
    read_lines(mute, 1)
    assert job.communicate("alive\n", timeout=30) == ("alive\n", "")
    assert job.returncode == 0
    finish(mute)


def test_384_ranks_on_4_hosts_hold_little_more_than_8_do(shell):
    with make_cluster(4) as cluster:
        enter(shell, cluster)
        job = "$actor init check=0 footprint finalize"
        small = footprints(shell.output(f"mpirun -N 2 {job}"))
        output = shell.output(f"mpirun -N 96 {job}")
    assert "checked 384\n" in output
    descriptors, memory = footprints(output)
    assert descriptors < small[0] + 16 and memory < small[1] + 1024


def test_the_doctor_measures_every_route(shell, cluster):
    cluster.drop("node3", "eth1")
    result = shell.run("weft doctor --hosts node1,node3")
    assert result.returncode == 0 and "will avoid the routes that failed" in result.stdout
    for here, there in ((1, 3), (3, 1)):
        route = rf"node{here} +eth{{0}} +node{there} +eth{{0}} +10\.{{0}}\.0\.{there} +"
        assert re.search(route.format(0) + r"[\d.]+ us +[1-9]\d* MB/s", result.stdout)
        assert re.search(route.format(1) + "FAILED: no answer", result.stdout)


def test_the_doctor_names_every_host_that_is_unfit(shell, cluster):
    theirs = give_other_version(shell, cluster, "node2", "weft")
    refuse_key(cluster, "node3")
    cluster.run("login", "ip link set eth1 down")
    result = shell.run("WEFT_INTERFACES=eth1 weft doctor --hosts node1,node2,node3,login")
    assert result.returncode == 1
    found = messages(result)
    assert found[0].startswith(f"node2 has Weft {theirs} ")
    assert found[1].startswith("cannot log in to node3: ")
    assert "node1 cannot reach login on any interface" in found


def test_genvnone_holds_under_srun(shell, slurm):
    show = "sh -c 'echo $(hostname) ${secret-none} $named'"
    start = "secret=1 named=2 salloc -Q -w node1 mpirun -n 1"
    assert shell.output(f"{start} {show}") == "node1 1 2\n"
    assert shell.output(f"{start} -genvnone -x named {show}") == "node1 none 2\n"


def test_mpirun_in_sbatch_uses_the_allocation(shell, slurm):
    shell.script(
        "batch",
        "#!/bin/bash\n#SBATCH -N 3 -n 6\n"
        f"mpirun sh -c 'echo $WEFT_RANK $(hostname)' | sort\nmpirun {CHECK}\n"
        f"mpirun -N 1 {CHECK} & mpirun -N 1 {CHECK}; wait\n"
        "weft doctor | tail -n 1\n"
        "mpirun sh -c 'exit $((WEFT_RANK == 5 ? 7 : 0))'\necho status $?\n",
    )
    shell.output("sbatch -o out batch")
    out = shell.folder / "out"
    wait_until(lambda: out.exists() and "\nstatus" in out.read_text())
    assert out.read_text().splitlines() == [
        *(f"{rank} node{rank // 2 + 1}" for rank in range(6)),
        "checked 6",
        *["checked 3"] * 2,
        "Jobs can run on these hosts.",
        "weft: rank 5 on node3 exited with status 7",
        "status 7",
    ]


def test_srun_is_refused_outside_an_allocation(shell, slurm):
    result = shell.run("mpirun --mca plm slurm -n 2 true")
    assert "there is no Slurm allocation" in only_message(result) and "salloc" in result.stderr


def test_under_slurm_a_node_without_this_weft_is_named(shell, slurm):
    job = "salloc -Q -N 3 mpirun true"
    theirs = give_other_version(shell, slurm, "node2")
    assert only_message(shell.run(job)).startswith(
        f"cannot start Weft on node2: it has Weft {theirs}"
    )
    slurm.run("node2", f"mount -t tmpfs none {BUILD}/bin")
    assert (
        only_message(shell.run(job)) == f"cannot start Weft on node2: it has no {BUILD}/bin/mpirun"
    )


def test_under_slurm_a_host_that_vanishes_is_named(shell, slurm):
    lose_a_host(shell, slurm, "salloc -Q -N 3 -n 6 mpirun")


def test_under_slurm_a_job_outlives_one_network(shell, slurm):
    lose_the_first_network(shell, slurm, "salloc -Q -N 3 -n 6 mpirun")
