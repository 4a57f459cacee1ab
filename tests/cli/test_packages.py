"""The Debian package, the tarball, and what they hold for shells."""

import re
import shutil

import pytest

from trees import BUILD, SOURCE, run

HEAT = SOURCE / "examples/heat.c"
# Whatever is installed goes to folders that only this mount namespace sees.
IN_OVERLAY = """
mount -t tmpfs none layers
for folder in usr etc var; do
  mkdir layers/$folder layers/work-$folder
  layers=lowerdir=/$folder,upperdir=layers/$folder,workdir=layers/work-$folder
  mount -t overlay -o $layers none /$folder
done
"""


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run(SOURCE / "scripts/package", BUILD, folder)
    return folder


@pytest.fixture(scope="module")
def prefix(packages):
    (folder := packages / "with a space").mkdir()
    run("tar", "-xf", *packages.glob("*.tar.gz"), cwd=folder)
    return next(folder.iterdir())


def test_the_tarball_runs_the_example_from_anywhere(prefix, tmp_path):
    run(prefix / "bin/mpicc", prefix / "share/doc/weft/examples/heat.c", "-O2", "-lm", cwd=tmp_path)
    assert "correct" in run(prefix / "bin/mpirun", "-n", 2, "./a.out", cwd=tmp_path).stdout


def test_the_debian_package_is_an_alternative_and_leaves_nothing(packages, tmp_path):
    (tmp_path / "layers").mkdir()
    unshare = ["unshare", "--mount", "bash", "-euc"]
    if not shutil.which("dpkg") or run(*unshare, IN_OVERLAY, check=False, cwd=tmp_path).returncode:
        pytest.skip("this needs Debian, root and overlay file systems")
    script = f"""{IN_OVERLAY}
    before=$(readlink -f /usr/bin/mpicc /usr/bin/mpirun)
    dpkg --no-triggers --install {packages}/weft_*.deb
    test "$(readlink -f /usr/bin/mpicc /usr/bin/mpirun)" = "$before"
    update-alternatives --set mpi /usr/bin/mpicc.weft
    update-alternatives --set mpirun /usr/bin/mpirun.weft
    /usr/bin/mpicxx --showme:version
    /usr/bin/mpicc -O2 {HEAT} -lm
    /usr/bin/mpiexec -n 2 ./a.out
    dpkg --no-triggers --remove weft
    test "$(readlink -f /usr/bin/mpicc /usr/bin/mpirun)" = "$before"
    test ! -e /usr/lib/weft
    """
    output = run(*unshare, script, cwd=tmp_path).stdout
    assert "correct" in output and re.search(r"Weft \d", output)


@pytest.mark.parametrize("program", ["mpirun", "weft"])
def test_the_manual_page_has_all_that_the_help_has(prefix, program):
    page = (prefix / f"share/man/man1/{program}.1").read_text().replace("\\-", "-")
    text = run(prefix / "bin" / program, "--help").stdout
    words = set(re.findall(r"(?<= )--?[a-zA-Z][-a-z]*|(?<=\n  )[a-z]+", text))
    assert len(words) > 10
    assert [word for word in words if not re.search(rf"{word}\b", page)] == []


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("weft st", "status"),
        ("weft checkpoint 12 --", "--end"),
        ("mpirun -n 2 --prof", "--profile --profile-output"),
        ("mpirun -machinef", "-machinefile"),
        ("mpirun ./sol", ""),
    ],
)
def test_bash_completes(prefix, line, choices):
    script = """source "$0/share/bash-completion/completions/weft"; PATH=$0/bin:$PATH
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _weft_complete "$1" "${@: -1}"; echo "${COMPREPLY[*]}"
    """
    assert run("bash", "-c", script, prefix, *line.split()).stdout == f"{choices}\n"


def test_the_module_finds_the_installation_through_a_link(prefix, tmp_path):
    (tmp_path / "weft").symlink_to(prefix / "share/modulefiles/weft")
    script = 'eval "$(modulecmd bash load weft)"; command -v mpirun'
    assert run("bash", "-c", script, MODULEPATH=tmp_path).stdout == f"{prefix}/bin/mpirun\n"
