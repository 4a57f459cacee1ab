"""What a user sees of mistakes, of the environment variables, and of oshrun's options."""

import re

import pytest

from trees import BUILD, run

OSHRUN = BUILD / "bin/oshrun"
FAULTS = BUILD / "tests/bin/shmem_faults"


def job(*words, **variables):
    return run(OSHRUN, "--timeout", 60, "-np", 2, *words, check=False, **variables)


MISTAKES = {
    "pe": r"shmem_long_p: pe is 2, but the job has PEs 0 to 1\n.*shmem_n_pes",
    "negative_pe": r"shmem_long_atomic_fetch_add: pe is -1, ",
    "team_pe": r"shmem_ctx_long_g: pe is 2, but the context's team has PEs 0 to 1",
    "stack": r"shmem_long_put: dest \(0x\w+\) is not a symmetric address\n.*shmem_malloc",
    "swapped": r"shmem_getmem: source \(0x\w+\) is not a symmetric address",
    "constant": r"shmem_long_p: dest \(0x\w+\) is a constant",
    "past_end": r"shmem_long_put: the \d+ bytes at dest .* past the end of the symmetric heap",
    "stride": r"shmem_long_iput: dest .* not a symmetric address",
    "null": r"shmem_long_get: dest is NULL",
    "no_fetch": r"shmem_long_atomic_fetch_nbi: fetch is NULL",
    "unaligned": r"shmem_int_atomic_inc: dest .* is not aligned to its 4 bytes",
    "signal": r"shmem_putmem_signal: sig_addr .* not a symmetric address",
    "signal_op": r"shmem_putmem_signal: sig_op is 7",
    "wait": r"shmem_long_wait_until: ivar .* not a symmetric address",
    "cmp": r"shmem_long_wait_until: cmp is 0",
    "relock": r"shmem_set_lock: this PE holds the lock already",
    "unlock": r"shmem_clear_lock: this PE does not hold the lock",
    "free": r"shmem_free: ptr .* is not a block of the symmetric heap",
    "alignment": r"shmem_align: alignment is 24",
    "sizes": r"shmem_malloc: the PEs ask for different sizes, from 8 to 9 bytes",
    "context": r"shmem_ctx_long_p: ctx has been destroyed",
    "team": r"shmem_team_sync: the team has been destroyed",
    "invalid_team": r"shmem_team_sync: the team is SHMEM_TEAM_INVALID",
    "root": r"shmem_long_broadcast: PE_root is 2",
    "set": r"shmem_barrier: PE_start 0, logPE_stride 1 and PE_size 2 are no active set",
    "outside_set": r"shmem_barrier: PE 1 is not in the active set",
    "early": r"shmem_long_p: shmem_init has not been called",
    "late": r"shmem_long_p: shmem_finalize has been called already",
    "return": r"rank 1 on \S+ exited without calling shmem_finalize",
}


def placeless(result):
    """The messages, with each failed call and its cause as "call: cause"."""
    return re.sub(r" failed at \S+\n +", ": ", result.stderr)


@pytest.mark.parametrize("fault", MISTAKES)
def test_a_mistake_ends_the_job_with_one_message(fault):
    result = job(FAULTS, fault)
    assert result.returncode == 1
    assert len(re.findall(MISTAKES[fault], placeless(result))) == 1, result.stderr


@pytest.mark.parametrize("fault", ["pe", "stack", "unaligned", "signal"])
def test_the_origin_finds_a_mistake_that_is_aimed_at_another_host(fault):
    assert re.search(MISTAKES[fault], placeless(job(FAULTS, fault, WEFT_TRANSPORTS="tcp")))


def test_global_exit_ends_all_pes_with_its_status():
    result = job(FAULTS, "exit")
    assert (result.returncode, result.stdout.strip()) == (7, "last words")
    assert job(FAULTS, "exit_0").returncode == 0


def test_an_exhausted_heap_is_reported_once_with_a_size_that_would_do():
    result = job(FAULTS, "full", SHMEM_SYMMETRIC_SIZE="2M")
    assert result.returncode == 0
    assert result.stderr.count("shmem_malloc returns NULL") == 1
    assert "no room for 3145728 bytes, with 64 of its 2097152 in use" in result.stderr
    assert "Set SHMEM_SYMMETRIC_SIZE to 5M or more" in result.stderr


@pytest.mark.parametrize(
    ("variables", "size"),
    [
        ({}, 1 << 30),
        ({"SHMEM_SYMMETRIC_HEAP_SIZE": "1024M"}, 1 << 30),
        ({"SHMEM_SYMMETRIC_SIZE": "1.5g", "SHMEM_SYMMETRIC_HEAP_SIZE": "1M"}, 3 << 29),
        ({"SHMEM_SYMMETRIC_SIZE": ".5mb"}, 1 << 19),
        ({"SMA_SYMMETRIC_SIZE": "65537"}, 1 << 17),
    ],
)
def test_info_gives_the_size_of_the_heap(variables, size):
    result = job(FAULTS, SHMEM_INFO=1, **variables)
    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr.count(f"now {size} bytes") == 1


@pytest.mark.parametrize("text", ["big", "-1", "4x", "nan", "1e30"])
def test_a_size_that_is_none_is_refused(text):
    result = job(FAULTS, SHMEM_SYMMETRIC_HEAP_SIZE=text)
    assert result.returncode == 1
    assert f'shmem_init: SHMEM_SYMMETRIC_HEAP_SIZE is "{text}"' in placeless(result)


def test_pes_must_agree_on_the_size():
    result = job(FAULTS, ":", "-np", 1, "env", "SHMEM_SYMMETRIC_SIZE=1M", FAULTS)
    assert "Give all PEs the same SHMEM_SYMMETRIC_SIZE" in result.stderr


def test_version_and_debug_print_on_standard_error():
    assert re.fullmatch(r"weft: Weft \S+, OpenSHMEM 1.5\n", job(FAULTS, SHMEM_VERSION="").stderr)
    assert job(FAULTS, SHMEM_DEBUG=1).stderr.count("maps 2 of 2 PEs") == 2


def test_oshrun_takes_the_parameters_of_open_mpis_openshmem():
    given = {"spml": "ucx", "memheap": "buddy", "scoll": "^mpi", "memheap_base_max_segments": 128}
    result = job(*(word for pair in given.items() for word in ("--mca", *pair)), FAULTS)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_program_also_runs_without_oshrun():
    run(BUILD / "tests/bin/shmem_teams")
