"""The commands that the manual shows, and a cluster in which they can be typed as they stand."""

import contextlib
import os
import re
import shutil
import subprocess
from dataclasses import dataclass

import pytest

from cluster import PATH, Cluster, obstacle
from trees import BUILD, SOURCE, run

PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])
NEEDS_HARDWARE = "# needs "
# These build Weft, run its tests or need large downloads, so tests/release runs them.
SLOW = re.compile(
    r"scripts/|cmake |ctest |pytest|simulator|sudo |build/fuzz|bench/compare_|flang|lmp|weft tune|"
    r"rattler-build|micromamba|"
    r"--migratable|weft (migrate|checkpoint|restart /)"
)
SOLVER = """
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
  int rank, size, goes_on;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) fclose(fopen("began", "w"));
  do {
    goes_on = access("go_on", F_OK) == 0;
    if (goes_on) usleep(10000);  // a move may cut it short
    MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
  } while (goes_on);
  if (rank == 0) printf("solved on %d ranks\\n", size);
  return MPI_Finalize();
}
"""
FILES = {
    "halo.c": SOLVER,
    "hello.c": "#include <shmem.h>\nint main(void) { shmem_init(); shmem_finalize(); }\n",
    "solver.f90": "use mpi_f08\ncall MPI_Init()\ncall MPI_Finalize()\nend\n",
    "in.melt": "lattice fcc 0.8\nregion b block 0 5 0 5 0 5\ncreate_box 1 b\ncreate_atoms 1 box\n"
    "mass 1 1\nvelocity all create 3 1\npair_style lj/cut 2.5\npair_coeff 1 1 1 1\n"
    "fix 1 all nve\nrun 20\n",
}


@dataclass(frozen=True)
class Block:
    place: str
    commands: tuple[str, ...]

    def __str__(self):
        return self.place

    @property
    def script(self):
        return "\n".join(self.commands)


def blocks_in(page):
    text = page.read_text()
    for match in re.finditer(r"^```(sh|console)\n(.*?)^```", text, flags=re.M | re.S):
        lines = match[2].splitlines()
        if match[1] == "console":
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        yield Block(f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}", tuple(lines))


def blocks(slow):
    """Of each block its quick commands, or all of one that has a slow command."""
    found = []
    for block in (block for page in PAGES for block in blocks_in(page)):
        commands = [line for line in block.commands if NEEDS_HARDWARE not in line]
        quick = [line for line in commands if not SLOW.search(line)]
        if quick != commands if slow else quick:
            found.append(Block(block.place, tuple(commands if slow else quick)))
    return found


def block_with(text):
    (block,) = [block for page in PAGES for block in blocks_in(page) if text in block.script]
    return block


@contextlib.contextmanager
def manuals_cluster():
    """Its nodes are also called a, b, c and d."""
    if reason := obstacle(slurm=True):
        pytest.skip(reason)
    with Cluster(4, networks=2, slots=2, slurm=True) as cluster:
        with (cluster.folder / "hosts").open("a") as hosts:
            for name, node in zip("abcd", cluster.nodes, strict=True):
                hosts.write(f"{cluster.address(node)} {name}\n")
        yield cluster


def furnish(folder):
    """Makes the folder look like the project's root, with the programs that the manual names."""
    for name in ("api", "bench", "examples", "tests", "pyproject.toml"):
        (folder / name).symlink_to(SOURCE / name)
    (folder / "build").mkdir()
    (folder / "build/release").symlink_to(BUILD)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    run(BUILD / "bin/mpicc", "halo.c", "-o", "solver", cwd=folder)
    for name in ("heat", "leader", "test", "worker"):
        shutil.copy(folder / "solver", folder / name)


def type_in(script, folder, cluster=None, limit_s=100, keys="", **variables):
    """Runs commands that must all succeed, and returns their output."""
    environment = {
        "PATH": f"{BUILD}/bin:{PATH}",
        "HOME": folder,
        "PYTHONDONTWRITEBYTECODE": 1,
        "SBATCH_WAIT": 1,
        "WEFT_BUILD_DIR": BUILD,
    }
    environment |= cluster.environment if cluster else os.environ
    result = subprocess.run(
        [*(cluster.prefix("login", folder) if cluster else []), "bash", "-euxc", script],
        cwd=folder,
        env={name: str(value) for name, value in (environment | variables).items()},
        input=keys,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=limit_s,
    )
    assert result.returncode == 0, result.stdout[-20000:]
    return result.stdout
