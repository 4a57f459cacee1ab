import sys
from pathlib import Path

import pytest

from trees import BUILD, SOURCE, run

sys.path.append(str(SOURCE / "tests/launch"))
from jobs import Shell


@pytest.fixture(scope="session")
def crasher(tmp_path_factory):
    program = tmp_path_factory.mktemp("build") / "crasher"
    run(BUILD / "bin/mpicc", "-g", "-pthread", Path(__file__).with_name("crasher.c"), "-o", program)
    return program


@pytest.fixture
def shell(tmp_path, crasher):
    shell = Shell(tmp_path)
    shell.environment["crasher"] = str(crasher)
    yield shell
    assert shell.close() == []
