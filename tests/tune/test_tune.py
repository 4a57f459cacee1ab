"""`weft tune`, and the rules that it writes."""

import pytest

from trees import BUILD, run

WEFT = BUILD / "bin/weft"
MPIRUN = [BUILD / "bin/mpirun", "--timeout", 100]
ALGORITHMS = {
    "bcast": ["binomial", "scatter_ring"],
    "gather": ["linear", "binomial"],
    "allgather": ["linear", "bruck", "ring"],
    "alltoall": ["linear", "bruck", "pairwise"],
    "reduce": ["binomial", "halving"],
    "allreduce": ["doubling", "halving", "ring"],
    "reduce_scatter": ["doubling", "pairwise"],
}
COUNTER = r"""
#include <mpi.h>
#include <stdio.h>
int main(void) {
  int rank, index, count, provided;
  unsigned long long frames;
  double values[4] = {0};
  MPI_T_pvar_session session;
  MPI_T_pvar_handle handle;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_T_pvar_get_index("weft_frames_sent", MPI_T_PVAR_CLASS_COUNTER, &index);
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle_alloc(session, index, 0, &handle, &count);
  MPI_T_pvar_start(session, handle);
  MPI_Allreduce(MPI_IN_PLACE, values, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_T_pvar_read(session, handle, &frames);
  if (rank == 0) printf("%llu\n", frames);
  return MPI_Finalize();
}
"""


@pytest.mark.parametrize("number", range(3))
@pytest.mark.parametrize("program", ["moves", "reductions"])
def test_results_are_right_under_any_rule(program, number):
    rules = ",".join(f"{name}/99/1G={a[number % len(a)]}" for name, a in ALGORITHMS.items())
    command = [*MPIRUN, "-n", 5, BUILD / f"tests/bin/mpi_coll_{program}"]
    run(*command, WEFT_COLLECTIVES=rules, WEFT_SHARED_COLLECTIVES=0)


def test_jobs_pick_up_the_file_that_it_writes(tmp_path):
    run(WEFT, "tune", "-n", 2, HOME=tmp_path, XDG_CONFIG_HOME="")
    file = tmp_path / ".config/weft-tuning.conf"
    head, rules = file.read_text().split("WEFT_COLLECTIVES = ")
    assert "format = 1\n" in head and rules.count("/2/") == rules.count("=")

    (tmp_path / "counter.c").write_text(COUNTER)
    run(BUILD / "bin/mpicc", "counter.c", cwd=tmp_path)
    for algorithm, frames in ("doubling", 2), ("ring", 6):
        file.write_text(f"{head}WEFT_COLLECTIVES = allreduce/4/1K={algorithm}\n")
        result = run(*MPIRUN, "-n", 4, "./a.out", cwd=tmp_path, HOME=tmp_path, XDG_CONFIG_HOME="")
        assert result.stdout == f"{frames}\n"

    # Only the launcher reads it, so that ranks on different hosts cannot disagree.
    file.write_text(f"{head}WEFT_COLLECTIVES = nonsense\n")
    assert run(*MPIRUN, "true", check=False, HOME=tmp_path, XDG_CONFIG_HOME="").returncode == 2
    assert run("./a.out", cwd=tmp_path, HOME=tmp_path, XDG_CONFIG_HOME="").stdout == "0\n"


def test_it_replaces_only_its_own_file_and_only_with_results(tmp_path):
    file = tmp_path / "mine.conf"
    for text, options, words in [
        ("WEFT_VERBOSE = 1\n", ["-n", 2], "is not from `weft tune`"),
        ("# Written by `weft tune`.\n", ["-n", 1], "two ranks or more"),
    ]:
        file.write_text(text)
        result = run(WEFT, "tune", "--output", file, *options, check=False)
        assert result.returncode != 0 and words in result.stderr
        assert [path.read_text() for path in tmp_path.iterdir()] == [text]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("allreduce=ring", "COLLECTIVE/RANKS/BYTES=ALGORITHM"),
        ("scan/2/1K=ring", "the collectives are: bcast"),
        ("reduce/2/1K=ring", "its algorithms are: default binomial halving"),
        ("reduce/2/big=halving", '"big"'),
    ],
)
def test_a_bad_rule_starts_no_rank(rule, words):
    result = run(*MPIRUN, "echo", "started", check=False, WEFT_COLLECTIVES=rule)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr
