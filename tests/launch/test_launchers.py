"""Programs started by Debian's Hydra, Open MPI and Slurm, across two hosts of a test cluster."""

import shlex
import shutil
import sys

import pytest
from jobs import finish, read_until, wait_until

from cluster import Cluster, obstacle
from trees import BUILD

# Each starts four ranks, two on each host.
LAUNCHERS = {
    "hydra": "mpiexec.mpich -hosts node1,node2 -n 4",
    "hydra-port": "mpiexec.mpich -pmi-port -hosts node1:2,node2:2 -n 4",
    "openmpi": "mpirun.openmpi --allow-run-as-root --bind-to none -H node1:2,node2:2",
    "pmi2": "srun --mpi=pmi2 -n 4",
    "pmix": "srun --mpi=pmix -n 4 -m cyclic",
}
each_launcher = pytest.mark.parametrize("launcher", LAUNCHERS.values(), ids=LAUNCHERS.keys())


@pytest.fixture(scope="module")
def cluster():
    if reason := obstacle(slurm=True):
        pytest.skip(reason)
    with Cluster(hosts=2, slots=2, slurm=True) as cluster:
        yield cluster


@pytest.fixture
def start(shell, cluster):
    def start(launcher, words):
        if shutil.which(program := launcher.split()[0]) is None:
            pytest.skip(f"{program} is not installed")
        prefix = shlex.join(cluster.prefix("node1", shell.folder))
        return shell.start(f"{prefix} {launcher} {words}")

    shell.environment |= cluster.environment
    yield start
    wait_until(lambda: cluster.processes() == {} and shell.processes() == [])


@each_launcher
def test_ranks_form_one_job_and_talk_over_the_link(start, cluster, launcher):
    before = cluster.traffic("node2")[0]
    result = finish(start(launcher, "$actor traps init check=1024 finalize"))
    assert (result.returncode, result.stdout) == (0, "checked 4\n"), result
    assert cluster.traffic("node2")[0] - before > 1 << 20


@each_launcher
def test_an_abort_ends_the_job_with_its_message(start, launcher):
    result = finish(start(launcher, "$actor init barrier 3:abort=3 sleep=100000"))
    assert result.returncode in ((3, 137) if launcher.startswith("srun") else (3,))
    assert result.stderr.count("weft: rank 3 on node2 called MPI_Abort with code 3\n") == 1


# Slurm's PMIx server has no name service.
@pytest.mark.parametrize("name", ["hydra", "openmpi", "pmi2"])
def test_ports_and_names_work_between_hosts(start, name):
    result = finish(start(LAUNCHERS[name], f"{BUILD}/tests/bin/mpi_process_ports"))
    assert result.returncode == 0, result


@pytest.mark.parametrize("launcher", [LAUNCHERS["pmi2"], "srun --mpi=pmi2 -N 2 -n 2"])
def test_a_killed_rank_ends_a_step_that_slurm_would_leave_running(start, launcher):
    assert finish(start(launcher, "$actor init 1:raise=9 sleep=100000")).returncode == 137


def test_a_rank_that_forgets_to_finalize_is_named(start):
    result = finish(start(LAUNCHERS["pmi2"], "$actor init 2:exit=0 sleep=100000"))
    assert result.returncode != 0
    assert "weft: rank 2 on node2 exited without calling MPI_Finalize\n" in result.stderr


def test_waiting_for_a_rank_that_never_comes_is_reported(start, shell):
    hydra = "mpiexec.mpich -genv WEFT_NETWORK_TIMEOUT 0.1"
    late = "sh -c 'until [ -e go ]; do sleep 0.01; done; $actor init finalize'"
    job = start(hydra, f"-n 1 $actor init finalize : -n 1 {late}")
    read_until(job.stderr.fileno(), "for every rank to call MPI_Init")
    (shell.folder / "go").touch()
    assert finish(job).returncode == 0


@pytest.mark.parametrize("launcher", ["mpiexec.mpich", "mpirun.openmpi --allow-run-as-root"])
def test_programs_know_their_number_and_their_children_are_jobs_of_one(start, launcher):
    first = '-n 1 $actor init app "system=$actor init check=1 finalize" finalize'
    result = finish(start(launcher, f"{first} : -n 1 $actor init app finalize"))
    assert sorted(result.stdout.splitlines()) == ["0 app 0", "1 app 1", "checked 1"], result


def test_settings_files_apply(start, shell):
    (shell.folder / "weft.conf").write_text("WEFT_INTERFACES = absent0\n")
    result = finish(start(LAUNCHERS["pmi2"], "env XDG_CONFIG_HOME=$PWD $actor init check=1"))
    assert result.returncode != 0
    assert "absent0" in result.stderr


def test_srun_without_pmi_says_what_to_add(start):
    result = finish(start("srun --mpi=none -n 4", "$actor init check=1 finalize"))
    assert (result.returncode != 0, result.stdout) == (True, "")
    assert "Add --mpi=pmi2 or --mpi=pmix to srun" in result.stderr
    inherited = start("env SLURM_PTY_PORT=1 srun --mpi=none -n 4", "$actor init finalize")
    assert "Add --mpi=pmi2" in finish(inherited).stderr
    assert finish(start("srun --mpi=none -n 1", "$actor init check=1 finalize")).returncode == 0


def test_a_program_in_a_batch_script_is_a_job_of_one(start, shell):
    submit = '-n 4 -o log --wrap "$actor init check=1 finalize; echo status \\$?"'
    assert finish(start("sbatch", submit)).returncode == 0
    log = shell.folder / "log"
    wait_until(lambda: log.exists() and "status" in log.read_text())
    assert log.read_text() == "checked 1\nstatus 0\n"


SQUATTER = f"""#!{sys.executable}
import hashlib, os, socket, subprocess, sys
names = "PMI_FD PMI_RANK PMI_PORT PMI_ID PMIX_NAMESPACE PMIX_RANK".split()
rank = "".join(os.environ.get(name, "") + " " for name in names)
mark = hashlib.blake2b(rank.encode(), key=bytes(32), digest_size=32).hexdigest()[:16]
squat = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
squat.bind(f"\\0weft-rank-{{os.getpid()}}-{{mark}}")
holds = f"system=ls -l /proc/$PPID/fd | grep -c memfd:weft-rank-$PPID-{{mark}}"
sys.exit(subprocess.call([sys.argv[1], "init", holds, "check=1", "finalize"], close_fds=False))
"""


def test_a_socket_with_the_name_of_a_claim_takes_no_rank(start, shell):
    shell.script("squatter", SQUATTER)
    result = finish(start("mpiexec.mpich", "-n 2 ./squatter $actor"))
    assert sorted(result.stdout.splitlines()) == ["1", "1", "checked 2"], result
