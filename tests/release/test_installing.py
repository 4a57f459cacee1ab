"""What a stranger does: each way to install, with the manual's own commands."""

import os
import re
import shutil

import pytest
from conda import environment_with
from systems import System, bootstrap

from manual import block_with, type_in
from trees import BUILD, SOURCE

# Less what names the build folder, and LAMMPS.
EXAMPLE = "\n".join(line for line in block_with("examples/heat.c -o").commands if "heat" in line)
MPI4PY = """
mpirun -n 3 python -m mpi4py.bench ringtest
mpirun -n 2 python -c 'from mpi4py import MPI
print(MPI.COMM_WORLD.allreduce(21), "on Weft:", "Weft" in MPI.Get_library_version())'
"""


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return bootstrap(tmp_path_factory.mktemp("debian"))


@pytest.fixture
def system(base, tmp_path):
    return System(base, tmp_path)


def as_root(text):
    return "\n".join(line[5:] for line in block_with(text).commands if line.startswith("sudo "))


def test_the_debian_package_runs_the_example_and_conda_forges_mpi4py(system, packages):
    shutil.copytree(packages, system.root / "root/build/packages")
    system.run(f"apt-get update\n{as_root('apt install')}\n{as_root('update-alternatives')}")
    prepare = "mkdir build; cp -r /usr/lib/weft/share/doc/weft/examples ."
    assert ": correct\n" in system.run(f"{prepare}\n{EXAMPLE}", user="user")

    # The environment has MPICH's mpirun, so the package's goes by its own name.
    environment = environment_with("mpi4py", "mpich")
    shutil.copytree(environment, system.root / environment.relative_to("/"), symlinks=True)
    script = f"PATH={environment}/bin:$PATH\n{MPI4PY.replace('mpirun', 'mpirun.weft')}"
    assert system.run(script).count("42 on Weft: True") == 2


def test_a_user_builds_a_clone_deletes_it_and_moves_the_prefix(system):
    page = (SOURCE / "docs/building.md").read_text()
    needed = re.search(r"the Debian 12 packages `(.*?)`", page, flags=re.S)[1].split()
    system.run(
        f"apt-get update; apt-get install --no-install-recommends git gfortran {' '.join(needed)}"
    )
    type_in(f"git clone --bare --no-local {SOURCE} home/user/weft.git", system.root)
    system.run("chown -R user /home/user")

    commands = block_with("cmake --install b").script
    script = f"""
    git clone file://$HOME/weft.git clone
    (cd clone; {commands})
    echo "building and installing took $SECONDS s on {len(os.sched_getaffinity(0))} cores"
    rm -rf clone weft.git
    mv weft 'moved weft'
    PATH="$HOME/moved weft/bin:$PATH"
    mkdir build; cp -r 'moved weft/share/doc/weft/examples' .
    {EXAMPLE}
    """
    output = system.run(script, user="user", limit_s=1800)
    print(re.search(r"^building and installing.*", output, flags=re.M)[0])
    assert ": correct\n" in output


def test_the_tarball_runs_conda_forges_mpi4py(packages, tmp_path):
    script = f"""
    tar -xf {packages}/*.tar.gz --strip-components=1
    PATH=$PWD/bin:{environment_with("mpi4py", "mpich")}/bin:$PATH
    {MPI4PY}
    """
    assert type_in(script, tmp_path).count("42 on Weft: True") == 2


def test_the_conda_package_builds_and_runs_conda_forges_mpi4py(tmp_path):
    (tmp_path / "packaging").symlink_to(SOURCE / "packaging")
    commands = block_with("rattler-build").script
    path = f"{environment_with('rattler-build')}/bin:{os.environ['PATH']}"
    variables = {"PATH": path, "MAMBA_ROOT_PREFIX": tmp_path / "mamba", "MAMBA_ALWAYS_YES": "true"}
    type_in(commands, tmp_path, limit_s=2400, **variables)
    (tmp_path / "use").write_text(MPI4PY)
    output = type_in("micromamba run -n weft sh -e use", tmp_path, **variables)
    assert output.count("42 on Weft: True") == 2
    as_pmix = "PMIX_RANK=0 PMIX_NAMESPACE=job micromamba run -n weft"
    program = "sh -c 'eval \"$(weft env)\"; python -m mpi4py.bench helloworld'"
    assert "built without PMIx" in type_in(f"! {as_pmix} {program}", tmp_path, **variables)


def test_pip_builds_mpi4py_from_source(tmp_path):
    source = os.environ.get("MPI4PY_SOURCE") or pytest.skip("MPI4PY_SOURCE names no checkout")
    tools = environment_with("pip", "cython", "setuptools")
    script = f"""
    cp -r {source} source
    export PATH={BUILD}/bin:{tools}/bin:$PATH
    CC=gcc CFLAGS=-O0 pip install --no-index --no-build-isolation --target site ./source
    readelf -d site/mpi4py/MPI.*.so | grep libmpi_abi
    export PYTHONPATH=site
    {MPI4PY}
    """
    assert type_in(script, tmp_path, limit_s=900).count("42 on Weft: True") == 2
