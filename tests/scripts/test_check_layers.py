from pathlib import Path

import pytest

import check_layers


def faults(path, line):
    return list(check_layers.faults_in(Path(path), f"#pragma once\n{line}\n"))


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("src/base/a.h", '#include "base/b.h"'),
        ("src/base/a.h", "#include <sys/mman.h>"),
        ("src/base/a.h", '// #include "coll/b.h"'),
        ("src/transport/shm/a.h", '#include "datatype/b.h"'),
        ("src/launch/a.h", '#include "control/b.h"'),
        ("src/launch/a.h", '#include "diagnose/b.h"'),
        ("src/cli/mpirun/a.cpp", '#include "launch/b.h"'),
        ("src/mpi/a.cpp", "#include <mpi.h>"),
        ("src/fortran/a.cpp", '#include "mpi/b.h"'),
    ],
)
def test_an_include_from_a_lower_layer_passes(path, line):
    assert faults(path, line) == []


@pytest.mark.parametrize(
    ("path", "line", "message"),
    [
        ("src/p2p/a.h", '#include "coll/b.h"', "p2p must not include coll/b.h"),
        ("src/p2p/a.h", "  #  include <coll/b.h>", "p2p must not include coll/b.h"),
        ("src/rma/a.h", '#include "io/b.h"', "rma must not include io/b.h"),
        ("src/launch/a.h", '#include "bootstrap/b.h"', "launch must not include bootstrap/b.h"),
        ("src/diagnose/a.h", '#include "launch/b.h"', "diagnose must not include launch/b.h"),
        ("src/coll/a.h", "#include <mpi.h>", "coll must not include mpi.h"),
        ("src/cli/a.cpp", '#include "mpi.h"', "cli must not include mpi.h"),
        ("src/base/a.h", '#include "../coll/b.h"', "name ../coll/b.h by its path from src/"),
    ],
)
def test_any_other_is_reported_with_its_line(path, line, message):
    assert faults(path, line) == [f"{path}:2: {message}"]


def test_a_folder_without_a_row_is_reported():
    (fault,) = faults("src/misc/a.h", "")
    assert "src/misc is not a layer" in fault


def test_the_status_tells_whether_the_tree_is_clean(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("src/base").mkdir(parents=True)
    Path("src/base/good.h").write_text("#include <string>\n")
    assert check_layers.main([]) == 0
    Path("src/base/bad.h").write_text('#include "world/b.h"\n')
    assert check_layers.main([]) == 1
    assert "src/base/bad.h:1" in capsys.readouterr().err
    assert check_layers.main(["src/base/good.h", "tests/base/a.cpp"]) == 0
