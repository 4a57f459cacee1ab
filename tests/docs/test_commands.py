"""The manual's quick commands work as they stand. tests/release runs the slow ones."""

import re

import pytest

from manual import PAGES, blocks, furnish, manuals_cluster, type_in
from trees import BUILD


@pytest.fixture(scope="module")
def cluster():
    with manuals_cluster() as cluster:
        yield cluster


@pytest.mark.parametrize("block", blocks(slow=False), ids=str)
def test_a_block_of_commands_succeeds(cluster, tmp_path, block):
    script = block.script
    if "mpifort" in script and not (BUILD / "bin/mpifort").exists():
        pytest.skip("this build has no Fortran")
    furnish(tmp_path)
    output = type_in(script, tmp_path, cluster, keys="run\nquit\n" if "--gdb" in script else "")
    if "./solver" in script and not re.search("mpifort|--dry-run", script):
        assert "solved on" in output, output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_hides_in_another_kind_of_block(page):
    pieces = re.split(r"^ *```(.*)\n", page.read_text(), flags=re.M)
    prose, kinds, bodies = pieces[0::4], pieces[1::4], pieces[2::4]
    assert set(kinds) <= {"sh", "console", "text", "ini", "c"}
    assert [text for text in prose if re.search(r"\n\n {4}\S", text)] == []
    for kind, body in zip(kinds, bodies, strict=True):
        assert kind != "text" or not re.search(r"^(\$ |mpirun |weft [a-z])", body, flags=re.M), body
