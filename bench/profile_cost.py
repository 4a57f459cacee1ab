#!/usr/bin/env python3
"""Runs LAMMPS with and without --profile in turns, and prints the ratio of the times.

PREFIX is an installation or a build tree with the peers' interfaces, as Debian's lmp is built for
Open MPI. The system is small, so that MPI is called often. Each round also has a second plain run,
whose ratio shows how much of the result is noise.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# A Lennard-Jones liquid of 4 * cells^3 atoms.
INPUT = """
units lj
lattice fcc 0.85
region cube block 0 {cells} 0 {cells} 0 {cells}
create_box 1 cube
create_atoms 1 box
mass 1 1.0
velocity all create 2.0 1
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix motion all nve
thermo 50
run {steps}
"""
WAYS: dict[str, list[str]] = {
    "plain": [],
    "plain again": [],
    "--profile": ["--profile"],
    "--trace": ["--trace"],
}


def run(mpirun: list[str], way: str, folder: Path) -> tuple[float, float]:
    """The seconds of LAMMPS's own loop, and of the whole job."""
    command = [*mpirun, *WAYS[way], "lmp", "-in", "input", "-log", "none"]
    start = time.monotonic()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    whole = time.monotonic() - start
    loop = re.search(r"Loop time of (\S+)", result.stdout)
    if result.returncode != 0 or not loop:
        sys.exit(f"profile_cost: {' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return float(loop[1]), whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, metavar="PREFIX")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--cells", type=int, default=10, help="along each side; each has 4 atoms")
    parser.add_argument("--steps", type=int, default=500)
    options = parser.parse_args()
    mpirun = [str(options.prefix.resolve() / "bin/mpirun"), "-n", str(options.ranks)]
    if not Path(mpirun[0]).exists():
        sys.exit(f"profile_cost: there is no {mpirun[0]}")

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "input").write_text(INPUT.format(cells=options.cells, steps=options.steps))
        run(mpirun, "--profile", folder)  # also fills the caches
        profile = json.loads((folder / "lmp.profile.json").read_text())
        rounds = [
            {way: run(mpirun, way, folder) for way in random.sample(list(WAYS), len(WAYS))}
            for _ in range(options.rounds)
        ]

    calls = sum(call["calls"] for call in profile["calls"]) // options.ranks
    print(f"{calls} calls on each rank; medians of {options.rounds} rounds, as ratios to plain")
    print(f"{'':<12}{'loop s':>9}{'ratio':>8}{'job s':>9}{'ratio':>8}")
    for way in WAYS:
        line = f"{way:<12}"
        for part in (0, 1):
            seconds = statistics.median(times[way][part] for times in rounds)
            ratio = statistics.median(times[way][part] / times["plain"][part] for times in rounds)
            line += f"{seconds:>9.3f}{ratio:>8.3f}"
        print(line)


if __name__ == "__main__":
    main()
