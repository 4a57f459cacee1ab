"""The selection of collective algorithms, judged by simulated time."""

import pytest

from trees import BUILD, run


def rows(*words):
    lines = run(BUILD / "bench/simulator", *words).stdout.splitlines()[1:]
    return [line.split(maxsplit=5) for line in lines]


@pytest.mark.parametrize("network", ["rdma", "tcp"])
def test_the_selected_algorithm_never_takes_twice_as_long_as_the_fastest(network):
    found = rows(network, "all", 2, 3, 8, 13, 32, 47)
    assert len(found) == 7 * 6
    assert [row for row in found if not 1 <= float(row[2]) < 2] == []


def test_fewer_rounds_win_for_short_data_and_fewer_bytes_for_long():
    assert rows("rdma", "allreduce", 64)[0][5] == "doubling to 4K, halving"
