#!/usr/bin/env python3
"""Moves a rank between two hosts of the test cluster, and compares the job's pause with a plain
copy of as many bytes: over one TCP connection, from one process's memory into another's.

It needs root, and a CRIU that works; WEFT_CRIU can name it.
"""

import argparse
import os
import select
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))
from cluster import Cluster, obstacle  # noqa: E402

RECEIVE = """
import mmap, socket, sys
room = memoryview(mmap.mmap(-1, int(sys.argv[1]) << 20, flags=mmap.MAP_PRIVATE))
listener = socket.create_server(("", 7000))
print(flush=True)
line, _ = listener.accept()
while room:
    room = room[line.recv_into(room) or sys.exit(1):]
line.send(b".")
"""
SEND = """
import socket, sys, time
data = b"x" * (int(sys.argv[1]) << 20)
line = socket.create_connection((sys.argv[2], 7000))
start = time.monotonic()
line.sendall(data)
line.recv(1)
print(time.monotonic() - start)
"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, metavar="WEFT_PREFIX")
    parser.add_argument("--mebibytes", type=int, default=1024, help="the rank's memory")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rate", help="limit the link, as in 10gbit")
    return parser.parse_args()


def time_copy(cluster: Cluster, source: str, destination: str, mebibytes: int) -> float:
    receive = [*cluster.prefix(destination), sys.executable, "-c", RECEIVE, str(mebibytes)]
    send = [*cluster.prefix(source), sys.executable, "-c", SEND, str(mebibytes), destination]
    with subprocess.Popen(receive, stdout=subprocess.PIPE) as receiver:
        assert receiver.stdout is not None
        receiver.stdout.readline()
        return float(subprocess.check_output(send))


def gaps_so_far(output: int) -> list[float]:
    """Waits for at least one."""
    text = os.read(output, 1 << 16)
    while select.select([output], [], [], 0.2)[0]:
        text += os.read(output, 1 << 16)
    return [float(word) for word in text.split() if word != b"ready"]


def measure(options: argparse.Namespace, cluster: Cluster, folder: Path) -> list[list[float]]:
    """For each round, the seconds of the pause and of the copy."""
    weft = options.weft.resolve()
    source = Path(__file__).with_name("ballast.c")
    subprocess.run([weft / "bin/mpicc", "-O2", source, "-o", folder / "ballast"], check=True)
    login = cluster.prefix("login", folder)
    mpirun = f"echo $$ >pid; exec {weft}/bin/mpirun --migratable -H login,node1 -n 2 ./ballast $0"
    samples = []
    with subprocess.Popen(
        [*login, "sh", "-c", mpirun, str(options.mebibytes)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    ) as job:
        try:
            assert job.stdout is not None
            gaps_so_far(job.stdout.fileno())
            migrate = [*login, f"{weft}/bin/weft", "migrate", (folder / "pid").read_text().strip()]
            here, there = cluster.nodes
            for _ in range(options.rounds):
                copy = time_copy(cluster, here, there, options.mebibytes)
                subprocess.run([*migrate, "--from", here, "--to", there], check=True)
                samples.append([max(gaps_so_far(job.stdout.fileno())), copy])
                here, there = there, here
        finally:
            (folder / "stop").touch()
    if job.returncode != 0:
        sys.exit("The job failed.")
    return samples


def main() -> None:
    options = parse_arguments()
    if reason := obstacle():
        sys.exit(f"No cluster: {reason}.")
    with Cluster(2) as cluster, tempfile.TemporaryDirectory() as folder:
        for node in cluster.nodes if options.rate else []:
            cluster.run(
                node, f"tc qdisc add dev eth0 root tbf rate {options.rate} burst 4m limit 16m"
            )
        samples = measure(options, cluster, Path(folder))
    pause, copy = (statistics.median(column) for column in zip(*samples, strict=True))
    scale = 1024 / options.mebibytes
    print(
        f"pause {pause * scale:.2f} s/GiB, copy {copy * scale:.2f} s/GiB: {pause / copy:.2f} times"
    )


if __name__ == "__main__":
    main()
