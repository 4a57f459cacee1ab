#!/usr/bin/env python3
"""Builds shmem.c with Weft and with Open MPI, runs them in turns, and prints Weft's lead.

A PREFIX is an installation, or Weft's build tree: it has bin/oshcc and bin/oshrun.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from installations import build, output_of

SOURCE = Path(__file__).with_name("shmem.c")


def measure(prefixes: list[Path], pes: int, rounds: int, scratch: Path) -> dict[str, list[float]]:
    """The median nanoseconds of each case, for each library."""
    programs = [
        build(prefix, SOURCE, scratch / f"shmem-{index}", "oshcc")
        for index, prefix in enumerate(prefixes)
    ]
    samples: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in prefixes])
    for _ in range(rounds):
        for index, prefix in enumerate(prefixes):
            output = output_of(prefix, "oshrun", "-np", pes, programs[index], ranks=pes)
            for case, time in map(str.split, output.splitlines()):
                samples[case][index].append(float(time))
    return {case: [statistics.median(each) for each in runs] for case, runs in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, metavar="WEFT_PREFIX")
    parser.add_argument("peer", type=Path, metavar="PEER_PREFIX")
    parser.add_argument("--pes", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each library")
    options = parser.parse_args()
    prefixes = [options.weft.resolve(), options.peer.resolve()]
    try:
        with tempfile.TemporaryDirectory() as scratch:
            times = measure(prefixes, options.pes, options.rounds, Path(scratch))
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(f"compare_shmem: {error}")
    print(f"{'ns':<16}{'Weft':>12}{prefixes[1].name:>12}{'lead':>12}")
    for case, (weft, peer) in times.items():
        print(f"{case:<16}{weft:>12.1f}{peer:>12.1f}{peer / weft:>12.2f}")


if __name__ == "__main__":
    main()
