"""Runs clang-tidy, in parallel, on the compilation units that hold the given files.

Usage: run_clang_tidy.py CLANG_TIDY BUILD_FOLDER FILE...

A directory's files form one unity unit, so each header is parsed once per directory. To clang-tidy
the files of such a unit are headers, and only the header filter lets their faults through.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"


def sources_of(unit: Path) -> set[Path]:
    if unit.parent.name != "Unity":
        return {unit}
    return {Path(name) for name in re.findall(r'^#include "(.*)"', unit.read_text(), flags=re.M)}


def choose_units(units: Iterable[Path], files: set[Path]) -> list[Path]:
    """Returns the units that cover `files`, largest first, and one for each set of sources.

    A header is checked through the units of its own directory, or through all if that has none.
    """
    by_sources = {frozenset(sources_of(unit)): unit for unit in sorted(units, reverse=True)}
    header_folders = {file.parent for file in files if file.suffix == ".h"}
    compiled_folders = {source.parent for sources in by_sources for source in sources}
    chosen = [
        sources
        for sources in by_sources
        if not header_folders <= compiled_folders
        or any(source in files or source.parent in header_folders for source in sources)
    ]
    chosen.sort(key=lambda sources: sum(source.stat().st_size for source in sources), reverse=True)
    return [by_sources[sources] for sources in chosen]


def main() -> int:
    build = Path(sys.argv[2])
    files = {Path(name).resolve() for name in sys.argv[3:]}
    database = json.loads((build / "compile_commands.json").read_text())
    names = "|".join(re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", str(file)) for file in files)
    command = [
        sys.argv[1],
        "--quiet",
        f"-p={build}",
        f"--config-file={CONFIG}",
        f"--header-filter=^({names})$",
        # Warnings are the business of the compiler that the flags were written for.
        "--extra-arg=-w",
    ]

    def tidy(unit: Path) -> bool:
        result = subprocess.run([*command, unit], capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout + result.stderr, end="", flush=True)
        return result.returncode == 0

    # Generated sources are left out; a build for the linter does not even make them.
    written = {
        unit
        for unit in (Path(entry["file"]) for entry in database)
        if not all(source.is_relative_to(build.resolve()) for source in sources_of(unit))
    }
    units = choose_units(written, files)
    workers = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
    with ThreadPoolExecutor(workers) as pool:
        passed = list(pool.map(tidy, units))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
