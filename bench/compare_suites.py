#!/usr/bin/env python3
"""Runs the OSU or Intel benchmarks that came with another MPI, unchanged, on that MPI and on Weft
in turns. Prints Weft's mean and least lead in each, and the sizes at which it is over 10% behind.

A PEER_PREFIX has bin/mpirun, and bin/IMB-MPI1 or libexec/osu-micro-benchmarks.
"""

import argparse
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from compare_mpi import size_name
from installations import output_of

MOST_BYTES = 4 << 20
OSU = (
    "latency bw bibw allreduce reduce bcast gather scatter allgather alltoall reduce_scatter "
    "barrier put_latency get_latency acc_latency put_bw get_bw"
)
IMB = (
    "PingPong PingPing Sendrecv Exchange Allreduce Reduce Bcast Gather Scatter Allgather Alltoall "
    "Reduce_scatter Barrier"
)
BEHIND = 1 / 1.1


@dataclass
class Benchmark:
    name: str
    peer: Path
    command: list[str]

    def microseconds(self, output: str) -> dict[int, float]:
        """By size. A barrier has the size 0."""
        times = {}
        for line in re.findall(r"^ *\d[\d. ]*$", output, flags=re.M):
            numbers = [float(word) for word in line.split()]
            if self.name.lower().endswith("barrier"):
                times[0] = numbers[-1]
            elif self.name.startswith("osu"):
                is_rate = self.name.endswith("bw")
                times[int(numbers[0])] = numbers[0] / numbers[1] if is_rate else numbers[1]
            elif numbers[0] > 0:  # of the ranks' least, most and mean time, the most
                times[int(numbers[0])] = numbers[3 if len(numbers) > 4 else 2]
        return times


def benchmarks_of(peer: Path) -> Iterator[Benchmark]:
    for name in OSU.split():
        for program in peer.glob(f"libexec/osu-micro-benchmarks/mpi/*/osu_{name}"):
            sizes = [] if name == "barrier" else ["-m", f"1:{MOST_BYTES}"]
            yield Benchmark(program.name, peer, [str(program), *sizes])
    if (program := peer / "bin/IMB-MPI1").exists():
        for name in IMB.split():
            yield Benchmark(f"IMB {name}", peer, [str(program), name])


def leads_in(benchmark: Benchmark, weft: Path, rounds: int) -> dict[int, float]:
    """For each size, the median of the rounds' ratios. Times are printed to 0.01 microseconds."""
    ratios = defaultdict(list)
    for _ in range(rounds):
        ours, theirs = (
            benchmark.microseconds(output_of(prefix, "mpirun", "-n", 2, *benchmark.command))
            for prefix in (weft, benchmark.peer)
        )
        if not ours or ours.keys() != theirs.keys():
            sys.exit(f"compare_suites: {benchmark.name} did not print the same sizes twice")
        for size, time in ours.items():
            ratios[size].append(max(theirs[size], 0.01) / max(time, 0.01))
    return {size: statistics.median(each) for size, each in ratios.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, metavar="WEFT_PREFIX")
    parser.add_argument("peers", type=Path, metavar="PEER_PREFIX", nargs="+")
    parser.add_argument("--only", default="", help="the benchmarks whose names match this pattern")
    parser.add_argument("--rounds", type=int, default=3, help="runs on each MPI")
    options = parser.parse_args()
    found = [each for peer in options.peers for each in benchmarks_of(peer.resolve())]
    chosen = [each for each in found if re.search(options.only, each.name)]
    if not chosen:
        sys.exit("compare_suites: those installations have no such benchmark")
    print("| Benchmark | Mean lead | Least lead | Over 10% behind at |\n|---|--:|--:|---|")
    for benchmark in chosen:
        try:
            leads = leads_in(benchmark, options.weft.resolve(), options.rounds)
        except (OSError, subprocess.SubprocessError) as error:
            sys.exit(f"compare_suites: {error}")
        behind = [f"{size_name(at)} ({lead:.2f})" for at, lead in leads.items() if lead < BEHIND]
        mean, least = statistics.geometric_mean(leads.values()), min(leads.values())
        print(f"| {benchmark.name} | {mean:.2f} | {least:.2f} | {', '.join(behind)} |", flush=True)


if __name__ == "__main__":
    main()
