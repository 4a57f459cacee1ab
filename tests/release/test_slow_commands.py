"""The manual's slow commands, with their placeholders filled in and their long runs cut short."""

import os

import pytest
from conda import environment_with

from manual import blocks, furnish, manuals_cluster, type_in
from trees import BUILD, SOURCE

# test_installing.py runs these blocks, in clean systems and environments.
INSTALLING = ("cmake --install b", "update-alternatives", "rattler-build")
IN_THE_SOURCE_TREE = ("scripts/", "build/fuzz")
AWAIT_START = "timeout 60 sh -c 'until test -e began; do sleep 0.1; done'"
SHORTER = {
    "scripts/test    #": "scripts/test -- -R examples #",  # CI runs all of it
    "KILL_RUNS=250": "KILL_RUNS=2",
    "MOVES=100": f"MOVES={os.environ.get('MOVES', 2)}",
    "-max_total_time=600": "-max_total_time=5",
    "mkdir inputs": "mkdir -p build/fuzz/inputs",
    " inputs": " build/fuzz/inputs",
    "compare_io.py": "compare_io.py --rounds 1 --mebibytes 4",
    "compare_shmem.py": "compare_shmem.py --rounds 1",
    "compare_suites.py": "compare_suites.py --rounds 1 --only barrier",
    "compare_mpi.py": "compare_mpi.py --rounds 1 --most-bytes 4 --most-ranks 3",
    "allreduce 64 65536": "allreduce 64 256",
    "sudo apt install": "ls",
    # What a person does by eye in the page on migration.
    "mpirun --migratable": "touch go_on; mpirun --migratable",
    "weft migrate 4711": f"{AWAIT_START}; weft migrate $!",
    "weft checkpoint 4711": "weft checkpoint $!",
    "weft restart /": "wait $! || test $? = 75; rm go_on; weft restart /",
    " /shared/": " $PWD/",
}
PREFIXES = {"OPEN_MPI_PREFIX": "openmpi", "MPICH_PREFIX": "mpich", "PEER_PREFIX...": "mvapich"}
BLOCKS = [
    block for block in blocks(slow=True) if not any(mark in block.script for mark in INSTALLING)
]


@pytest.mark.parametrize("block", BLOCKS, ids=str)
def test_a_block_of_commands_succeeds(tmp_path, block):
    script = block.script.replace("WEFT_PREFIX", str(BUILD))
    for long, short in SHORTER.items():
        script = script.replace(long, short)
    for placeholder, package in PREFIXES.items():
        if placeholder in script:
            script = script.replace(placeholder, str(environment_with(package)))
    if "flang" in script:
        script = f"cmake --install {BUILD} --prefix weft\nPATH=$PWD/weft/bin:$PATH\n{script}"

    if any(mark in script for mark in IN_THE_SOURCE_TREE):
        type_in(script, SOURCE, limit_s=3600)
        return
    furnish(tmp_path)
    if " -H " not in script:
        type_in(script, tmp_path, limit_s=1800, PATH=f"{BUILD}/bin:/usr/bin:/usr/sbin")
        return
    with manuals_cluster() as cluster:
        criu = os.environ.get("WEFT_CRIU", "criu")
        type_in(script, tmp_path, cluster, limit_s=900, WEFT_CRIU=criu)
