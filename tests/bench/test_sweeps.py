"""The sweeps over sizes and ranks, cut short, with Weft as its own peer."""

import re
import sys
from xml.etree import ElementTree

from trees import BUILD, SOURCE, run

sys.path.append(str(SOURCE / "bench"))
from compare_mpi import Sweep, sweeps, table_row  # noqa: E402


def test_each_sweep_gets_a_row_and_a_chart(tmp_path):
    plot = tmp_path / "sweeps.svg"
    options = ["--most-bytes", 3, "--most-ranks", 3, "--rounds", 1, "--plot", plot]
    rows = run(SOURCE / "bench/compare_mpi.py", BUILD, BUILD, *options).stdout.splitlines()[2:]
    titles = [sweep.title for sweep in sweeps(3, 3)]
    assert len(titles) == 12
    # The figures are times, so only their form is checked.
    found = [re.fullmatch(r"\| (.+) \| [\d.]+ \| [\d.]+ at [^|]+ \| [^|]+ \|", row) for row in rows]
    assert [match and match[1] for match in found] == titles
    charts = ElementTree.parse(plot).findall("{*}g")
    assert [chart.findtext("{*}text").split(" (")[0] for chart in charts] == titles
    curves = charts[0].findall("{*}polyline")[-2:]
    assert [len(curve.get("points").split()) for curve in curves] == [3, 3]


def test_the_lead_is_over_the_best_peer_at_each_size_and_a_jump_is_a_cliff():
    weft = {512: 1.0, 1024: 2.0, 2048: 8.0}
    peers = [{512: 4.0, 1024: 9.0}, {512: 5.0, 1024: 8.0, 2048: 4.0}]
    row = table_row(Sweep("latency", list(weft), [2]), weft, peers)
    assert row == "| latency, by size | 2.00 | 0.50 at 2 KiB | 2 KiB |"
