"""The names that each library has exported, as kept in exported/. They stay in every release.

A line holds the spellings of one name. This adds what is new in the build, and removes nothing:

    PYTHONPATH=api:tests/support python3 tests/api/exported_names.py
"""

import re
from collections import defaultdict
from pathlib import Path

from generator import coverage
from trees import BUILD

LISTS = Path(__file__).parent / "exported"
# Only Weft's own libraries use these, and those of one release are installed together.
PRIVATE = re.compile(r"weft_(fortran|body|observed)_")


def libraries():
    """By the name of its list. All that the core exports is private."""
    paths = sorted(path for path in BUILD.glob("lib/**/*.so*") if not path.is_symlink())
    return {
        "-".join(path.relative_to(BUILD / "lib").parts[-2:]).removeprefix("weft-") + ".txt": path
        for path in paths
        if path.name != "libweft.so"
    }


def exported(library):
    return {name for name in coverage.exports(library) if not PRIVATE.match(name)}


def listed(name):
    path = LISTS / name
    return set(path.read_text().split()) if path.exists() else set()


def write_list(name, symbols):
    lines = defaultdict(list)
    for symbol in sorted(symbols):
        lines[re.sub(r"^p(?=mpi|shmem)|_+$", "", symbol.lower())].append(symbol)
    (LISTS / name).write_text("".join(" ".join(lines[stem]) + "\n" for stem in sorted(lines)))


if __name__ == "__main__":
    for name, library in libraries().items():
        write_list(name, listed(name) | exported(library))
