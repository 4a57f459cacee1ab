"""Checks that includes under src/ point down the layers only.

Usage: check_layers.py [FILE...], from the project's root. Files outside src/ are ignored.
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include from the rows before its own.
ROWS = [
    {"base"},
    {"machine", "loader"},
    {"control"},
    {"diagnose"},
    {"bootstrap"},
    {"datatype"},
    {"device", "transport"},
    {"progress"},
    {"group"},
    {"p2p"},
    {"coll"},
    {"world"},
    {"rma", "io", "check", "profile"},
    {"runtime"},
    {"mpi", "shmem"},
    {"fortran", "cxx"},
    {"launch"},
    {"cli"},
]
ROW_OF = {layer: number for number, row in enumerate(ROWS) for layer in row}

# The launcher holds none of the library's core.
OUTSIDE_THE_CORE = {"launch"}
SHARED_WITH_THE_CORE = {"base", "machine", "loader", "control", "diagnose"}

# The core serves several binary interfaces, so it must not see any one's header.
MAY_SEE_MPI_H = {"mpi", "shmem", "fortran", "cxx"}
MPI_PROGRAMS = {Path("src/cli/time_collectives.c")}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def may_include(layer: str, other: str) -> bool:
    if layer in OUTSIDE_THE_CORE:
        return other == layer or other in SHARED_WITH_THE_CORE
    return other == layer or ROW_OF[other] < ROW_OF[layer]


def faults_in(path: Path, text: str) -> Iterator[str]:
    """Yields a message for each forbidden include. `path` begins with src/."""
    layer = path.parts[1]
    if layer not in ROW_OF:
        yield f"{path}: src/{layer} is not a layer; give it a row in scripts/check_layers.py"
        return
    may_see_mpi_h = layer in MAY_SEE_MPI_H or path in MPI_PROGRAMS
    for number, line in enumerate(text.splitlines(), start=1):
        if not (match := INCLUDE.match(line)):
            continue
        header = match[1]
        other = header.partition("/")[0]
        if ".." in header.split("/") or other == ".":
            yield f"{path}:{number}: name {header} by its path from src/"
        elif posixpath.basename(header) == "mpi.h" and not may_see_mpi_h:
            yield f"{path}:{number}: {layer} must not include mpi.h"
        elif other in ROW_OF and not may_include(layer, other):
            yield f"{path}:{number}: {layer} must not include {header}"


def main(names: list[str]) -> int:
    paths = [Path(name) for name in names] or sorted(Path("src").rglob("*"))
    sources = [p for p in paths if p.parts[0] == "src" and p.suffix in {".c", ".cpp", ".h"}]
    faults = [fault for path in sources for fault in faults_in(path, path.read_text())]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
