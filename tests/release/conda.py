"""Environments of conda-forge's packages, which are kept for the next run."""

import os
from pathlib import Path

from manual import type_in
from trees import SOURCE

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weft"


def environment_with(*packages):
    prefix = CACHE / "+".join(packages).replace("=", "-")
    if not (prefix / "conda-meta/history").exists():
        words = " ".join(packages)
        type_in(f"micromamba create -qy -p {prefix} -c conda-forge {words}", SOURCE, limit_s=900)
    return prefix
