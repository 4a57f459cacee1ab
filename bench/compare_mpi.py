#!/usr/bin/env python3
"""Builds sweep.c with Weft and with other MPIs, runs them in turns over sizes and rank counts, and
prints Weft's leads and cliffs.

A PREFIX is an installation, or Weft's build tree: it has bin/mpicc and bin/mpirun.
"""

import argparse
import itertools
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from installations import build, output_of
from plot import Chart, Curve, picture

SOURCE = Path(__file__).with_name("sweep.c")
RANK_COUNTS = [2, 3, 4, 6, 8, 13, 16, 24, 32, 47, 64]
# A step is a cliff if the time grows this much faster than the size, or than the ranks squared.
CLIFF = 1.8


@dataclass
class Sweep:
    """Either the sizes or the rank counts are several."""

    pattern: str
    sizes: list[int]
    rank_counts: list[int]
    over_ranks: bool = False

    @property
    def title(self) -> str:
        if self.over_ranks:
            return f"{self.pattern} of {size_name(self.sizes[0])}, by ranks"
        return f"{self.pattern}, by size"

    def name_of(self, place: int) -> str:
        return str(place) if self.over_ranks else size_name(place)


def size_name(size: int) -> str:
    for unit, shift in [("MiB", 20), ("KiB", 10)]:
        if size % (1 << shift) == 0:
            return f"{size >> shift} {unit}"
    return f"{size} B"


def sweeps(most_bytes: int, most_ranks: int) -> list[Sweep]:
    def sizes(most: int) -> list[int]:
        steps = {base << shift for base in (1, 3) for shift in range(31)}
        return sorted(size for size in steps if size <= max(most, 1))

    rank_counts = [ranks for ranks in RANK_COUNTS if ranks <= most_ranks]
    collectives = ["allreduce", "bcast", "alltoall"]
    return [
        Sweep("latency", sizes(most_bytes), [2]),
        Sweep("stream", sizes(most_bytes // 16), [2]),
        Sweep("threads", sizes(most_bytes // 256), [2]),
        *(Sweep(pattern, sizes(most_bytes // 4), [2]) for pattern in collectives),
        *(Sweep(each, [size], rank_counts, True) for size in (8, 16384) for each in collectives),
    ]


def measure(sweep: Sweep, programs: dict[Path, Path], rounds: int) -> list[Curve]:
    """The median microseconds of each MPI. A peer that fails leaves a gap."""
    samples: list[dict[int, list[float]]] = [defaultdict(list) for _ in programs]
    for _, ranks in itertools.product(range(rounds), sweep.rank_counts):
        for found, (program, prefix) in zip(samples, programs.items(), strict=True):
            words = ["-n", ranks, program, sweep.pattern, *sweep.sizes]
            try:
                output = output_of(prefix, "mpirun", *words, ranks=ranks)
            except subprocess.SubprocessError as error:
                if found is samples[0]:
                    raise
                print(f"compare_mpi: {error}", file=sys.stderr)
                continue
            for size, time in re.findall(r"^(\d+) ([\d.]+)$", output, flags=re.M):
                found[ranks if sweep.over_ranks else int(size)].append(float(time))
    return [{place: statistics.median(each) for place, each in run.items()} for run in samples]


def table_row(sweep: Sweep, weft: Curve, peers: list[Curve]) -> str:
    leads = {
        place: min(times) / time
        for place, time in weft.items()
        if (times := [peer[place] for peer in peers if place in peer])
    }
    mean = least = "-"
    if leads:
        worst = min(leads, key=leads.__getitem__)
        mean = f"{statistics.geometric_mean(leads.values()):.2f}"
        least = f"{leads[worst]:.2f} at {sweep.name_of(worst)}"
    cliffs = [
        sweep.name_of(place)
        for before, place in itertools.pairwise(sorted(weft))
        if weft[place] / weft[before] > CLIFF * (place / before) ** (2 if sweep.over_ranks else 1)
    ]
    return f"| {sweep.title} | {mean} | {least} | {', '.join(cliffs) or 'none'} |"


def chart_of(sweep: Sweep, curves: dict[str, Curve]) -> Chart:
    if sweep.pattern not in ("stream", "threads"):
        return Chart(f"{sweep.title} (µs)", curves, sweep.name_of)
    rates = {
        name: {size: size / time for size, time in curve.items()} for name, curve in curves.items()
    }
    return Chart(f"{sweep.title} (MB/s; higher is better)", rates, sweep.name_of)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, metavar="WEFT_PREFIX")
    parser.add_argument("peers", type=Path, metavar="PEER_PREFIX", nargs="*")
    parser.add_argument("--only", default="", help="the sweeps whose titles match this pattern")
    parser.add_argument("--most-bytes", type=int, default=256 << 20)
    parser.add_argument("--most-ranks", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=3, help="runs of each MPI")
    parser.add_argument("--plot", type=Path, help="the SVG file to draw the curves in")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    prefixes = [prefix.resolve() for prefix in [options.weft, *options.peers]]
    names = ["Weft", *(prefix.name for prefix in prefixes[1:])]
    chosen = [
        sweep
        for sweep in sweeps(options.most_bytes, options.most_ranks)
        if re.search(options.only, sweep.title)
    ]
    if not chosen:
        sys.exit(f"compare_mpi: no sweep has a title that matches '{options.only}'")
    charts = []
    try:
        with tempfile.TemporaryDirectory() as scratch:
            programs = {
                build(prefix, SOURCE, Path(scratch, f"sweep-{index}")): prefix
                for index, prefix in enumerate(prefixes)
            }
            print("| Sweep | Mean lead | Least lead | Weft's cliffs |\n|---|--:|--:|---|")
            for sweep in chosen:
                curves = measure(sweep, programs, options.rounds)
                print(table_row(sweep, curves[0], curves[1:]), flush=True)
                charts.append(chart_of(sweep, dict(zip(names, curves, strict=True))))
        if options.plot:
            options.plot.write_text(picture(charts), encoding="utf-8")
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(f"compare_mpi: {error}")


if __name__ == "__main__":
    main()
