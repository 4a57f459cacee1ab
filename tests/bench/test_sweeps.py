"""The sweeps over sizes and ranks, cut short, with Weft as its own peer."""

import sys
from xml.etree import ElementTree

from trees import BUILD, SOURCE, run

sys.path.append(str(SOURCE / "bench"))
from compare_mpi import Sweep, table_row  # noqa: E402


def test_each_sweep_gets_a_row_and_a_chart(tmp_path):
    plot = tmp_path / "sweeps.svg"
    options = ["--most-bytes", 3, "--most-ranks", 3, "--rounds", 1, "--plot", plot]
    rows = run(SOURCE / "bench/compare_mpi.py", BUILD, BUILD, *options).stdout.splitlines()[2:]
    assert len(rows) == 12
    assert all(float(row.split("|")[2]) > 0 for row in rows)
    assert len(ElementTree.parse(plot).findall("{*}g")) == 12


def test_the_lead_is_over_the_best_peer_at_each_size_and_a_jump_is_a_cliff():
    weft = {512: 1.0, 1024: 2.0, 2048: 8.0}
    peers = [{512: 4.0, 1024: 9.0}, {512: 5.0, 1024: 8.0, 2048: 4.0}]
    row = table_row(Sweep("latency", list(weft), [2]), weft, peers)
    assert row == "| latency, by size | 2.00 | 0.50 at 2 KiB | 2 KiB |"
