#!/usr/bin/env python3
"""Runs Debian's LAMMPS, GROMACS and HPCC on Weft and on the Open MPI that they were built for, in
turns, with one and with four ranks for each core. Prints the median seconds of the whole job."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from installations import environment
from profile_cost import INPUT

WATER = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
"""
DYNAMICS = "integrator=md\nnsteps=400\ndt=0.001\ncoulombtype=PME\nrcoulomb=0.8\nrvdw=0.8\n"
COMMANDS = {
    "LAMMPS": "lmp -in melt -log none",
    "GROMACS": "gmx_mpi mdrun -s water.tpr -ntomp 1 -notunepme -dlb no -nobackup",
    "HPCC": "hpcc",
}


def write_inputs(folder: Path) -> None:
    (folder / "melt").write_text(INPUT.format(cells=12, steps=500))
    (folder / "hpccmemf.txt").write_text("Total=64\n")
    (folder / "water.top").write_text(WATER)
    (folder / "water.mdp").write_text(DYNAMICS)
    for step in (
        "solvate -cs spc216 -box 3.6 3.6 3.6 -o water.gro -p water.top",
        "grompp -f water.mdp -c water.gro -p water.top -o water.tpr -maxwarn 2",
    ):
        subprocess.run(["gmx_mpi", *step.split()], cwd=folder, capture_output=True, check=True)


def job_seconds(prefix: Path, mpirun: str, ranks: int, command: str, folder: Path) -> float:
    variables = environment(prefix, ranks) | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    words = [str(prefix / "bin" / mpirun), "-n", str(ranks), *command.split()]
    start = time.monotonic()
    subprocess.run(words, cwd=folder, env=variables, capture_output=True, check=True, timeout=900)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, metavar="WEFT_PREFIX")
    parser.add_argument("--rounds", type=int, default=3, help="runs on each MPI")
    options = parser.parse_args()
    launchers = [(options.weft.resolve(), "mpirun"), (Path("/usr"), "mpirun.openmpi")]
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder)
        print("| Program | Ranks | Weft | Open MPI | Lead |\n|---|--:|--:|--:|--:|")
        for name, command in COMMANDS.items():
            for ranks in (cores, 4 * cores):
                rounds = [
                    [job_seconds(*launcher, ranks, command, folder) for launcher in launchers]
                    for _ in range(options.rounds)
                ]
                ours, theirs = (statistics.median(each) for each in zip(*rounds, strict=True))
                row = f"| {name} | {ranks} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} |"
                print(row, flush=True)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(f"compare_applications: {error}")
