"""The formulas of docs/performance.md for a rank's memory and its messages at the start."""

import pytest

from trees import BUILD, SOURCE, run


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("footprint") / "footprint"
    run(BUILD / "bin/mpicc", "-O2", SOURCE / "bench/footprint.c", "-o", path)
    return path


@pytest.mark.parametrize("ranks", [64, 256, 1024])
def test_a_rank_holds_what_the_formulas_say(program, ranks):
    more = ["everyone"] if ranks <= 256 else []
    output = run(BUILD / "bin/mpirun", "--timeout", 100, "-n", ranks, program, *more).stdout
    kib, frames = (
        {words[0]: int(words[column]) for words in map(str.split, output.splitlines())}
        for column in (1, 2)
    )
    assert frames["start"] == 0 and frames["neighbours"] >= 200
    assert 100 < kib["start"] < 1.25 * (290 + 0.02 * ranks)
    assert kib["neighbours"] - kib["start"] < 2 * 292
    if more:
        assert kib["everyone"] - kib["neighbours"] < 1.25 * 0.8 * ranks
