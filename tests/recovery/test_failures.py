"""Ranks die in jobs on one host."""

import re

import pytest
from kills import assert_agreed, seeds, words_for

from trees import BUILD, SOURCE, run

FAILURES = BUILD / "tests/bin/recovery_failures"
TRANSPORTS = ["auto", "tcp"]


def mpirun(folder, *words, **variables):
    return run(BUILD / "bin/mpirun", "--timeout", 60, *words, check=False, cwd=folder, **variables)


def play(folder, scene, **variables):
    return mpirun(folder, "--with-ft", "ulfm", "-n", 4, FAILURES, scene, **variables)


def lost(result):
    return sorted(re.findall(r"The job goes on without rank (\d+)\.", result.stderr))


@pytest.mark.parametrize("transports", TRANSPORTS)
@pytest.mark.parametrize(
    ("scene", "victims"),
    [
        ("point_to_point", "1"),
        ("wildcards", "13"),
        ("collectives", "3"),
        ("agreement", "01"),
        ("intercommunicator", "2"),
        ("window", "1"),
        ("file", "0"),
        ("spawn", ""),
        ("backlog", "1"),
        ("partition", "1"),
        ("meetings", "1"),
        ("abort_alone", "2"),
    ],
)
def test_the_survivors_get_errors_and_finish(tmp_path, scene, victims, transports):
    result = play(tmp_path, scene, WEFT_TRANSPORTS=transports)
    assert (result.returncode, lost(result)) == (0, list(victims)), result.stderr
    assert result.stdout == "survived\n" * (4 - len(victims))


@pytest.mark.parametrize("scene", ["within_a_slot", "within_a_push", "within_a_stream"])
def test_a_half_written_message_holds_up_no_other(tmp_path, scene):
    result = play(tmp_path, scene)
    assert (result.returncode, lost(result)) == (0, ["1"]), result.stderr
    assert "SIGSEGV" in result.stderr


@pytest.mark.parametrize("transports", TRANSPORTS)
@pytest.mark.parametrize("program", ["true", "false"])
def test_a_rank_may_end_before_mpi_init(tmp_path, program, transports):
    words = ["--with-ft", "ulfm", "-n", 2, FAILURES, "only_finalize", ":", "-n", 1, program]
    result = mpirun(tmp_path, *words, WEFT_TRANSPORTS=transports)
    assert (result.returncode, result.stdout, lost(result)) == (0, "survived\n" * 2, ["2"])


def test_a_wrapper_that_passes_on_the_death_adds_nothing(tmp_path):
    script = f"{FAILURES} collectives; exit $?"
    result = mpirun(tmp_path, "--with-ft", "ulfm", "-n", 4, "sh", "-c", script)
    assert (result.returncode, lost(result)) == (0, ["3"]), result.stderr


def test_a_status_after_mpi_finalize_is_the_jobs(tmp_path):
    script = f"{FAILURES} only_finalize; exit 5"
    result = mpirun(tmp_path, "--with-ft", "ulfm", "-n", 2, "sh", "-c", script)
    assert (result.returncode, lost(result)) == (5, [])


def test_mpi_abort_and_fatal_errors_end_the_job(tmp_path):
    aborted = play(tmp_path, "abort_all")
    assert (aborted.returncode, lost(aborted)) == (7, [])
    fatal = play(tmp_path, "fatal_error")
    assert (fatal.returncode, fatal.stdout) == (101, "")
    assert "MPIX_ERR_PROC_FAILED" in fatal.stderr and "rank 2 has failed" in fatal.stderr


def test_a_job_with_no_survivor_has_failed(tmp_path):
    result = play(tmp_path, "all_die")
    assert result.returncode == 137
    assert "weft: no rank has survived" in result.stderr


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("--with-ft=mpi", 0),
        ("-disable-auto-cleanup", 137),
        ("--enable-recovery", 0),
        ("--mca mpi_ft_enable true", 0),
        ("-genv MPIR_CVAR_ENABLE_FT 1", 0),
        ("--with-ft no", 137),
        ("--with-ft cr", 2),
    ],
)
def test_the_peers_spellings_work(tmp_path, words, status):
    result = mpirun(tmp_path, *words.split(), "-n", 4, FAILURES, "collectives")
    assert result.returncode == status
    assert result.stdout.count("survived") == (3 if status == 0 or "cleanup" in words else 0)


@pytest.mark.parametrize("transports", TRANSPORTS)
def test_the_survivors_of_random_kills_agree(tmp_path, transports):
    for seed in seeds(6):
        assert_agreed(seed, mpirun(tmp_path, *words_for(seed), WEFT_TRANSPORTS=transports))


def test_the_example_replaces_its_victims_and_finishes(tmp_path):
    program = tmp_path / "survivor"
    source = SOURCE / "examples/survivor.c"
    run(BUILD / "bin/mpicc", "-Wall", "-Wextra", "-Werror", source, "-o", program)
    result = mpirun(tmp_path, "--with-ft", "ulfm", "-n", 4, program, 2, 0)
    assert (result.returncode, lost(result)) == (0, ["0", "2"]), result.stderr
    assert result.stdout.count("replaced") == 2
    assert "4 ranks found 9592 primes below 100000\n" in result.stdout
