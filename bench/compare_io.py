#!/usr/bin/env python3
"""Builds io.c with Weft and with other MPIs, runs them in turns, and prints Weft's lead.

A PREFIX is an installation, or Weft's build tree: it has bin/mpicc and bin/mpirun.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from installations import build, output_of

SOURCE = Path(__file__).with_name("io.c")

Rates = dict[str, float]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, metavar="WEFT_PREFIX")
    parser.add_argument("peers", type=Path, metavar="PEER_PREFIX", nargs="+")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--mebibytes", type=int, default=64, help="the size of the file")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each MPI")
    parser.add_argument("--repeats", type=int, default=5, help="accesses of each kind in a run")
    parser.add_argument("--folder", type=Path, default=Path(), help="where the file is made")
    parser.add_argument("--sync", action="store_true", help="time MPI_File_sync with each write")
    return parser.parse_args()


def measure(options: argparse.Namespace, prefixes: list[Path], scratch: Path) -> list[Rates]:
    """The median MiB/s of each case, for each MPI."""
    programs = [build(each, SOURCE, scratch / f"io-{index}") for index, each in enumerate(prefixes)]
    arguments = [scratch / "data", options.mebibytes, options.repeats, *["sync"] * options.sync]
    samples: list[dict[str, list[float]]] = [{} for _ in prefixes]
    for _ in range(options.rounds):
        for prefix, program, found in zip(prefixes, programs, samples, strict=True):
            output = output_of(
                prefix, "mpirun", "-n", options.ranks, program, *arguments, ranks=options.ranks
            )
            for case, rate in map(str.split, output.splitlines()):
                found.setdefault(case, []).append(float(rate))
    return [{case: statistics.median(rates) for case, rates in each.items()} for each in samples]


def report(names: list[str], weft: Rates, peers: list[Rates]) -> None:
    def row(title: str, cells: list[str]) -> None:
        print(f"{title:<16}" + "".join(f"{cell:>12}" for cell in cells))

    best = {case: max(peer[case] for peer in peers) for case in weft}
    row("MiB/s", ["Weft", *names, "lead"])
    for case, rate in weft.items():
        row(case, [*(f"{each[case]:.0f}" for each in [weft, *peers]), f"{rate / best[case]:.2f}"])
    leads = [
        statistics.geometric_mean(weft[case] / other[case] for case in weft)
        for other in [*peers, best]
    ]
    row("geometric mean", ["", *(f"{lead:.2f}" for lead in leads)])


def main() -> None:
    options = parse_arguments()
    prefixes = [prefix.resolve() for prefix in [options.weft, *options.peers]]
    try:
        with tempfile.TemporaryDirectory(dir=options.folder.resolve()) as scratch:
            weft, *peers = measure(options, prefixes, Path(scratch))
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(f"compare_io: {error}")
    report([prefix.name for prefix in prefixes[1:]], weft, peers)


if __name__ == "__main__":
    main()
